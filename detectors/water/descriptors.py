"""The paper's descriptors: Fourier in time (3.2), and local binary patterns in space (3.3)."""

from functools import cache

import cv2
import numpy as np

from detectors.frames import HEIGHT, WIDTH, Pixels
from detectors.water.cells import CELL, COLUMNS, ROWS, Floats, patch_means

_NEIGHBOURS = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)]
_UNIFORM = [code for code in range(256) if (code ^ (code >> 1 | (code & 1) << 7)).bit_count() <= 2]
PATTERNS = len(_UNIFORM) + 1
_BIN_OF_CODE = np.full(256, len(_UNIFORM), np.uint8)
_BIN_OF_CODE[_UNIFORM] = np.arange(len(_UNIFORM))
_FIRST_BIN = (np.arange(HEIGHT)[:, None] // CELL * COLUMNS + np.arange(WIDTH) // CELL) * PATTERNS


def fourier_descriptor(signals: Floats, length: int) -> Floats:
    """Equation 5 along the first axis: Fourier magnitudes that sum to one, or zeros if constant.

    The constant term is left out, as it would undo the invariance to brightness, and so is
    the mirrored half. Signals shorter than `length` are padded, so that bins keep their meaning.
    """
    flat = signals.reshape(len(signals), -1)
    parts = _fourier_basis(len(signals), length) @ (flat - flat[0])
    parts *= parts
    magnitudes = np.sqrt(parts[: length // 2] + parts[length // 2 :])
    magnitudes /= magnitudes.sum(axis=0) + np.float32(1e-9)
    return np.asarray(magnitudes.reshape(-1, *signals.shape[1:]), np.float32)


@cache
def _fourier_basis(count: int, length: int) -> Floats:
    """For such short signals a matrix product beats the FFT. It also subtracts their mean."""
    waves = np.fft.rfft(np.eye(count) - 1 / count, length, axis=0)[1:]
    return np.vstack([waves.real, waves.imag], dtype=np.float32)


def lbp_codes(plane: Pixels | Floats) -> Pixels:
    """Equation 6: a bit for each of the eight neighbours that is at least as bright."""
    height, width = plane.shape
    padded = cv2.copyMakeBorder(plane, 1, 1, 1, 1, cv2.BORDER_REFLECT_101)
    codes = np.zeros(plane.shape, np.uint8)
    for bit, (top, left) in enumerate(_NEIGHBOURS):
        brighter = cv2.compare(padded[top : top + height, left : left + width], plane, cv2.CMP_GE)
        codes |= np.asarray(brighter, np.uint8) & (1 << bit)
    return codes


def lbp_descriptor(planes: Pixels | Floats) -> Floats:
    """The histogram of patterns in the patch around each cell, (ROWS, COLUMNS, PATTERNS).

    The paper keeps 256 bins, and finds that patterns with more than two transitions speak
    against water. Those share one bin here, which suits a small training set.
    """
    bins = np.stack([cv2.LUT(lbp_codes(plane), _BIN_OF_CODE) for plane in planes]) + _FIRST_BIN
    counts = np.bincount(bins.ravel(), minlength=ROWS * COLUMNS * PATTERNS).astype(np.float32)
    counts /= len(planes) * CELL * CELL
    return patch_means(counts.reshape(ROWS, COLUMNS, PATTERNS))
