"""The grid of 8x8 pixel cells on which water is classified."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.frames import HEIGHT, WIDTH, Mask
from detectors.motion import Maps

Floats = NDArray[np.float32]

CELL = 8
ROWS, COLUMNS = HEIGHT // CELL, WIDTH // CELL
_CENTRES = np.vstack(
    [(np.mgrid[:ROWS, :COLUMNS][::-1].reshape(2, -1) + 0.5) * CELL - 0.5, np.ones(ROWS * COLUMNS)],
    dtype=np.float32,
)


def block_means(planes: NDArray[np.generic], size: int = CELL) -> Floats:
    """Means over square blocks of the last two axes; `size` is a power of two."""
    *leading, height, width = planes.shape
    stacked: cv2.typing.MatLike = planes.reshape(-1, width).astype(np.float32, copy=False)
    # Halving is the only reduction that OpenCV vectorises.
    while stacked.shape[1] * size > width:
        stacked = cv2.resize(stacked, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(stacked, np.float32).reshape(*leading, height // size, width // size)


def patch_means(values: Floats) -> Floats:
    """(ROWS, COLUMNS, n) averaged over the 3x3 cells around each, so patches share their work."""
    return np.asarray(cv2.blur(values, (3, 3), borderType=cv2.BORDER_REPLICATE), np.float32)


def fill_from_nearest(values: Floats, known: Mask) -> Floats:
    """Gives each unknown cell, such as one at the edge of a pan, the nearest known cell's value."""
    if known.all():
        return values
    # Known cells are numbered from 1, row by row.
    _, nearest = cv2.distanceTransformWithLabels(
        (~known).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return values[known][np.asarray(nearest, np.intp) - 1]


def landing_cells(maps: Maps) -> NDArray[np.intp]:
    """The flat index of the cell in which each cell's centre lands, or -1 outside the picture."""
    landed = np.floor((maps @ _CENTRES + 0.5) / CELL).astype(np.intp)
    column, row = landed[..., 0, :], landed[..., 1, :]
    inside = (column >= 0) & (column < COLUMNS) & (row >= 0) & (row < ROWS)
    return np.where(inside, row * COLUMNS + column, -1)
