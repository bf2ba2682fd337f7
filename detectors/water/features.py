"""What the forests read of each cell, and which cells are worth reading."""

from dataclasses import dataclass

import cv2
import numpy as np

from detectors.frames import Mask, Pixels
from detectors.water.cells import Floats, block_means, patch_means
from detectors.water.descriptors import PATTERNS, fourier_descriptor, lbp_descriptor
from detectors.water.residuals import residuals
from detectors.water.window import LENGTH, MIN_LENGTH, Window

# The descriptors ignore amplitude, so they would describe coding noise as readily as ripples.
MIN_CHANGE = 0.3  # grey levels from one sample to the next
MIN_CONTRAST = 0.6  # grey levels from one pixel to the next
MIN_BRIGHTNESS = 20
# In one picture, what is smooth and bright all the way from the top edge is taken for sky.
SKY_CONTRAST = 3
SKY_BRIGHTNESS = 140
FROZEN = 0.1  # grey levels from one sample to the next, in the busiest cell
LOST = 0.6  # change in the cells' brightness at each step, as a share of their spread

TEMPORAL = slice(0, LENGTH // 2)
SPATIAL = slice(TEMPORAL.stop, TEMPORAL.stop + PATTERNS)
HYBRID = slice(0, SPATIAL.stop)
EVERYTHING = slice(None)
RIPPLE_FEATURES = SPATIAL.stop + 40
TEXTURE_FEATURES = 31


@dataclass(frozen=True)
class Activity:
    """The cheap first look at a window."""

    change: Floats
    """Each cell's mean absolute change at each step, (n - 1, ROWS, COLUMNS)."""
    moving: Mask
    """Cells that change enough, and stay in view long enough, to show ripples."""
    inert: Mask
    """Cells that are black, or stand still as filmed."""
    frozen: bool
    lost: bool
    """The samples do not show the same things, as in a pan too fast to follow."""


def activity(window: Window) -> Activity:
    middle = len(window.planes) // 2
    change = _step_changes(window.planes)
    typical = change.sum(axis=0) / np.maximum(window.seen - 1, 1)
    inert = block_means(window.picture) < MIN_BRIGHTNESS
    if window.compensated:
        # A banner stands still as filmed, and only seems to move once the pan is taken out.
        as_filmed = _step_changes(window.unaligned[middle - 2 : middle + 2]).mean(axis=0)
        typical = np.where(as_filmed < 0.3 * typical, 0, typical)
        inert |= as_filmed < MIN_CHANGE
    moving = (typical >= MIN_CHANGE) & ~inert & (window.seen >= MIN_LENGTH)
    coarse = block_means(window.planes[middle - 2 : middle + 2])
    upheaval = np.median(np.abs(np.diff(coarse, axis=0)).mean(axis=(1, 2))) / (coarse.std() + 1)
    frozen = bool(change.mean(axis=0).max() < FROZEN)
    return Activity(change, moving, inert, frozen, bool(upheaval > LOST))


def _step_changes(planes: Pixels) -> Floats:
    width = planes.shape[2]
    steps = cv2.absdiff(planes[1:].reshape(-1, width), planes[:-1].reshape(-1, width))
    return block_means(steps.reshape(-1, *planes.shape[1:]))


def ripple_features(window: Window, change: Floats) -> Floats:
    """(ROWS, COLUMNS, n): the paper's temporal and spatial descriptors, then the added cues."""
    residual = residuals(window.planes)
    spectra = fourier_descriptor(block_means(residual, 4), LENGTH)
    temporal = patch_means(np.dstack(list(block_means(spectra, 2))))
    # Odd samples play no part in a long window's mode, so it does not cling to them.
    quarter = len(residual) // 4
    spatial = lbp_descriptor(residual[[quarter | 1, (3 * quarter) | 1]])
    return np.dstack([temporal, spatial, _motion_cues(window, residual, change)])


def _motion_cues(window: Window, residual: Floats, change: Floats) -> Floats:
    """Not in the paper: what tells ripples from people, traffic and imperfect alignment.

    Ripples change every pixel, all the time, mostly in level streaks, and no shift explains them.
    """
    count = len(residual)
    steps = [count // 4, 3 * count // 4 - 1]
    before = window.planes[steps].astype(np.float32)
    after = window.planes[[step + 1 for step in steps]].astype(np.float32)
    step, scene = after - before, (after + before) / 2
    across, down = _gradients(scene)
    step_across, step_down = _gradients(step)
    pairs = [(across, across), (down, down), (across, down), (across, step), (down, step)]
    pairs += [(step, step), (step_across, step_across), (step_down, step_down)]
    xx, yy, xy, xt, yt, tt, txx, tyy = (block_means(a * b) for a, b in pairs)
    # The part of the change that the cell's best shift accounts for, as in Lucas and Kanade.
    shifted = ((yy + 0.1) * xt * xt - 2 * xy * xt * yt + (xx + 0.1) * yt * yt) / (
        (xx + 0.1) * (yy + 0.1) - xy * xy
    )
    explained = shifted.sum(axis=0) / (tt.sum(axis=0) + 0.1)
    uniform = (block_means(step) ** 2).sum(axis=0) / (tt.sum(axis=0) + 0.1)

    swing = residual.mean(axis=0)
    mean_swing = block_means(swing) + 0.1
    patchiness = (block_means(swing * swing) + 0.01) / mean_swing**2
    mean_change = change.sum(axis=0) / np.maximum(window.seen - 1, 1) + 0.1
    burstiness = change.std(axis=0) / mean_change
    xx, yy, tt, txx, tyy = (each.mean(axis=0) + 0.1 for each in (xx, yy, tt, txx, tyy))
    ratios = [mean_change, mean_swing / mean_change, patchiness, burstiness + 0.01, xx + yy]
    ratios += [yy / xx, tyy / txx, txx / tt, tyy / tt, tt / (xx + yy), mean_swing**2 / (xx + yy)]
    cues = np.dstack([np.log(np.dstack(ratios)), explained, uniform])
    return np.dstack([_at_three_scales(cues), window.seen])


def texture_features(picture: Pixels) -> tuple[Floats, Mask]:
    """For a single picture: its grain, and the cells that are not flat, black or sky.

    Measures are also given relative to the rest of the picture. Patterns of the picture itself
    are left out: a forest learns from them where a photo came from, rather than what it shows.
    """
    plane = picture.astype(np.float32)
    fine = [block_means(np.abs(each)) for each in _gradients(plane)]
    coarse = [block_means(np.abs(each), 2) for each in _gradients(block_means(plane, 4))]
    brightness = block_means(plane)
    spread = np.sqrt(np.maximum(block_means(plane * plane) - brightness**2, 0))
    across, down, wide, tall, spread = (each + 0.1 for each in (*fine, *coarse, spread))
    ratios = [across, down, down / across, tall / wide, wide / across, tall / down]
    cues = np.log(np.dstack([*ratios, spread / (across + down)]))
    patches = patch_means(cues)
    lightness = (brightness - np.median(brightness)) / (brightness.std() + 5)
    relative = [patches - np.median(patches, axis=(0, 1)), lightness, np.abs(lightness)]
    row = np.indices(brightness.shape, np.float32)[0]
    features = np.dstack([_at_three_scales(cues), *relative, row])
    contrast = fine[0] + fine[1]
    skylike = (contrast < SKY_CONTRAST) & (brightness > SKY_BRIGHTNESS) & (lightness > 0)
    sky = np.logical_and.accumulate(skylike, axis=0)
    return features, (contrast >= MIN_CONTRAST) & (brightness >= MIN_BRIGHTNESS) & ~sky


def _gradients(planes: Floats) -> tuple[Floats, Floats]:
    stacked = planes.reshape(-1, planes.shape[-1])
    across, down = (
        np.asarray(cv2.Sobel(stacked, -1, dx, 1 - dx, ksize=1, scale=0.5), np.float32).reshape(
            planes.shape
        )
        for dx in (1, 0)
    )
    # Stacking made neighbours of one plane's last row and the next one's first.
    down[..., 0, :], down[..., -1, :] = down[..., 1, :], down[..., -2, :]
    return across, down


def _at_three_scales(cues: Floats) -> Floats:
    patch = patch_means(cues)
    return np.dstack([cues, patch, patch_means(patch_means(patch))])
