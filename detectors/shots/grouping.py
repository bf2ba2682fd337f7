"""Turns each frame's chances into whole transitions."""

import numpy as np

from detectors.frames import Scores
from detectors.shots.transition import KINDS, Transition

# A run is a stretch of frames whose chance of lying in a transition is over IN_RUN.
IN_RUN = 0.4
SURE_CUT = 0.5
SURE_GRADUAL = 0.9

_BRIDGED = 2


class Grouper:
    """Takes frames in order. `settled` is the first frame that a later transition may hold."""

    def __init__(self, longest: int) -> None:
        """An effect or a pause in black of over `longest` frames is reported in parts."""
        self._longest = longest
        self._frame = 0
        self._run: list[Scores] = []
        self._quiet = 0
        self._held: Transition | None = None
        self._done: list[Transition] = []

    @property
    def settled(self) -> int:
        return self._held.first if self._held else self._frame - len(self._run)

    def push(self, chances: Scores, blank: list[bool]) -> list[Transition]:
        """`blank` tells the frames that are plain black or white."""
        active = (1 - chances[:, 0] > IN_RUN).tolist()
        for row, is_active, is_blank in zip(chances, active, blank, strict=True):
            self._frame += 1
            if is_active or self._run:
                self._run.append(row)
                self._quiet = 0 if is_active else self._quiet + 1
                if self._quiet > _BRIDGED or len(self._run) >= self._longest:
                    self._close_run()
            elif not is_blank:
                self._release()
            if self._held and self._frame - self._held.first >= self._longest:
                self._release()
        return self._take()

    def finish(self) -> list[Transition]:
        if self._run:
            self._close_run()
        # An effect that ends the video leads to no shot.
        if self._held and self._held.kind != "cut" and self._held.last >= self._frame - 2:
            self._held = None
        self._release()
        return self._take()

    def _close_run(self) -> None:
        start = self._frame - len(self._run)
        run = np.array(self._run[: len(self._run) - self._quiet])
        self._run = []
        for found in _read_run(run, start):
            held = self._held
            if held and "fade" in (held.kind, found.kind):
                # Only blank frames lie between them: the two halves of one fade.
                self._held = Transition(held.first, found.last, "fade")
            else:
                self._release()
                self._held = found

    def _release(self) -> None:
        # An effect that opens the video follows no shot.
        if self._held and self._held.first > (0 if self._held.kind == "cut" else 1):
            self._done.append(self._held)
        self._held = None

    def _take(self) -> list[Transition]:
        done, self._done = self._done, []
        return done


def _read_run(run: Scores, start: int) -> list[Transition]:
    """The transitions in a run that begins at frame `start`."""
    if not len(run):
        return []
    cut, gradual = run[:, 1], run[:, 2:]
    either = 1 - run[:, 0]
    kind = KINDS[1 + int(gradual.sum(axis=0).argmax())]
    is_gradual = len(run) > 1 and gradual.sum() > cut.sum() and either.max() > SURE_GRADUAL
    at = int(cut.argmax())
    if is_gradual and (kind == "fade" or cut[at] < SURE_GRADUAL):
        return [Transition(start, start + len(run) - 1, kind)]
    if either[at] < SURE_CUT or cut[at] < gradual[at].sum() / 2:
        return []
    after = at + _BRIDGED + 1
    return [
        *_read_run(run[: max(0, at - _BRIDGED)], start),
        Transition(start + at, start + at, "cut"),
        *_read_run(run[after:], start + after),
    ]
