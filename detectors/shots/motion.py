"""Cues that tell a change of picture from the same picture moving."""

import numpy as np

from detectors.frames import Scores
from detectors.shots.sketches import Sketches

_BLOCK = 8
_SHIFT_LAGS = ((-1, 0), (-2, 2), (-6, 6))


def motion_cues(sketches: Sketches, margin: int) -> list[Scores]:
    """For each frame but the first and last `margin`."""

    def offset(frames: Scores, by: int) -> Scores:
        return frames[margin + by : len(frames) - margin + by]

    fine, coarse, phase = sketches.fine, sketches.coarse, sketches.phase
    cues = [
        *_flow_residual(offset(fine, -1), offset(fine, 0)),
        *_flow_residual(offset(coarse, -2), offset(coarse, 1)),
        *_front(offset(coarse, -1), offset(coarse, 1)),
    ]
    for earlier, later in _SHIFT_LAGS:
        cues += _best_shift(offset(phase, earlier), offset(phase, later))
    return cues


def _block_means(planes: Scores) -> Scores:
    count, height, width = planes.shape
    weights = np.full(_BLOCK, 1 / _BLOCK, np.float32)
    rows = weights @ planes.reshape(-1, _BLOCK, width)
    return (rows.reshape(-1, _BLOCK) @ weights).reshape(count, height * width // _BLOCK**2)


def _flow_residual(earlier: Scores, later: Scores) -> list[Scores]:
    """The change that is left in each block after its best small shift (Lucas and Kanade)."""
    change, both = later - earlier, later + earlier
    across, down = np.zeros_like(both), np.zeros_like(both)
    np.subtract(both[:, :, 2:], both[:, :, :-2], out=across[:, :, 1:-1])
    np.subtract(both[:, 2:], both[:, :-2], out=down[:, 1:-1])
    xx, yy = _block_means(across * across) * 1.01 + 4, _block_means(down * down) * 1.01 + 4
    xy = _block_means(across * down)
    xt, yt = _block_means(across * change), _block_means(down * change)
    total = _block_means(change * change)
    explained = (yy * xt * xt - 2 * xy * xt * yt + xx * yt * yt) / (xx * yy - xy * xy)
    left = np.abs(total - explained)
    ranks = [int(share * left.shape[1]) for share in (0.2, 0.5, 0.8, 0.97)]
    return [
        np.log(np.sort(left)[:, ranks] + 0.3),
        np.sort(explained / (total + 0.3))[:, ranks[:3]],
        explained.sum(axis=1) / (total.sum(axis=1) + 1),
        np.log(np.sort((left + 0.1) / (xx + yy))[:, ranks[:3]]),
    ]


def _front(earlier: Scores, later: Scores) -> list[Scores]:
    """How much of the change falls in one column or row, as at the edge of a wipe."""
    changed = np.minimum(np.abs(later - earlier) / 24, 1)
    _, height, width = changed.shape
    columns = np.full(height, 1 / height, np.float32) @ changed
    rows = changed @ np.full(width, 1 / width, np.float32)
    return [np.sort(lines)[:, [2, lines.shape[1] // 2, -1]] for lines in (columns, rows)]


def _best_shift(earlier: Scores, later: Scores) -> list[Scores]:
    """Phase correlation: how well one shift of the whole picture matches, and how far it is."""
    surface = np.fft.irfft2(earlier.view(np.complex64).conj() * later.view(np.complex64))
    count, height, width = surface.shape
    flat = surface.reshape(count, -1)
    down, across = np.divmod(flat.argmax(axis=1), width)
    distance = np.hypot(np.minimum(down, height - down), np.minimum(across, width - across))
    still = flat[:, 0].copy()
    # Logos and borders match in place, so the best match elsewhere is a cue of its own.
    flat[:, 0] = 0
    return [still, flat.max(axis=1), np.log1p(distance)]
