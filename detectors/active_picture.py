"""Finds the part of a frame that shows the scene, inside bars and above a ticker."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.frames import Mask, Pixels

BLACK = 22
SMALLEST_SHARE = 0.25
TICKER_ZONE = 0.3
SAMPLED_FRAMES = 5


@dataclass(frozen=True)
class Box:
    """Edges as shares of the frame, from its top left."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    def slices(self, height: int, width: int) -> tuple[slice, slice]:
        top, left = round(self.top * height), round(self.left * width)
        return (
            slice(top, max(top + 1, round(self.bottom * height))),
            slice(left, max(left + 1, round(self.right * width))),
        )

    def mask(self, height: int, width: int) -> Mask:
        inside = np.zeros((height, width), bool)
        inside[self.slices(height, width)] = True
        return inside


def active_picture(frames: Pixels) -> Box:
    """The box that holds the scene throughout some small frames of one shot."""
    sampled = frames[np.linspace(0, len(frames) - 1, min(SAMPLED_FRAMES, len(frames))).astype(int)]
    count, height, width, _ = sampled.shape
    grey = cv2.cvtColor(sampled.reshape(-1, width, 3), cv2.COLOR_RGB2GRAY)
    grey = grey.reshape(count, height, width).astype(np.int16)
    lit = grey.max(axis=0) > BLACK
    # Logos and captions often lie over the bars.
    upper = round(height * (1 - TICKER_ZONE))
    left, right = _between_bars(lit[:upper].mean(axis=0) > 0.2)
    if (left, right) == (0, width):
        left, right = _between_blurred_bars(grey[:, :upper])
    top, bottom = _between_bars(lit[:, left:right].mean(axis=1) > 0.2)
    bottom = top + _ticker_top(grey[:, top:bottom, left:right])
    return Box(left / width, top / height, right / width, bottom / height)


def _between_bars(lit: Mask) -> tuple[int, int]:
    """Bars come in pairs and end at a straight line, which tells them from a night sky."""
    first, end = int(lit.argmax()), len(lit) - int(lit[::-1].argmax())
    bar = min(first, len(lit) - end)
    if len(lit) - 2 * bar < SMALLEST_SHARE * len(lit):
        return 0, len(lit)
    return bar, len(lit) - bar


def _between_blurred_bars(grey: NDArray[np.int16]) -> tuple[int, int]:
    """Portrait video is often shown over a blurred copy of itself, with a seam on each side."""
    width = grey.shape[2]
    detail = np.abs(np.diff(grey, n=2, axis=2)).mean(axis=(0, 1))
    seams = np.minimum(detail, detail[::-1])
    candidates = np.arange(width // 10, round(width * (1 - SMALLEST_SHARE) / 2))
    # The outermost column with as much detail as the middle has.
    middle = float(np.median(detail[candidates[-1] : -candidates[-1]]))
    sharp = candidates[seams[candidates] > 0.8 * middle]
    if not len(sharp):
        return 0, width
    bar = int(sharp[0])
    sides = max(detail[: bar - 1].mean(), detail[-bar + 1 :].mean())
    is_seam = seams[bar : bar + 2].max() > 4 * sides + 2
    return (bar + 2, width - bar - 2) if is_seam and sides < 0.4 * middle else (0, width)


def _ticker_top(grey: NDArray[np.int16]) -> int:
    """The first row of a strip of text at the foot of the picture, or else the height."""
    height: int = grey.shape[1]
    first = round(height * (1 - TICKER_ZONE))
    steps = np.abs(grey[:, first + 1 :] - grey[:, first - 1 : -2]).min(axis=0)
    lettering = (np.abs(np.diff(grey[:, first:], axis=2)) > 24).mean(axis=(0, 2))
    scene = (np.abs(np.diff(grey[:, :first], axis=2)) > 24).mean()
    for row in np.flatnonzero((steps > 14).mean(axis=1) > 0.72):
        if (lettering[row:] > max(0.2, 1.5 * scene)).sum() >= 2:
            return first + int(row)
    return height
