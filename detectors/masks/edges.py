"""Enlarges a coarse map so that it follows a picture's edges."""

import cv2
import numpy as np

from detectors.frames import Mask, Pixels, Scores

CELL_RADIUS = 0.04
FLAT = 8.0**2


def papers_map(cells: Mask, picture: Pixels) -> Scores:
    """The papers' mask at the picture's size, with water above one half."""
    return follow_edges(cells.astype(np.float32), picture)


def follow_edges(coarse: Scores, picture: Pixels, radius: float = CELL_RADIUS) -> Scores:
    """The guided filter of He, Sun and Tang (2010), with the picture's grey as the guide.

    The radius is a share of the picture's width.
    """
    height, width = picture.shape[:2]
    window = (2 * round(radius * width) + 1,) * 2
    guide = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    values = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)
    guide_mean, value_mean = cv2.blur(guide, window), cv2.blur(values, window)
    covariance = cv2.blur(guide * values, window) - guide_mean * value_mean
    slope = covariance / (cv2.blur(guide * guide, window) - guide_mean * guide_mean + FLAT)
    offset = value_mean - slope * guide_mean
    return np.asarray(cv2.blur(slope, window) * guide + cv2.blur(offset, window), np.float32)
