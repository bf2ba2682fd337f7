"""The hash keys of a fingerprint. Two copies very probably share one, and other shots seldom do.

Each digit of a key names the nearest of some random directions (cross-polytope hashing: Andoni et
al. 2015). Keys are taken at the moments where every digit is safest, which copies tend to agree on.
Keys of the look alone find most copies. Those with change in them stay rare even for a studio that
is seen every day.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.fingerprints.record import COLUMNS, Fingerprint
from detectors.fingerprints.views import CLEAR, CORE, central, narrowed
from detectors.frames import Scores

DIRECTIONS = 16
DIGIT_BITS = 5
WIDE_TABLES, CORE_TABLES, STRETCHED_TABLES = 2, 5, 4
LOOK_DIGITS, CHANGE_DIGITS, SETTING_DIGITS = 7, 3, 2
REACH = 6
"""Samples on each side, among which a key must be the safest."""
CHANGE_SAMPLES = 3
EMPHASIS = 1.3
"""The power that lets what moves most outweigh the noise of the rest."""
SHARPENING = 0.8

# This generator's numbers never change between releases of NumPy, and stored keys depend on them.
_random = np.random.RandomState(0)


def _directions(size: int, digits: int) -> Scores:
    bases = [np.linalg.qr(_random.randn(size, DIRECTIONS))[0] for _ in range(digits)]
    return np.hstack(bases).astype(np.float32)


def _look_directions(rows: int, columns: int, tables: int) -> Scores:
    """Each cell loses most of its surroundings first, or every horizon would hash alike."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    near = np.exp(-((row - row[:, None]) ** 2 + (column - column[:, None]) ** 2) / 4)
    surroundings = SHARPENING * near / near.sum(axis=0) + (1 - SHARPENING) / len(row)
    detail = (np.eye(len(row)) - surroundings).astype(np.float32)
    return np.asarray(detail @ _directions(len(row), tables * LOOK_DIGITS))


_WIDE = _look_directions(CLEAR.stop, COLUMNS, WIDE_TABLES)
_CORE = _look_directions(CORE.stop - CORE.start, COLUMNS * 3 // 4, CORE_TABLES)
_CHANGE = _directions(CLEAR.stop * COLUMNS, CORE_TABLES * CHANGE_DIGITS)


def keys_of(fingerprint: Fingerprint) -> list[int]:
    """Distinct 32-bit integers."""
    cells = fingerprint.cells
    wide = _digits(cells[:, CLEAR], _WIDE, LOOK_DIGITS)
    core = _digits(central(cells[:, CORE]), _CORE, LOOK_DIGITS)
    some = _CORE[:, : STRETCHED_TABLES * LOOK_DIGITS * DIRECTIONS]
    stretched = _digits(narrowed(cells[:, CORE]), some, LOOK_DIGITS)
    kinds = [(0, *wide), (1, *core), (1, *stretched)]
    if not fingerprint.frozen:
        steps = cells[CHANGE_SAMPLES:, CLEAR] - cells[:-CHANGE_SAMPLES, CLEAR]
        steps -= steps.mean(axis=(1, 2), keepdims=True)
        change, margins = _digits(np.sign(steps) * abs(steps) ** EMPHASIS, _CHANGE, CHANGE_DIGITS)
        setting = core[0][1 : 1 + len(steps), :, :SETTING_DIGITS]
        kinds.append((2, np.dstack([change, setting]), margins))
    keys = np.concatenate([_safest(digits, margins) * 4 + kind for kind, digits, margins in kinds])
    # Multiplying spreads the table's number and all digits over the bits that are kept.
    mixed = keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return sorted(set((mixed.view(np.int64) >> 32).tolist()))


def _digits(cells: Scores, directions: Scores, length: int) -> tuple[NDArray[np.int64], Scores]:
    """The digits of each sample's key in each table, and the narrowest lead by which one won."""
    along = (cells.reshape(len(cells), -1) @ directions).reshape(-1, DIRECTIONS)
    sizes, each = np.abs(along), np.arange(len(along))
    nearest = sizes.argmax(axis=1)
    lead = along[each, nearest]
    sizes[each, nearest] = 0
    margins = np.abs(lead) - sizes[each, sizes.argmax(axis=1)]
    shape = (len(cells), -1, length)
    return (2 * nearest + (lead > 0)).reshape(shape), margins.reshape(shape).min(axis=2)


def _safest(digits: NDArray[np.int64], margins: Scores) -> NDArray[np.int64]:
    _, tables, length = digits.shape
    keys = (digits << DIGIT_BITS * np.arange(length)).sum(axis=2) * CORE_TABLES + np.arange(tables)
    peaks = margins >= cv2.dilate(margins, np.ones((2 * REACH + 1, 1), np.uint8))
    return np.asarray(keys[peaks], np.int64)
