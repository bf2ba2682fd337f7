"""Cues that tell a change of picture from the same picture moving."""

from itertools import combinations_with_replacement

import numpy as np

from detectors.frames import Pixels, Scores
from detectors.shots.sketches import Sketches
from detectors.shots.spectra import correlate

_BLOCK = 8
# Working on this many at a time stays in the processor's cache, and halves the time.
_CACHED_PIXELS = 31000
_SHIFT_LAGS = ((-1, 0), (-2, 2), (-6, 6))


def motion_cues(sketches: Sketches, margin: int) -> list[Scores]:
    """For each frame but the first and last `margin`."""

    def offset(by: int) -> slice:
        return slice(margin + by, len(sketches.fine) - margin + by)

    fine, coarse, phase = sketches.fine, sketches.coarse, sketches.phase
    cues = [
        *_flow_residual(fine[offset(-1)], fine[offset(0)]),
        *_flow_residual(coarse[offset(-2)], coarse[offset(1)]),
        *_front(coarse[offset(-1)], coarse[offset(1)]),
    ]
    for earlier, later in _SHIFT_LAGS:
        cues += _best_shift(phase[offset(earlier)], phase[offset(later)])
    return cues


def _block_means(planes: Scores) -> Scores:
    weights = np.full(_BLOCK, 1 / _BLOCK, np.float32)
    rows = weights @ planes.reshape(-1, _BLOCK, planes.shape[2])
    return (rows.reshape(-1, _BLOCK) @ weights).reshape(len(planes), -1)


def _gradient_moments(earlier: Pixels | Scores, later: Pixels | Scores) -> Scores:
    """Block means of the products of the gradients across, down and in time."""
    change, both = later.astype(np.float32), earlier.astype(np.float32)
    change, both = change - both, change + both
    across, down = np.empty_like(both), np.empty_like(both)
    np.subtract(both.ravel()[2:], both.ravel()[:-2], out=across.ravel()[1:-1])
    np.subtract(both[:, 2:], both[:, :-2], out=down[:, 1:-1])
    across[:, :, 0] = across[:, :, -1] = down[:, 0] = down[:, -1] = 0
    pairs = combinations_with_replacement((across, down, change), 2)
    return np.array([_block_means(one * other) for one, other in pairs])


def _flow_residual(earlier: Pixels | Scores, later: Pixels | Scores) -> list[Scores]:
    """The change that is left in each block after its best small shift (Lucas and Kanade)."""
    step = _CACHED_PIXELS // earlier[0].size
    moments = [
        _gradient_moments(earlier[at : at + step], later[at : at + step])
        for at in range(0, len(earlier), step)
    ]
    xx, xy, xt, yy, yt, total = np.concatenate(moments, axis=1)
    xx, yy = xx * 1.01 + 4, yy * 1.01 + 4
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
    surface = correlate(earlier, later)
    count, height, width = surface.shape
    flat = surface.reshape(count, -1)
    down, across = np.divmod(flat.argmax(axis=1), width)
    distance = np.hypot(np.minimum(down, height - down), np.minimum(across, width - across))
    still = flat[:, 0].copy()
    # Logos and borders match in place, so the best match elsewhere is a cue of its own.
    flat[:, 0] = 0
    return [still, flat.max(axis=1), np.log1p(distance)]
