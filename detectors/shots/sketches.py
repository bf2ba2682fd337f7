"""Reduces each frame to the few descriptions that are compared across time."""

from typing import NamedTuple

import cv2
import numpy as np

from detectors.frames import HEIGHT, WIDTH, Pixels, Scores

FINE_WIDTH, FINE_HEIGHT = WIDTH // 2, HEIGHT // 2
GRID = 4
"""Regions across and down. Judging them apart keeps a ticker from hiding a transition."""

_TAPER = np.outer(np.hanning(26)[1:-1], np.hanning(42)[1:-1]).astype(np.float32) ** 0.5


class Sketches(NamedTuple):
    """One row for each frame, in grey levels. `colour`, `edges` and `tones` are by region."""

    fine: Scores  # luma at 80x48
    coarse: Scores  # luma at 40x24
    colour: Scores  # RGB at 20x12
    edges: Scores  # the gradient of `coarse`, which exposure hardly changes
    tones: Scores  # each channel's quantiles, which motion hardly changes
    palette: Scores  # the root of the whole frame's colour histogram
    phase: Scores  # the whitened spectrum of `coarse`, as pairs of real and imaginary parts


def halve(frames: Pixels) -> Pixels:
    count, height, width, _ = frames.shape
    # OpenCV takes the whole batch in one call as a single tall picture.
    tall = cv2.resize(
        frames.reshape(-1, width, 3), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
    )
    return np.asarray(tall, np.uint8).reshape(count, height // 2, width // 2, 3)


def sketch(fine: Pixels) -> Sketches:
    """Describes RGB frames of FINE_WIDTH by FINE_HEIGHT."""
    count = len(fine)
    coarse = halve(fine)
    tiny = halve(coarse)
    luma = _luma(coarse)
    gradient = np.zeros((count, 2, *luma.shape[1:]), np.float32)
    np.subtract(luma[:, :, 1:], luma[:, :, :-1], out=gradient[:, 0, :, 1:])
    np.subtract(luma[:, 1:], luma[:, :-1], out=gradient[:, 1, 1:])
    colour = _by_region(tiny.transpose(0, 3, 1, 2).astype(np.float32) - 128)
    tones = np.sort(colour.reshape(count, GRID * GRID, 3, -1))[..., 1::3]
    spectrum = np.fft.rfft2((luma - luma.mean(axis=(1, 2), keepdims=True)) * _TAPER)
    spectrum *= 1 / (np.abs(spectrum) + 20)
    return Sketches(
        fine=_luma(fine),
        coarse=luma,
        colour=colour,
        edges=_by_region(gradient),
        tones=tones.reshape(count, GRID * GRID, -1),
        palette=_palette(coarse),
        phase=np.ascontiguousarray(spectrum).view(np.float32),
    )


def _luma(frames: Pixels) -> Scores:
    tall = cv2.cvtColor(frames.reshape(-1, frames.shape[2], 3), cv2.COLOR_RGB2GRAY)
    return tall.reshape(frames.shape[:3]).astype(np.float32)


def _by_region(planes: Scores) -> Scores:
    count, depth, height, width = planes.shape
    regions = planes.reshape(count, depth, GRID, height // GRID, GRID, width // GRID)
    return regions.transpose(0, 2, 4, 1, 3, 5).reshape(count, GRID * GRID, -1)


def _palette(frames: Pixels) -> Scores:
    levels = (frames >> 5).reshape(len(frames), -1, 3).astype(np.int32)
    bins = levels[..., 0] * 64 + levels[..., 1] * 8 + levels[..., 2]
    bins += np.arange(len(frames), dtype=np.int32)[:, None] * 512
    counts = np.bincount(bins.ravel(), minlength=len(frames) * 512).astype(np.float32)
    palette: Scores = np.sqrt(counts.reshape(-1, 1, 512) / bins.shape[1])
    return palette
