"""Augmentation: sets photos in motion, and films any scene with a synthetic camera."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from detectors.frames import HEIGHT, WIDTH, Pixels, Times
from detectors.motion import SAMPLE_INTERVAL, Maps, sample_indices
from detectors.water.cells import Floats, block_means
from training.water.footage import SIZE, Scene

_PIXELS = np.dstack(np.meshgrid(*map(np.arange, SIZE))).astype(np.float32)
_CENTRE = complex(*SIZE) / 2


@dataclass(frozen=True)
class Take:
    """A scene as a camera saw it."""

    frames: Pixels
    times: Times
    views: Maps
    """For each frame, the map from its pixels to the scene's, both at SIZE."""

    def cells(self, values: Floats, index: int) -> Floats:
        """Values given over the scene, averaged in each cell of one frame."""
        return block_means(block_means(_look(values, self.views[index]), 2))


def film(scene: Scene, views: Maps) -> Take:
    frames = np.empty((len(views), HEIGHT, WIDTH, 3), np.uint8)
    for frame, plane, view in zip(frames, scene.planes, views, strict=True):
        small = cv2.resize(_look(plane, view), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
        cv2.cvtColor(small, cv2.COLOR_GRAY2RGB, dst=frame)
    return Take(frames, scene.times, views)


def _look(plane: Pixels | Floats, view: Maps) -> Floats:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(plane, view, SIZE, flags=flags, borderMode=cv2.BORDER_REFLECT))


def camera(
    rng: Generator, times: Times, crop: float = 1.0, pan: float = 0.0, shake: float = 0.0
) -> Maps:
    """Views of a random part, `crop` of the scene wide, panning by `pan` picture widths a second.

    A panning camera also zooms and rolls a little. `shake` is in pixels of the small frame.
    """
    elapsed = times - times.mean()
    heading = complex(rng.normal(), 0.4 * rng.normal())
    room = max(1 - crop, 0) * complex(*rng.uniform(-0.5, 0.5, 2) * SIZE)
    tremor = np.exp(1j * (np.outer(elapsed, rng.uniform(3, 14, 4)) + rng.uniform(0, 7, 4)))
    travel = pan * SIZE[0] * elapsed * heading / abs(heading) + shake * tremor.sum(axis=1)
    zoom = crop * np.exp(pan * elapsed * complex(0.3 * rng.normal(), 0.05 * rng.normal()))
    shift = _CENTRE + room + crop * travel - zoom * _CENTRE
    entries = [zoom.real, -zoom.imag, shift.real, zoom.imag, zoom.real, shift.imag]
    return np.stack(entries, axis=1, dtype=np.float32).reshape(-1, 2, 3)


def random_take(rng: Generator, scene: Scene, moving: bool) -> Take:
    """The scene cropped, scaled, perhaps mirrored, and with another exposure and noise."""
    pan = np.exp(rng.uniform(np.log(0.01), np.log(0.5))) * moving
    views = camera(rng, scene.times, rng.uniform(0.5, 1.15), pan, rng.uniform(0, 0.8) * moving)
    if rng.random() < 0.5:
        views[:, 0] = np.array([0, 0, SIZE[0] - 1]) - views[:, 0]
    take = film(scene, views)
    contrast, level = np.exp(rng.uniform(-0.9, 0.2)), take.frames[0].mean()
    drift = rng.normal(0, 6) * (rng.random() < 0.25)
    # A codec smears sensor noise over neighbouring pixels.
    speckle = rng.standard_normal((2 * HEIGHT, WIDTH), np.float32)
    grain = cv2.GaussianBlur(speckle, (3, 3), rng.uniform(0.2, 0.8))
    grain *= np.exp(rng.uniform(-2.5, 1)) / grain.std()
    for frame, time in zip(take.frames, take.times - take.times[0], strict=True):
        noise = grain[(top := rng.integers(HEIGHT)) : top + HEIGHT]
        offset = (1 - contrast) * level + drift * time
        plane = cv2.addWeighted(frame[..., 0], contrast, noise, 1, offset, dtype=cv2.CV_8U)
        cv2.cvtColor(plane, cv2.COLOR_GRAY2RGB, dst=frame)
    return take


def excerpt(rng: Generator, scene: Scene, samples: int) -> Scene:
    """A random stretch at a random speed, forwards or backwards."""
    chosen = np.array(sample_indices(scene.times / np.exp(rng.uniform(-0.7, 0.6))))
    start = rng.integers(max(len(chosen) - samples, 0) + 1)
    chosen = chosen[start : start + samples][:: rng.choice([-1, 1])]
    return Scene(scene.planes[chosen], _evenly_timed(len(chosen)), scene.water)


def animate(rng: Generator, photo: Scene, other: Scene, samples: int) -> Scene:
    """A photo in motion: its water ripples; a dry one sways, and part of another may cross it."""
    times = _evenly_timed(samples)
    if photo.water.any():
        return Scene(_rippling(rng, photo, times), times, photo.water)
    rigid = rng.random() < 0.25
    planes = photo.planes.repeat(samples, 0) if rigid else _swaying(rng, photo.planes[0], times)
    if rng.random() < 0.5 and not other.water.any():
        outline = (_field(rng, 90, 120) > rng.uniform(0, 0.8)).astype(np.uint8)
        views = camera(rng, times, 1, rng.exponential(0.1), rng.exponential(1))
        for plane, view in zip(planes, views, strict=True):
            cv2.copyTo(_look(other.planes[0], view), _look(outline, view), plane)
    return Scene(planes, times, photo.water)


def _evenly_timed(samples: int) -> Times:
    return np.arange(samples, dtype=np.float64) * SAMPLE_INTERVAL


def _swaying(rng: Generator, plane: Pixels, times: Times) -> Pixels:
    """Uneven movement, from parallax and people down to rustling leaves."""
    grain, pace = np.exp(rng.uniform(1.8, 4.8)), np.exp(rng.uniform(-0.5, 2.7))
    reach = min(rng.exponential(10) / pace, grain / 6)
    first, second = (np.dstack([_field(rng, grain, grain) for _ in "xy"]) for _ in range(2))
    moves = (
        cv2.addWeighted(first, reach * np.cos(angle), second, reach * np.sin(angle), 0)
        for angle in pace * (times - times.mean())
    )
    return np.stack([_displace(plane, move) for move in moves])


def _rippling(rng: Generator, photo: Scene, times: Times) -> Pixels:
    """Waves of several sizes that bend and shade the picture, on a current."""
    height, stretch = np.exp(rng.uniform([0.8, 0], [2.1, 1.7]))
    sizes = height * np.array([1, 1, 1.5, 1.5, 2.5, 2.5, 4, 4])
    waves = np.stack([_field(rng, size * stretch, size).ravel() for size in sizes])
    paces = np.exp(rng.uniform(0.7, 2.9)) * np.sqrt(height / sizes) * rng.uniform(0.7, 1.3, 8)
    phases = np.outer(times, paces) + rng.uniform(0, 7, 8)
    slopes = (np.sin(phases) * (height / sizes) ** 0.5).astype(np.float32) @ waves
    shading, bending = np.exp(rng.uniform(0.3, 2.5)), rng.uniform(0, 2)
    current = camera(rng, times, 1, rng.exponential(0.06))
    planes = []
    for level, view in zip(slopes.reshape(-1, *SIZE[::-1]), current, strict=True):
        slope = _look(level, view) * photo.water
        bent = _displace(photo.planes[0], cv2.merge([slope * bending] * 2))
        planes.append(cv2.addWeighted(bent, 1, slope, shading, 0, dtype=cv2.CV_8U))
    return np.stack(planes)


def _field(rng: Generator, width: float, height: float) -> Floats:
    """Smooth noise with blobs of about this size."""
    shape = round(SIZE[1] / height) + 1, round(SIZE[0] / width) + 1
    coarse = rng.standard_normal(shape, np.float32)
    return np.asarray(cv2.resize(coarse, SIZE, interpolation=cv2.INTER_CUBIC), np.float32)


def _displace(plane: Pixels, move: cv2.typing.MatLike) -> Pixels:
    columns, rows = cv2.split(_PIXELS + move)
    moved = cv2.remap(plane, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(moved, np.uint8)
