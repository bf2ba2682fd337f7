"""The hash keys of a fingerprint. Two copies very probably share one, and other shots seldom do.

Each digit of a key names the nearest of some random directions (cross-polytope hashing: Andoni et
al. 2015). Keys are taken at the moments where every digit is safest, which copies tend to agree on.
Keys of the look alone find most copies. Those with change in them stay rare even for a studio that
is seen every day.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.fingerprints.record import CLEAR_ROWS, COLUMNS, Fingerprint
from detectors.frames import Scores

DIRECTIONS = 16
DIGIT_BITS = 5
LOOK_TABLES, LOOK_DIGITS = 7, 6
CHANGE_TABLES, CHANGE_DIGITS, SETTING_DIGITS = 5, 3, 2
# Samples on each side, among which a key must be the safest.
LOOK_REACH, CHANGE_REACH = 6, 5
CHANGE_SAMPLES = 3
EMPHASIS = 1.3
"""The power that lets what moves most outweigh the noise of the rest."""
SHARPENING = 0.8

# This generator's numbers never change between releases of NumPy, and stored keys depend on them.
_random = np.random.RandomState(0)


def _directions(size: int, digits: int) -> Scores:
    bases = [np.linalg.qr(_random.randn(size, DIRECTIONS))[0] for _ in range(digits)]
    return np.hstack(bases).astype(np.float32)


def _detail() -> Scores:
    """Takes from each clear cell most of its surroundings, or every horizon would hash alike."""
    row, column = np.divmod(np.arange(CLEAR_ROWS * COLUMNS), COLUMNS)
    near = np.exp(-((row - row[:, None]) ** 2 + (column - column[:, None]) ** 2) / 4)
    # Logos reach into the upper corners.
    kept = (row > 0) | ((column > 1) & (column < COLUMNS - 2))
    near *= kept[:, None]
    surroundings = (
        SHARPENING * near / near.sum(axis=0) + (1 - SHARPENING) * kept[:, None] / kept.sum()
    )
    return np.asarray((np.eye(len(row)) - surroundings) * kept, np.float32)


_LOOK = _detail() @ _directions(CLEAR_ROWS * COLUMNS, LOOK_TABLES * LOOK_DIGITS)
_CHANGE = _directions(CLEAR_ROWS * COLUMNS, CHANGE_TABLES * CHANGE_DIGITS)


def keys_of(fingerprint: Fingerprint) -> list[int]:
    """Distinct 32-bit integers."""
    cells = fingerprint.cells[:, :CLEAR_ROWS]
    look, look_margins = _digits(cells, _LOOK, LOOK_TABLES)
    keys = _safest(look, look_margins.min(axis=2), LOOK_REACH)
    if fingerprint.still is None:
        steps = cells[CHANGE_SAMPLES:] - cells[:-CHANGE_SAMPLES]
        steps -= np.median(steps, axis=(1, 2), keepdims=True)
        change, margins = _digits(np.sign(steps) * abs(steps) ** EMPHASIS, _CHANGE, CHANGE_TABLES)
        digits = np.dstack([change, look[1 : 1 + len(steps), :CHANGE_TABLES, :SETTING_DIGITS]])
        keys = np.append(keys, ~_safest(digits, margins.min(axis=2), CHANGE_REACH))
    # Multiplying spreads the table's number and all digits over the bits that are kept.
    mixed = keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return sorted(set((mixed.view(np.int64) >> 32).tolist()))


def _digits(cells: Scores, directions: Scores, tables: int) -> tuple[NDArray[np.int64], Scores]:
    """By sample, table and digit: the nearest direction with its sign, and its lead on the next."""
    along = (cells.reshape(len(cells), -1) @ directions).reshape(-1, DIRECTIONS)
    sizes, each = np.abs(along), np.arange(len(along))
    nearest = sizes.argmax(axis=1)
    lead = along[each, nearest]
    sizes[each, nearest] = 0
    margins = np.abs(lead) - sizes[each, sizes.argmax(axis=1)]
    shape = (len(cells), tables, -1)
    return (2 * nearest + (lead > 0)).reshape(shape), margins.reshape(shape)


def _safest(digits: NDArray[np.int64], margins: Scores, reach: int) -> NDArray[np.int64]:
    _, tables, length = digits.shape
    keys = (digits << DIGIT_BITS * np.arange(length)).sum(axis=2) * tables + np.arange(tables)
    peaks = margins >= cv2.dilate(margins, np.ones((2 * reach + 1, 1), np.uint8))
    return np.asarray(keys[peaks], np.int64)
