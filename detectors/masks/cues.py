"""What speaks for water at each pixel of a key frame.

The tokens say roughly where the water is, a patch at a time. From that the picture learns what
its own water looks like, which holds in any light and places the shore to the pixel.
"""

import cv2
import numpy as np

from detectors.encoder.model import GRID
from detectors.frames import Pixels, Scores, resized

PATCH_ROWS, PATCH_COLUMNS = 8, 12
ROWS, COLUMNS = GRID * PATCH_ROWS, GRID * PATCH_COLUMNS
SAMPLE_STEP = 14
# How much distance across the picture counts beside colour: hardly, and much.
PLACE_WEIGHTS = (0.7, 4.0)
RIDGE = 0.05
CUES, FURTHER_CUES = 24, 33
LOOKS = 9
"""The first planes of the cues: colour, and roughness at three scales."""

_LAB_SPREAD = np.array([[[50]], [[8]], [[12]]], np.float32)
_PLACES = np.mgrid[:ROWS, :COLUMNS].astype(np.float32) / np.array([[[ROWS]], [[COLUMNS]]], "f4")


def pixel_cues(picture: Pixels, coarse: Scores, colour_score: Scores) -> Scores:
    """(CUES, ROWS, COLUMNS), from the tokens' map and the patch score map of one picture."""
    colour, roughness = _appearance(picture)
    near, wide = ([_blurred(each, sigma) for each in roughness] for sigma in (1.5, 4))
    beliefs = [stretched(each) for each in (coarse, _blurred(coarse, 1), colour_score)]
    beliefs.append(np.full((ROWS, COLUMNS), coarse.mean()))
    for weight in PLACE_WEIGHTS:
        looks = np.stack([*(1.6 * colour), 0.6 * (near[0] + near[1]), *(weight * _PLACES)])
        averaged, unmixed = _self_taught(looks, coarse)
        beliefs += [averaged, unmixed, _blurred(unmixed, 1.5), _blurred(unmixed, 4)]
    contrast = [each - _blurred(each, 3) for each in colour]
    return np.stack([*colour, *roughness, *near, *wide, *contrast, *map(_centred, beliefs)])


def further_cues(cues: Scores, water: Scores) -> Scores:
    """The cues, and what a first verdict adds to them: auto-context (Tu, 2008)."""
    looks = cues[:LOOKS].reshape(LOOKS, -1)
    mixed = looks[:3] * looks[[1, 2, 0]]
    terms = np.concatenate([looks, np.square(looks), mixed, np.ones_like(looks[:1])])
    spread = terms @ terms.T / water.size + 0.01 * np.eye(len(terms), dtype=np.float32)
    by_looks = (np.linalg.solve(spread, terms @ water.ravel() / water.size) @ terms).reshape(
        water.shape
    )
    nearby = _blurred(water, 8)
    beliefs = [
        water,
        _blurred(water, 1),
        _blurred(water, 3),
        nearby,
        by_looks,
        _blurred(by_looks, 1.5),
    ]
    off_colour = [np.abs(each - _blurred(each * water, 8) / (nearby + 0.02)) for each in cues[:3]]
    return np.concatenate([cues, [*map(_centred, beliefs), *off_colour]])


def stretched(values: Scores, width: int = COLUMNS, height: int = ROWS) -> Scores:
    shrinks = width * height < values.size
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(values, (width, height), interpolation=method), np.float32)


def _appearance(picture: Pixels) -> tuple[Scores, list[Scores]]:
    """Planes of Lab colour, and of the log gradient across and down, all of about unit spread."""
    fine = resized(picture, 2 * COLUMNS, 2 * ROWS)
    grey = cv2.cvtColor(fine, cv2.COLOR_RGB2GRAY)
    gradients = (cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx, ksize=1) for dx in (1, 0))
    roughness = [np.log(stretched(np.abs(each)) + 1) - 2 for each in gradients]
    lab = np.stack(cv2.split(cv2.cvtColor(resized(fine, COLUMNS, ROWS), cv2.COLOR_RGB2Lab)))
    return (lab.astype(np.float32) - 128) / _LAB_SPREAD, roughness


def _self_taught(looks: Scores, coarse: Scores) -> Scores:
    """Two maps that give pixels which look alike the same share of water.

    Each pixel is a blend of a few sample pixels. The first map gives a sample the mean of the
    patches that hold its like. The second solves for the shares whose blends add up to each
    patch's, which finds a narrow stream although no patch is mostly water.
    """
    middle = SAMPLE_STEP // 2
    samples = looks[:, middle::SAMPLE_STEP, middle::SAMPLE_STEP].reshape(len(looks), -1).T
    blends = (2 * samples) @ looks.reshape(len(looks), -1)
    blends -= np.square(samples).sum(axis=1, keepdims=True)
    blends -= blends.max(axis=0)
    # The floor keeps out denormal numbers, which are slow.
    np.exp(np.maximum(blends, -20, out=blends), out=blends)
    blends /= blends.sum(axis=0)

    rows = blends.reshape(-1, PATCH_ROWS, COLUMNS).sum(axis=1).reshape(-1, PATCH_COLUMNS)
    mean = np.full(PATCH_COLUMNS, 1 / (PATCH_ROWS * PATCH_COLUMNS), np.float32)
    patches, shares = (rows @ mean).reshape(len(samples), -1), coarse.ravel()
    averaged = patches @ shares / patches.sum(axis=1)
    normal = patches @ patches.T + RIDGE * np.eye(len(samples), dtype=np.float32)
    unmixed = averaged + np.linalg.solve(normal, patches @ (shares - averaged @ patches))
    return np.asarray(np.stack([averaged, unmixed]) @ blends).reshape(2, ROWS, COLUMNS)


def _centred(belief: Scores) -> Scores:
    return 3 * belief - np.float32(1.5)


def _blurred(plane: Scores, sigma: float) -> Scores:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma), np.float32)
