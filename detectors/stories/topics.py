"""Finds where a presenter turns to another story without leaving the screen."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from detectors.stories.material import Line

STEM = 6
"""Letters. Cutting words short joins their forms in most languages, with no dictionary."""
SHORTEST_READ = 8.0
SHORTEST_LEAD_IN = 3.0
LONGEST_PAUSE = 1.5
LINK = 2
"""Two stretches of text are about one thing if they share this many telling words."""
FEWEST_WORDS = 10
# Judging a turn reads no further than this, either way.
CONTEXT = 120.0


class Topics:
    """A video's words. Those that few of its parts have are telling, in any language."""

    def __init__(self, lines: list[Line], edges: Sequence[float]) -> None:
        self._lines = sorted(lines, key=lambda line: line.middle)
        self._middles = [line.middle for line in self._lines]
        self._everyday: set[str] = set()
        parts = [set(self._stems(start, end)) for start, end in pairwise(edges)]
        spread = Counter(stem for part in parts for stem in part)
        most = max(2, len(parts) / 12)
        self._everyday = {stem for stem, count in spread.items() if count > most}

    def link(self, start: float, turn: float, end: float) -> int:
        """How many telling words are on both sides of the turn."""
        before, after = max(start, turn - CONTEXT), min(end, turn + CONTEXT)
        return len(self._stems(before, turn).keys() & self._stems(turn, after).keys())

    def next_story(self, start: float, leaves: float, end: float) -> float | None:
        """The first turn after a story that is only read, in what is said from `start`.

        The presenter `leaves` the screen for a report that lasts to `end`. Splitting an
        introduction would part its place from its pictures, so each side must hang together.
        """
        found: list[tuple[float, float]] = []
        last = min(leaves - SHORTEST_LEAD_IN, start + CONTEXT)
        for turn, pause in self._pauses(start + SHORTEST_READ, last):
            read = self._stems(start, turn)
            if len(read) < FEWEST_WORDS or max(read.values()) < 2 or self.link(start, turn, end):
                if found:
                    break
                continue
            rest = self._stems(turn, min(leaves, turn + CONTEXT))
            report = self._stems(leaves, min(end, leaves + CONTEXT))
            if sum(count > 1 or stem in report for stem, count in rest.items()) >= LINK:
                found.append((pause, turn))
        return max(found)[1] if found else None

    def last_word(self, previous: float, start: float, leaves: float, end: float) -> float | None:
        """Where a presenter who returns at `start` has done with the story from `previous`."""
        earlier = self._stems(max(previous, start - CONTEXT), start).keys()
        found = [
            (pause, turn)
            for turn, pause in self._pauses(start, min(leaves - SHORTEST_LEAD_IN, start + 20))
            if len(self._stems(start, turn).keys() & earlier) > LINK
            and not self.link(start, turn, end)
        ]
        return max(found)[1] if found else None

    def _stems(self, start: float, end: float) -> Counter[str]:
        stems = (term[:STEM] for line in self._between(start, end) for term in line.terms)
        return Counter(stem for stem in stems if stem not in self._everyday and _is_long(stem))

    def _between(self, start: float, end: float) -> list[Line]:
        return self._lines[bisect_left(self._middles, start) : bisect_left(self._middles, end)]

    def _pauses(self, first: float, last: float) -> list[tuple[float, float]]:
        """The middle and length of each gap between spoken lines."""
        spoken = (line for line in self._between(first - 30, last + 30) if line.spoken)
        gaps = (
            ((one.end + other.start) / 2, min(other.start - one.end, LONGEST_PAUSE))
            for one, other in pairwise(spoken)
        )
        return [(middle, pause) for middle, pause in gaps if first <= middle <= last]


def _is_long(stem: str) -> bool:
    """Short words of the Latin alphabet are mostly grammar. In others, one sign can be a word."""
    return len(stem) > 3 or not stem.isascii()
