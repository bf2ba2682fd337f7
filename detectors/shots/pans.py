"""Tells a camera that swings to a new view from a transition.

The network sees each frame's neighbours, not the whole move, and takes a long pan for a wipe.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from detectors.frames import Pixels, Scores

# In pixels of the halved frames, which are 80 wide.
HOP = 12
REACH_ACROSS, REACH_DOWN = 24, 10
SAME_SCENE = 0.9
ABOVE_BANNERS = 0.75


def is_pan(frames: Sequence[Pixels]) -> bool:
    """Whether the picture travels, and each stretch of the way is one scene, only shifted."""
    planes = [_plane(frame) for frame in frames]
    anchor, offset, moves, travelled = planes[0], (0, 0), 0, False
    for plane in planes[1:]:
        across, down = _shift(anchor, plane)
        if _likeness(anchor, plane, across, down) < SAME_SCENE:
            return False
        moves += (across, down) != offset
        offset = across, down
        # Frames are compared with one a hop back, since neighbours are alike in a dissolve too.
        if abs(across) >= HOP or abs(down) >= HOP // 2:
            anchor, offset, travelled = plane, (0, 0), True
    # One leap between two still views is a jump cut.
    return travelled and moves >= 3


def _plane(frame: Pixels) -> Scores:
    """Soft, so that more or less motion blur makes no difference."""
    grey = cv2.cvtColor(frame[: round(len(frame) * ABOVE_BANNERS)], cv2.COLOR_RGB2GRAY)
    return np.asarray(cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.5), np.float32)


def _shift(earlier: Scores, later: Scores) -> tuple[int, int]:
    middle = earlier[REACH_DOWN:-REACH_DOWN, REACH_ACROSS:-REACH_ACROSS]
    _, _, (left, top), _ = cv2.minMaxLoc(cv2.matchTemplate(later, middle, cv2.TM_SQDIFF))
    return left - REACH_ACROSS, top - REACH_DOWN


def _likeness(earlier: Scores, later: Scores, across: int, down: int) -> float:
    """The correlation where the two overlap."""

    def overlap(plane: Scores, x: int, y: int) -> Scores:
        height, width = plane.shape
        part = plane[max(0, y) : height + min(0, y), max(0, x) : width + min(0, x)]
        return np.asarray(part - part.mean()).ravel()

    one, other = overlap(earlier, -across, -down), overlap(later, across, down)
    return float(one @ other / (np.sqrt((one @ one) * (other @ other)) + 1))
