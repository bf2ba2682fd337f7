"""What a key frame's few pixels tell: black, colour bars, the same camera, a new inset."""

import cv2
import numpy as np

from detectors.frames import Mask, Pixels, Scores, resized

# Lower thirds and tickers lie below this row, and say nothing about the camera.
ROWS = 13
BLACK = 24
NEAR = 14
"""Two cells are the same while no colour differs by more."""
INSET_CHANGE = 28


def is_blank(sketch: Pixels) -> bool:
    """Black, a lost signal's one colour, or colour bars. A small logo may remain."""
    cells = sketch[:ROWS].astype(np.int16)
    from_usual = np.abs(cells - np.median(cells, axis=(0, 1))).max(axis=2)
    if np.mean(from_usual <= 2) >= 0.96:
        return True
    # Bars fill at least the top two thirds.
    stripes = cells[:11]
    upright = np.mean(np.ptp(stripes, axis=0).max(axis=1) <= NEAR) >= 0.9
    colourful = stripes[5][np.ptp(stripes[5], axis=1) > 100]
    hues = np.unique(colourful > colourful.mean(axis=1, keepdims=True), axis=0)
    return bool(upright and len(hues) >= 5)


def layouts(sketches: Pixels) -> Scores:
    """Unit vectors, whose products are the correlations of the pictures."""
    rows = np.array([resized(each[:ROWS], 16, 6).ravel() for each in sketches], np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-6
    return rows


def shared_view(sketch: Pixels, others: Pixels) -> Scores:
    """The share of cells that each of the others has in common with the sketch."""
    one, rest = sketch[:ROWS].astype(np.int16), others[:, :ROWS].astype(np.int16)
    # Bars at the sides and the dark of night are the same in any two pictures.
    lit = np.maximum(one.max(axis=2), rest.max(axis=3)) > BLACK
    near = min(NEAR, one.std(axis=(0, 1)).mean() / 2.5)
    same = np.abs(rest - one).max(axis=3) <= near
    shares = (same & lit).sum(axis=(1, 2)) / np.maximum(lit.sum(axis=(1, 2)), lit[0].size / 4)
    return np.asarray(shares, np.float32)


def palettes(sketches: Pixels) -> Scores:
    """Unit vectors, whose products tell how far two pictures have the same colours."""
    bins = (sketches[:, :ROWS] // 43 @ np.array([36, 6, 1], np.uint8)).reshape(len(sketches), -1)
    counts = np.array([np.bincount(row, minlength=216) for row in bins], np.float32)
    return np.asarray(np.sqrt(counts / bins.shape[1]), np.float32)


def has_new_inset(before: Pixels, after: Pixels) -> bool:
    """Whether a solid block has changed, and little else. A gesture changes only outlines."""
    changed: Mask = cv2.absdiff(before[:ROWS], after[:ROWS]).max(axis=2) > INSET_CHANGE
    solid = cv2.morphologyEx(changed.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    if np.count_nonzero(solid) < 0.08 * solid.size:
        return False
    left, top, width, height = cv2.boundingRect(solid)
    inside = changed[top : top + height, left : left + width]
    outside = changed.sum() - inside.sum()
    return bool(inside.size < 0.5 * changed.size and inside.mean() > 0.6 and outside < 20)
