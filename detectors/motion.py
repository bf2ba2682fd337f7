"""Global camera motion: pan, tilt, zoom and roll, from a grid of tracked points."""

from bisect import bisect_left
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.frames import HEIGHT, WIDTH, Pixels, Times

Maps = NDArray[np.float32]
"""Affine maps of (x, y) pixel coordinates, shaped (..., 2, 3), as `cv2.warpAffine` takes them."""

Points = NDArray[np.complex64]
"""x + iy, so that a zoom with a roll is one multiplication."""

SAMPLE_INTERVAL = 0.085  # seconds: every second frame at 25 fps, every third at 30
AGREEMENT = 0.3  # pixels between a point's track and a motion that explains it
STANDSTILL = 0.04  # pixels a step; less than this is tracking noise, which would add up to drift
MIN_SUPPORT = 1.0  # weighted votes needed to believe that the camera moved

_BLOCK = 16
_ROWS, _COLUMNS = HEIGHT // _BLOCK, WIDTH // _BLOCK
_GRID = ((np.mgrid[:_ROWS, :_COLUMNS][::-1].reshape(2, -1).T + 0.5) * _BLOCK).astype("f4", "C")
_POINTS: Points = _GRID.view(np.complex64)[:, 0]
# Banners sit in the bottom third and logos in the top row, so points there have less say.
_SAY = np.repeat(np.array([0.6, 1, 1, 1, 0.4, 0.15], np.float32), _COLUMNS)
# Each point proposes a motion together with a partner some way off.
_PARTNERS = (np.arange(len(_POINTS)) + _COLUMNS + 4) % (4 * _COLUMNS)


def sample_indices(times: Times) -> list[int]:
    """Frames about SAMPLE_INTERVAL apart. Motion is measured on these, and interpolated between."""
    stamps = times.tolist()
    chosen = [0]
    while (wanted := stamps[chosen[-1]] + SAMPLE_INTERVAL) <= stamps[-1] + SAMPLE_INTERVAL / 4:
        after = min(bisect_left(stamps, wanted, chosen[-1] + 1), len(stamps) - 1)
        before = max(after - 1, chosen[-1] + 1)
        chosen.append(before if wanted - stamps[before] < stamps[after] - wanted else after)
    return chosen


def grey(frames: Pixels, indices: list[int]) -> Pixels:
    """The chosen frames' brightness, shaped (len(indices), HEIGHT, WIDTH)."""
    result = np.empty((len(indices), HEIGHT, WIDTH), np.uint8)
    for plane, index in zip(result, indices, strict=True):
        cv2.cvtColor(frames[index], cv2.COLOR_RGB2GRAY, dst=plane)
    return result


def camera_path(frames: Pixels, times: Times) -> Maps:
    """For each frame of one shot, the map from its pixel coordinates to the first frame's."""
    if frames.shape != (len(times), HEIGHT, WIDTH, 3) or not len(frames):
        raise ValueError(
            f"expected a {WIDTH}x{HEIGHT} RGB frame for each of one or more times, "
            f"got frames shaped {frames.shape} and {len(times)} times"
        )
    indices = sorted({*sample_indices(times), len(frames) - 1})
    zooms, shifts = np.ones(len(indices), complex), np.zeros(len(indices), complex)
    if len(indices) > 1:
        step_zooms, step_shifts = _agreed_motion(*_track(grey(frames, indices)))
        zooms[1:] = np.cumprod(step_zooms)
        shifts[1:] = np.cumsum(zooms[:-1] * step_shifts)
    zoom, shift = (np.interp(times, times[indices], each) for each in (zooms, shifts))
    entries = [zoom.real, -zoom.imag, shift.real, zoom.imag, zoom.real, shift.imag]
    return np.stack(entries, axis=1, dtype=np.float32).reshape(-1, 2, 3)


def between(path: Maps, i: int | list[int], j: int) -> Maps:
    """The map from frame i's pixel coordinates to frame j's; a list of frames gives one each."""
    back = cv2.invertAffineTransform(path[j].astype(np.float64))
    result = back[:, :2] @ path[i]
    result[..., 2] += back[:, 2]
    return np.asarray(result, np.float32)


def _track(planes: Pixels) -> tuple[Points, NDArray[np.float32]]:
    """Where each grid point of each frame was one frame earlier, and the weight of its vote."""
    origins = np.repeat(_GRID[None], len(planes) - 1, axis=0)
    weights = np.zeros(origins.shape[:2], np.float32)
    for step, (earlier, later) in enumerate(pairwise(planes)):
        contrast = _block_means(cv2.absdiff(later[2:, 2:], later[:-2, :-2]))
        change = _block_means(cv2.absdiff(later, earlier))
        say = _SAY * (contrast > 1)
        unchanged = change < 0.06 * contrast
        if say @ unchanged >= 0.5 * say.sum():
            continue
        tracked = np.flatnonzero(say)
        found, status, error = cv2.calcOpticalFlowPyrLK(
            later,
            earlier,
            _GRID[tracked],
            None,
            winSize=(8, 8),
            maxLevel=3,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03),
        )
        origins[step, tracked] = found
        # Solid things look the same where they land. Water does not, even when it flows as one.
        mismatch = (np.where(status, error, np.inf)[:, 0] + 0.3) / contrast[tracked]
        weights[step, tracked] = say[tracked] / (1 + (mismatch / 0.3) ** 2)
    return origins.view(np.complex64)[..., 0], weights


def _block_means(plane: cv2.typing.MatLike) -> NDArray[np.float32]:
    sums = cv2.integral(plane)
    corners = sums[_BLOCK // 4 :: _BLOCK // 2, _BLOCK // 4 :: _BLOCK // 2]
    columns = corners[1::2] - corners[::2]
    totals = (columns[:, 1::2] - columns[:, ::2]).ravel()
    return np.multiply(totals, 4 / _BLOCK**2, dtype=np.float32)


def _agreed_motion(origins: Points, weights: NDArray[np.float32]) -> tuple[Points, Points]:
    """Each step's zoom and shift: the proposal with most votes, refitted on its voters."""
    zooms = (origins - origins[:, _PARTNERS]) / (_POINTS - _POINTS[_PARTNERS])
    shifts = origins - zooms * _POINTS
    # The last point, deep in the banner, gives up its proposal to that of a still camera.
    zooms[:, -1], shifts[:, -1] = 1, 0
    misses = np.abs(zooms[..., None] * _POINTS + (shifts[..., None] - origins[:, None]))
    tolerance = AGREEMENT + 0.05 * np.median(np.abs(origins - _POINTS), axis=1, keepdims=True)
    votes = np.maximum(1 - misses / tolerance[..., None], 0) @ weights[..., None]
    miss = misses[np.arange(len(origins)), votes[..., 0].argmax(axis=1)]

    for _ in range(2):
        voters = weights * np.maximum(1 - (miss / tolerance) ** 2, 0) + np.float32(1e-9)
        support = voters.sum(axis=1, keepdims=True)
        centre = (voters * _POINTS).sum(axis=1, keepdims=True) / support
        offsets, moves = _POINTS - centre, origins - _POINTS
        # The constant holds the zoom near 1 when the voters huddle together.
        spread = (voters * np.abs(offsets) ** 2).sum(axis=1, keepdims=True) + 200
        growth = (voters * offsets.conj() * moves).sum(axis=1, keepdims=True) / spread
        shift = (voters * moves).sum(axis=1, keepdims=True) / support - growth * centre
        explained = growth * _POINTS + shift
        miss = np.abs(explained - moves)

    moved = (support[:, 0] >= MIN_SUPPORT) & (np.abs(explained).mean(axis=1) > STANDSTILL)
    return 1 + growth[:, 0] * moved, shift[:, 0] * moved
