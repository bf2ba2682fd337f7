"""Follows text through pictures half a second apart, and reads only what is new and still."""

from dataclasses import dataclass

import numpy as np

from detectors.frames import Mask, Pixels
from detectors.screen_text.reader import Box, Reader
from detectors.screen_text.strokes import Signs, Strokes, stays, still_part, wordlike

STEP_SECONDS = 0.5
SIDE = 960
"""Of the pictures. Smaller ones are enlarged, so that sizes in pixels mean the same in all."""
REST_SECONDS = 0.9
"""Between two searches for text."""
NEW_SHARE = 0.1
"""A line is read if this share of its strokes are new."""
MARGIN = 48
"""Rows searched above and below new strokes."""


@dataclass
class Sighting:
    start: float
    end: float
    text: str
    """Empty if it could not be read."""
    box: Box


class Watcher:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.sightings: list[Sighting] = []
        self._showing: list[tuple[Sighting, Signs]] = []
        self._before: tuple[float, Strokes] | None = None
        self._searched: Signs | None = None
        """The strokes that have been searched for text, and have stayed since."""
        self._searched_at = -np.inf

    def look(self, time: float, picture: Pixels) -> None:
        strokes = Strokes.of(picture)
        before, self._before = self._before, (time, strokes)
        if before is None or self._searched is None:
            self._searched = np.zeros_like(strokes.faint)
            return
        self._searched *= self._searched == strokes.faint
        self._follow(time, strokes, self._searched)
        still, moved = strokes.against(before[1].faint)
        new = still & (self._searched == 0)
        rows = np.asarray(wordlike(new, moved).any(axis=1))
        if not rows.any() or time - self._searched_at < REST_SECONDS:
            return
        self._searched_at = time
        for top, bottom in _bands(rows):
            for found in self._reader.boxes(picture[top:bottom]):
                box = found._replace(top=found.top + top, bottom=found.bottom + top)
                part = still_part(box, still, moved)
                if part and new[part.area].sum() > NEW_SHARE * still[part.area].sum():
                    text = self._reader.text(picture[part.area])
                    own = strokes.strong[part.area] * still[part.area]
                    self._add(Sighting(before[0], time, text, part), own)
            self._searched[top:bottom] = strokes.faint[top:bottom] * ~moved[top:bottom]

    def _follow(self, time: float, strokes: Strokes, searched: Signs) -> None:
        staying = []
        for sighting, own in self._showing:
            if stays(own, strokes.faint[sighting.box.area]):
                sighting.end = time
                staying.append((sighting, own))
            else:
                searched[sighting.box.area] = 0
        self._showing = staying

    def _add(self, sighting: Sighting, own: Signs) -> None:
        """It takes the place of any line that it covers."""
        self._showing = [each for each in self._showing if not _meet(each[0].box, sighting.box)]
        self._showing.append((sighting, own))
        if sighting.text:
            self.sightings.append(sighting)


def _bands(rows: Mask) -> list[tuple[int, int]]:
    wide = np.convolve(rows, np.ones(2 * MARGIN + 1))[MARGIN:-MARGIN] > 0
    edges = np.flatnonzero(np.diff(wide, prepend=False, append=False)).reshape(-1, 2)
    return [(int(top), int(bottom)) for top, bottom in edges]


def _meet(one: Box, other: Box) -> bool:
    """Neighbouring lines' boxes overlap a little."""
    middle = (other.top + other.bottom) / 2
    return one.top < middle < one.bottom and one.left < other.right and other.left < one.right
