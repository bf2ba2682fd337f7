"""Carries a map of water from one frame to another of the same shot."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.frames import HEIGHT, WIDTH, Mask, Pixels, Scores
from detectors.motion import Maps

# Levels by which a place may differ between two frames before it shows something else.
SAME_LOOK = 16.0
BINS = (16, 16, 16)
# The colour table leans to dry where it has seen fewer pixels than this.
FEW_PIXELS = 0.3


@dataclass(frozen=True)
class Sighting:
    """The water in one small frame."""

    frame: Pixels
    water: Scores
    place: Maps
    """From the present passage's first frame to this one."""

    def rebased(self, step: Maps) -> Self:
        """`step` maps the next passage's first frame to the present one's."""
        return replace(self, place=chained(step, self.place))

    def seen_from(self, frame: Pixels, view: Maps) -> tuple[Scores, Scores]:
        """Its water in a frame that `view` places in the passage, and how far that still holds."""
        back = chained(view, self.place)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        water, moved = (
            cv2.warpAffine(each, back, (WIDTH, HEIGHT), None, flags, cv2.BORDER_REPLICATE)
            for each in (self.water, self.frame)
        )
        in_view = cv2.warpAffine(np.ones_like(self.water), back, (WIDTH, HEIGHT), None, flags)
        trust, in_place = _likeness(moved, frame) * in_view, _likeness(self.frame, frame)
        # Captions, and a boat that the camera rides on, stay put while the scene moves.
        fixed = (in_place > trust + 0.5) & (self.water < 0.5)
        return np.where(fixed, self.water, water), np.where(fixed, in_place, trust)


class Palette:
    """The share of water among the pixels of each colour, as one frame showed it."""

    def __init__(self, frame: Pixels, water: Scores, inside: Mask) -> None:
        bins = _colour_bins(frame)[inside]
        wet, seen = (
            _spread(np.bincount(bins, weights, np.prod(BINS))) for weights in (water[inside], None)
        )
        self._shares = wet / (seen + FEW_PIXELS)

    def water(self, frame: Pixels) -> Scores:
        return np.asarray(cv2.blur(self._shares[_colour_bins(frame)], (3, 3)), np.float32)


def chained(first: Maps, second: Maps) -> Maps:
    return np.asarray(second @ np.vstack([first, [0, 0, 1]]), np.float32)


def inverse(view: Maps) -> Maps:
    return np.asarray(cv2.invertAffineTransform(view), np.float32)


def _likeness(earlier: cv2.typing.MatLike, frame: Pixels) -> Scores:
    """Near 1 where the frames match. Ripples cancel in the blur, and a passer-by does not."""
    change = cv2.absdiff(cv2.blur(earlier, (3, 3)), cv2.blur(frame, (3, 3)))
    red, green, blue = cv2.split(change)
    most = cv2.blur(np.maximum(np.maximum(red, green), blue).astype(np.float32), (5, 5))
    return np.asarray(1 / (1 + np.square(np.square(most / np.float32(SAME_LOOK)))), np.float32)


def _colour_bins(frame: Pixels) -> NDArray[np.intp]:
    """Finer in hue than in brightness, and over the dull colours that scenes mostly have."""
    luma, *chroma = np.array(cv2.split(cv2.cvtColor(frame, cv2.COLOR_RGB2YCrCb)), np.uint8)
    red, blue = ((each.clip(96, 159) - 96) >> 2 for each in chroma)
    return np.asarray(((luma >> 4).astype(np.intp) << 8) + (red << 4) + blue, np.intp)


def _spread(counts: NDArray[np.generic]) -> Scores:
    """Each bin lends to its neighbours, so that a slight change of light changes little."""
    table = counts.reshape(BINS).astype(np.float32)
    steps = np.arange(BINS[0])
    lending = (0.2 ** np.square(steps[:, None] - steps).clip(max=9)).astype(np.float32)
    lending[lending < 1e-3] = 0
    for _ in BINS:
        table = np.tensordot(table, lending, (0, 0))
    return table.ravel()
