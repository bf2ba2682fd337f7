"""A run of frames around one moment, as a still camera would have seen them."""

from dataclasses import dataclass

import cv2
import numpy as np

from detectors.frames import HEIGHT, WIDTH, Mask, Pixels, Times
from detectors.motion import Maps, between, grey, sample_indices
from detectors.water.cells import COLUMNS, ROWS, Floats, landing_cells

LENGTH = 16  # samples; the paper's m is 200 frames, longer than most news shots
MIN_LENGTH = 5
MIN_OVERLAP = 0.6  # of the picture; a sample that shares less ends the window
MAX_GAP = 0.5  # seconds between samples, beyond which ripples are unrelated


@dataclass(frozen=True)
class Window:
    picture: Pixels
    """The brightness of the frame itself, (HEIGHT, WIDTH)."""
    planes: Pixels
    """The samples around it in its coordinates, (n, HEIGHT, WIDTH)."""
    seen: Floats
    """In how many of the samples each cell is in view."""
    unaligned: Pixels
    """The same samples as filmed."""
    seconds: float
    compensated: bool
    cut_short_by_camera: bool


class Passage:
    """Frames of one shot, resampled in time so that every frame rate gives like signals."""

    def __init__(self, frames: Pixels, times: Times, path: Maps) -> None:
        self._frames, self._path = frames, path
        self._samples = sample_indices(times)
        self._times = times
        self._planes = grey(frames, self._samples)

    def window(self, at: int) -> Window:
        stamps = self._times[self._samples]
        nearest = int(np.abs(stamps - self._times[at]).argmin())
        maps = between(self._path, self._samples, at)
        in_view = landing_cells(_inverses(maps)) >= 0
        overlapping = in_view.mean(axis=1) >= MIN_OVERLAP
        start, stop = _span(nearest, overlapping, stamps)

        planes = unaligned = self._planes[start:stop]
        picture = grey(self._frames, [at])[0]
        compensated = bool(np.abs(maps[start:stop] - np.eye(2, 3)).max() > 1e-4)
        if compensated:
            planes = _align(unaligned, maps[start:stop], nearest - start, picture)
        seen = in_view[start:stop].sum(axis=0, dtype=np.float32).reshape(ROWS, COLUMNS)
        seconds = float(stamps[stop - 1] - stamps[start])
        return Window(picture, planes, seen, unaligned, seconds, compensated, not overlapping.all())


def _inverses(maps: Maps) -> Maps:
    linear = np.linalg.inv(maps[:, :, :2])
    return np.concatenate([linear, -linear @ maps[:, :, 2:]], axis=2, dtype=np.float32)


def _span(centre: int, usable: Mask, stamps: Times) -> tuple[int, int]:
    """Up to LENGTH usable samples in a row, as evenly around `centre` as they allow."""
    joined = usable[:-1] & usable[1:] & (np.diff(stamps) <= MAX_GAP)
    breaks = np.flatnonzero(~joined) + 1
    first = int(breaks[breaks <= centre].max(initial=0))
    end = int(breaks[breaks > centre].min(initial=len(usable)))
    start = max(first, min(centre - LENGTH // 2, end - LENGTH))
    return start, min(end, start + LENGTH)


def _align(planes: Pixels, maps: Maps, centre: int, picture: Pixels) -> Pixels:
    """Warps outward from the centre; a pixel that leaves the view keeps its last value."""
    aligned = np.empty_like(planes)
    for index in [*range(centre, len(planes)), *range(centre - 1, -1, -1)]:
        inward = index - 1 if index > centre else index + 1
        aligned[index] = picture if index == centre else aligned[inward]
        cv2.warpAffine(
            planes[index],
            maps[index],
            (WIDTH, HEIGHT),
            dst=aligned[index],
            borderMode=cv2.BORDER_TRANSPARENT,
        )
    return aligned
