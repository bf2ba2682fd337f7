"""Upright edges, of which letters have many. They tell cheaply what is still, and what is new."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.frames import Mask, Pixels
from detectors.screen_text.reader import Box

STRONG, FAINT = 160, 80
"""Sobel responses: a clean step of 40 grey levels is strong. A stroke is gone once below faint."""
WORD_WINDOW = (48, 12)
"""Wide and high, in pixels: a few small letters."""
WORD_DENSITY = 0.15
STAYING_SHARE = 0.7

Signs = NDArray[np.int8]
"""1 where brightness rises to the right, -1 where it falls, and 0 where there is no stroke."""


@dataclass(frozen=True)
class Strokes:
    strong: Signs
    faint: Signs

    @classmethod
    def of(cls, picture: Pixels) -> Self:
        slope = cv2.Sobel(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.CV_16S, 1, 0)
        strong, faint = (
            (slope > level).view(np.int8) - (slope < -level).view(np.int8)
            for level in (STRONG, FAINT)
        )
        return cls(strong, faint)

    def against(self, other: Signs) -> tuple[Mask, Mask]:
        """Its strong strokes that `other` has too, and the rest of them."""
        agreeing = self.strong * other > 0
        return agreeing, (self.strong != 0) & ~agreeing


def wordlike(strokes: Mask, moved: Mask) -> Mask:
    """Where strokes are as dense as a word's, and not those of a ticker that agree by chance."""
    density, restless = (
        cv2.blur(each.view(np.uint8) * np.uint8(255), WORD_WINDOW) for each in (strokes, moved)
    )
    return np.asarray((density > WORD_DENSITY * 255) & (density > restless))


def still_part(box: Box, still: Mask, moved: Mask) -> Box | None:
    """What is left of a line without its moving ends, as a ticker often runs up to a label."""
    margin = (box.bottom - box.top) // 5
    letters = box._replace(top=box.top + margin, bottom=box.bottom - margin)
    staying, going = (each[letters.area].sum(axis=0) for each in (still, moved))
    # The run of columns with the largest sum.
    sums = np.cumsum([0, *(staying - 2 * going)])
    end = int(np.argmax(sums - np.minimum.accumulate(sums)))
    first = int(np.flatnonzero(sums[: end + 1] == sums[: end + 1].min())[-1])
    if end - first < box.bottom - box.top:
        return None
    # Ends with few strokes are only the picture behind the line.
    left, right = (
        going[side].sum() > (letters.bottom - letters.top) * 2
        and staying[side].sum() < going[side].sum()
        for side in (slice(first), slice(end, None))
    )
    return box._replace(
        left=box.left + max(0, first - 2) if left else box.left,
        right=min(box.left + end + 2, box.right) if right else box.right,
    )


def stays(own: Signs, now: Signs) -> bool:
    """Whether a line's strokes are there still, in every word of it."""
    window = np.ones(min(3 * own.shape[0], own.shape[1]))
    had, has = (
        np.convolve(each.sum(axis=0), window, "valid") for each in (own != 0, own * now > 0)
    )
    lettered = had >= had.max() / 2
    return bool((has[lettered] >= STAYING_SHARE * had[lettered]).all())
