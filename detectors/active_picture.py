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

    def crop(self, picture: Pixels) -> Pixels:
        return picture[self.slices(*picture.shape[:2])]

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
    brightest = grey.max(axis=0)
    # Captions often lie over the foot of the side bars.
    upper = round(height * (1 - TICKER_ZONE))
    left, right = _between_black_bars(brightest[:upper].T)
    if (left, right) == (0, width):
        left, right = _between_blurred_bars(grey[:, :upper])
    top, bottom = _between_black_bars(brightest[:, left:right])
    bottom = top + _ticker_top(grey[:, top:bottom, left:right])
    return Box(left / width, top / height, right / width, bottom / height)


def _between_black_bars(lines: NDArray[np.int16]) -> tuple[int, int]:
    """Bars come in pairs and end at a straight line, which tells them from a night sky."""
    lit = (lines > BLACK).mean(axis=1)
    # A logo may lie over a bar.
    bar = min(int((lit > 0.2).argmax()), int((lit[::-1] > 0.2).argmax()))
    inner = len(lines) - 2 * bar
    if not bar or inner < SMALLEST_SHARE * len(lines) or max(lit[bar + 1], lit[-bar - 2]) < 0.6:
        return 0, len(lines)
    return bar, bar + inner


def _between_blurred_bars(grey: NDArray[np.int16]) -> tuple[int, int]:
    """Portrait video is often shown over a blurred copy of itself, with a seam on each side."""
    width = grey.shape[2]
    curvature = np.abs(np.diff(grey, n=2, axis=2))
    detailed = (curvature > 4).mean(axis=(0, 1))
    on_both_sides = np.minimum(detailed, detailed[::-1])
    bar = int((on_both_sides > 0.25).argmax())
    if not width / 10 < bar < width * (1 - SMALLEST_SHARE) / 2:
        return 0, width
    # An object before a plain background has a slanting outline, not a seam.
    sides = np.concatenate([detailed[bar - 6 : bar - 1], detailed[-bar + 1 : -bar + 6]])
    is_seam = on_both_sides[bar : bar + 2].max() > 0.5 and sides.mean() < 0.08
    return (bar + 2, width - bar - 2) if is_seam else (0, width)


def _ticker_top(grey: NDArray[np.int16]) -> int:
    """The first row of a strip of text at the foot of the picture, or else the height."""
    height: int = grey.shape[1]
    first = round(height * (1 - TICKER_ZONE))
    steps = (grey[:, first + 1 :] - grey[:, first - 1 : -2]).mean(axis=0, dtype=np.float32)
    # Along a ruled edge, neighbouring steps agree. In gravel or foliage they cancel.
    ruled = np.abs(cv2.blur(steps, (15, 1)))
    is_edge = ((ruled > 14) & (np.abs(steps) < 1.4 * ruled)).mean(axis=1) > 0.6
    lettering = (np.abs(np.diff(grey, axis=2)) > 24).mean(axis=(0, 2))
    for row in first + np.flatnonzero(is_edge):
        just_above = np.median(lettering[row - height // 6 : row])
        if (lettering[row:] > max(0.2, 1.8 * just_above)).sum() >= 2:
            return int(row)
    return height
