"""Parts of a grid of cells: what overlays leave free, and what a stretched copy has in common."""

from functools import cache

import numpy as np

from detectors.frames import Scores

CLEAR = slice(0, 5)
"""The rows above the usual place of a banner."""
CORE = slice(1, 4)
"""Those that even large logos and tall banners leave free."""


def whole(cells: Scores) -> Scores:
    return cells


def central(cells: Scores) -> Scores:
    """The middle three quarters of the columns."""
    side = cells.shape[-1] // 8
    return cells[..., side:-side]


def narrowed(cells: Scores) -> Scores:
    """For a copy that was stretched from 4:3 to 16:9, this is the original's `central`."""
    return cells @ _narrowing(cells.shape[-1])


def shares(start: float, length: float, cells: int, pixels: int) -> Scores:
    """Each pixel's share in each cell of a stretch. Beyond the frame it is black, like a bar."""
    edges = np.linspace(start, start + length, cells + 1)[:, None] * pixels
    covered = np.clip(edges - np.arange(pixels), 0, 1)
    return np.asarray(np.diff(covered, axis=0) * cells / (length * pixels), np.float32)


@cache
def _narrowing(columns: int) -> Scores:
    return shares(0, 1, columns * 3 // 4, columns).T
