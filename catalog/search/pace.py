"""Sizes each read by how many clips are still lacking. It never changes what is found."""

from collections.abc import Iterator
from dataclasses import dataclass

SMALLEST, LARGEST = 32, 5000
MARGIN = 1.1
CLIPS_AT_ONCE = 3200
CLIPS_KEPT = 0.85
"""A guess at the share that folding leaves."""
FASTEST_GROWTH = 12


@dataclass
class Pace:
    wanted: int
    found: int = 0

    @property
    def lacking(self) -> int:
        return self.wanted - self.found

    def sizes(self, clips_from_each: float, largest: int = LARGEST) -> Iterator[int]:
        """Begins with that guess, and goes on by what the reads so far have given."""
        before, read = self.found, 0
        size = MARGIN * self.lacking / clips_from_each
        while True:
            size = round(min(max(size, SMALLEST, read / 16), largest))
            yield size
            read += size
            share = self.lacking / max(self.found - before, 1)
            size = read * min(MARGIN * share, FASTEST_GROWTH)
