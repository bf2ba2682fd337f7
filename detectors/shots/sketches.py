"""Reduces each frame to the few descriptions that are compared across time."""

from typing import NamedTuple

import cv2
import numpy as np

from detectors.frames import HEIGHT, WIDTH, Pixels, Scores
from detectors.shots.spectra import whitened_spectrum

FINE_WIDTH, FINE_HEIGHT = WIDTH // 2, HEIGHT // 2
GRID = 4
"""Regions across and down. Judging them apart keeps a ticker from hiding a transition."""


class Sketches(NamedTuple):
    """One row for each frame, in grey levels. `colour`, `edges` and `tones` are by region."""

    fine: Pixels  # luma at 80x48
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
    luma = _luma(coarse).astype(np.float32)
    gradient = np.zeros((count, 2, *luma.shape[1:]), np.float32)
    np.subtract(luma[:, :, 1:], luma[:, :, :-1], out=gradient[:, 0, :, 1:])
    np.subtract(luma[:, 1:], luma[:, :-1], out=gradient[:, 1, 1:])
    colour = _by_region(tiny.transpose(0, 3, 1, 2).astype(np.float32) - 128)
    tones = np.sort(colour.reshape(count, GRID * GRID, 3, -1))[..., 1::3]
    return Sketches(
        fine=_luma(fine),
        coarse=luma,
        colour=colour,
        edges=_by_region(gradient),
        tones=tones.reshape(count, GRID * GRID, -1),
        palette=_palette(coarse),
        phase=whitened_spectrum(luma),
    )


def _luma(frames: Pixels) -> Pixels:
    tall = cv2.cvtColor(frames.reshape(-1, frames.shape[2], 3), cv2.COLOR_RGB2GRAY)
    return np.asarray(tall, np.uint8).reshape(frames.shape[:3])


def _by_region(planes: Scores) -> Scores:
    count, depth, height, width = planes.shape
    regions = planes.reshape(count, depth, GRID, height // GRID, GRID, width // GRID)
    return regions.transpose(0, 2, 4, 1, 3, 5).reshape(count, GRID * GRID, -1)


def _palette(frames: Pixels) -> Scores:
    counts = [cv2.calcHist([frame], [0, 1, 2], None, [8] * 3, [0, 256] * 3) for frame in frames]
    palette: Scores = np.sqrt(np.array(counts, np.float32) / frames[0, ..., 0].size)
    return palette.reshape(len(frames), 1, -1)
