"""The streaming shot detector."""

import math

import numpy as np

from detectors.frames import HEIGHT, WIDTH, Pixels, Scores
from detectors.shots import cues
from detectors.shots.grouping import Grouper
from detectors.shots.model import REACH, ShotModel
from detectors.shots.pans import is_pan
from detectors.shots.sketches import Sketches, halve, sketch
from detectors.shots.transition import Transition
from detectors.shots.windows import Window

# Work is done in blocks of a fixed size, so that not even rounding depends on the caller's
# batches. The first block must outlast the reach of the cues and of the network together.
BLOCK = 56
FITTED_RATE = 28
SLOWEST_RATE, FASTEST_RATE = 5, 120
LONGEST_SECONDS = 5
PAN_MARGIN = 3


class CueStream:
    """Cues for successive blocks of halved frames. They trail the frames by `cues.REACH`."""

    def __init__(self) -> None:
        self._windows = [Window(cues.REACH) for _ in Sketches._fields]

    def extend(self, fine: Pixels, final: bool) -> Scores:
        parts = zip(self._windows, map(np.asarray, sketch(fine)), strict=True)
        return cues.measure(Sketches(*(window.extend(rows, final) for window, rows in parts)))


class ShotDetector:
    """Takes a video's frames in order, and returns its transitions in order."""

    def __init__(self, model: ShotModel, rate: float) -> None:
        self._model = model
        # Some files state absurd rates, and the memory used grows with the rate.
        rate = min(max(rate, SLOWEST_RATE), FASTEST_RATE)
        # The network knows about 25 frames a second, so faster video is thinned for it.
        self._stride = max(1, round(rate / FITTED_RATE))
        self._waiting: list[Pixels] = []
        self._count = 0
        self._cues = CueStream()
        self._window = Window(REACH)
        self._grouper = Grouper(longest=math.ceil(LONGEST_SECONDS * rate / self._stride))
        # For thinned video: where, in each stride that is not settled yet, a cut would fall.
        self._sharpest: dict[int, int] = {}
        self._previous: Pixels | None = None
        self._recent: list[Pixels] = []
        self._first_recent = 0

    @property
    def settled(self) -> int:
        """No transition that is yet to be returned begins before this frame."""
        return min(self._count, self._grouper.settled * self._stride)

    def push(self, frames: Pixels) -> list[Transition]:
        if frames.shape[1:] != (HEIGHT, WIDTH, 3) or frames.dtype != np.uint8:
            raise ValueError(f"expected uint8 frames of {WIDTH}x{HEIGHT} RGB, not {frames.shape}")
        found = []
        size = BLOCK * self._stride
        for start in range(0, len(frames), size):
            self._waiting.extend(halve(frames[start : start + size]))
            # One frame always waits, so that the final block is never empty.
            if len(self._waiting) > size:
                block, self._waiting = self._waiting[:size], self._waiting[size:]
                found += self._analyse(np.array(block), final=False)
        return found

    def finish(self) -> list[Transition]:
        block, self._waiting = self._waiting, []
        return self._analyse(np.array(block), final=True) if block else []

    def _analyse(self, fine: Pixels, final: bool) -> list[Transition]:
        thinned = self._thin(fine) if self._stride > 1 else fine
        self._count += len(fine)
        window = self._window.extend(self._cues.extend(thinned, final), final)
        found = self._grouper.push(self._model.chances(window), blank(window[REACH:-REACH]))
        if final:
            found += self._grouper.finish()
        self._recent.extend(thinned)
        placed = [self._unthin(each) for each in found if not self._is_pan(each)]
        settled = self._grouper.settled
        forgotten = max(0, settled - PAN_MARGIN - self._first_recent)
        del self._recent[:forgotten]
        self._first_recent += forgotten
        self._sharpest = {step: at for step, at in self._sharpest.items() if step >= settled}
        return placed

    def _is_pan(self, found: Transition) -> bool:
        first = max(0, found.first - PAN_MARGIN - self._first_recent)
        return is_pan(self._recent[first : found.last + PAN_MARGIN - self._first_recent])

    def _thin(self, fine: Pixels) -> Pixels:
        """Keeps the last frame of each stride, and notes which of its frames changed most."""
        tiny = halve(halve(fine))
        earlier = np.concatenate(
            [tiny[:1] if self._previous is None else self._previous, tiny[:-1]]
        )
        self._previous = tiny[-1:]
        changes = np.abs(tiny.astype(np.int16) - earlier).sum(axis=(1, 2, 3))
        starts = np.arange(0, len(fine), self._stride)
        for start in starts.tolist():
            frame = self._count + start + int(changes[start : start + self._stride].argmax())
            self._sharpest[frame // self._stride] = frame
        return fine.take(np.minimum(starts + self._stride, len(fine)) - 1, axis=0)

    def _unthin(self, found: Transition) -> Transition:
        if self._stride == 1:
            return found
        if found.kind == "cut":
            frame = self._sharpest[found.first]
            return Transition(frame, frame, "cut")
        last = min(self._count, (found.last + 1) * self._stride) - 1
        return Transition(found.first * self._stride, last, found.kind)


def blank(rows: Scores) -> list[bool]:
    """Which rows of cues are of plain black or white frames, a logo aside."""
    extreme = np.abs(rows[:, cues.BRIGHTNESS] - 0.5) > 0.41
    return list((extreme & (rows[:, cues.CONTRAST] < 0.08)).tolist())
