"""The evidence that the network reads: how each frame relates to those around it.

Distances, correlations and blend residuals at every lag all follow from the inner products of
the frames' sketches, so one matrix product for each sketch pays for them all.
"""

import numpy as np
from numpy.typing import NDArray

from detectors.frames import Scores
from detectors.shots.motion import motion_cues
from detectors.shots.sketches import GRID, Sketches

REACH = 16
"""How many frames on each side one frame's cues read."""

BRIGHTNESS, CONTRAST = 0, 1
"""The columns that hold a frame's mean and spread of luma, as shares of white."""

# Pairs of offsets from the frame. The first ones straddle a cut just before it.
_EARLIER, _LATER = np.array([(-1, 0), (-2, 0), (-2, 1), (-3, 2), (-5, 4), (-9, 8), (-16, 16)]).T
_BLEND_LAGS = np.array([1, 2, 4, 8, 16])
_RANKS = [2, GRID * GRID // 2, GRID * GRID - 2]


class _Products:
    """Inner products between frames for each region, scaled to one element of the sketch."""

    def __init__(self, sketch: Scores) -> None:
        regions = sketch.transpose(1, 0, 2)
        self._all = (regions @ regions.transpose(0, 2, 1)).reshape(len(regions), -1)
        self._count, _, self._size = sketch.shape
        self._diagonal = np.arange(REACH, self._count - REACH)[:, None] * (self._count + 1)

    def at(self, one: NDArray[np.int64] | int, other: NDArray[np.int64] | int) -> Scores:
        """Shaped (frames, offsets, regions)."""
        places = self._diagonal + (one * self._count + other)
        sums: Scores = self._all.take(places, axis=1)
        return sums.transpose(1, 2, 0) / np.float32(self._size)

    def distance(self, one: NDArray[np.int64], other: NDArray[np.int64] | int) -> Scores:
        """The mean squared difference."""
        return np.abs(self.at(one, one) + self.at(other, other) - 2 * self.at(one, other))


def measure(sketches: Sketches) -> Scores:
    """One row for each frame but the first and last REACH."""
    colour, edges = _Products(sketches.colour), _Products(sketches.edges)
    luma = sketches.coarse[REACH:-REACH]
    spread = luma.std(axis=(1, 2))
    palette = _Products(sketches.palette).distance(_EARLIER, _LATER) * sketches.palette.shape[2]
    columns = [
        luma.mean(axis=(1, 2)) / 255,
        spread / 255,
        np.log(spread + 1),
        np.log(_ranked(edges.at(0, 0)) + 0.5),
        np.log(_ranked(colour.distance(_EARLIER, _LATER)) + 0.5),
        np.log(_ranked(_Products(sketches.tones).distance(_EARLIER, _LATER)) + 0.5),
        np.log(palette + 0.003),
        *_unlikeness(edges),
        *_blending(colour),
        *_blending(edges),
        *_contrast_dip(edges),
        *motion_cues(sketches, REACH),
    ]
    return np.concatenate([each.reshape(len(luma), -1) for each in columns], 1, dtype=np.float32)


def _ranked(by_region: Scores) -> Scores:
    """A low, the middle and a high region's value, wherever in the picture they are."""
    return np.sort(by_region)[..., _RANKS]


def _unlikeness(edges: _Products) -> list[Scores]:
    """One minus the correlation of edges: blind to flashes and exposure, but not to new content."""
    shared = edges.at(_EARLIER, _LATER) + 1
    possible = np.sqrt((edges.at(_EARLIER, _EARLIER) + 1) * (edges.at(_LATER, _LATER) + 1))
    by_region = _ranked(1 - shared / possible)
    whole = 1 - shared.sum(axis=2) / possible.sum(axis=2)
    return [np.sqrt(np.abs(by_region)), np.sqrt(np.abs(whole))]


def _blending(products: _Products) -> list[Scores]:
    """How far a frame lies off the line between an earlier and a later one. Dissolves lie on it."""
    before, after = products.distance(-_BLEND_LAGS, 0), products.distance(_BLEND_LAGS, 0)
    across = products.distance(-_BLEND_LAGS, _BLEND_LAGS)
    # The cosine between the step into the frame and the step out of it.
    agreement, possible = (across - before - after) / 2, np.sqrt(before * after) + 0.5
    return [_ranked(agreement / possible)[..., 1:], agreement.sum(axis=2) / possible.sum(axis=2)]


def _contrast_dip(edges: _Products) -> list[Scores]:
    """A mix of two pictures has weaker edges than either, even while both move."""
    lags = _BLEND_LAGS[1:]
    around = (edges.at(-lags, -lags) + edges.at(lags, lags)) / 2 + 1
    here = edges.at(0, 0) + 1
    return [_ranked((here - around) / (here + around))]
