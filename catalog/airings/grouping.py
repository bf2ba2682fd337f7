"""Turns proven pairs of shots into footages.

Being a copy is not transitive: two trims of one shot may have no picture in common, and a shot with
a missed cut is a copy of two others. So a footage keeps the stretch that all its airings show, and
two footages merge only while such a stretch remains. The most alike pairs go first, which makes the
result independent of the order in which they were found.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

SHORTEST_COMMON = 0.8
"""Seconds."""
PAIRS_TO_MERGE = 3
"""Or as many as the smaller footage has airings, so that one false pair does not unite two."""


class Copy(NamedTuple):
    """Shot `one` from `start` to `end` is shown by `other`, `shift` seconds later in its video."""

    one: int
    other: int
    start: float
    end: float
    shift: float

    def mirrored(self) -> "Copy":
        shift = self.shift
        return Copy(self.other, self.one, self.start + shift, self.end + shift, -shift)


class Shot(NamedTuple):
    video_id: int
    shot: int
    start: float
    end: float


@dataclass
class Footage:
    zeros: dict[int, float]
    """Where the footage's clock reads zero in each shot's video."""
    start: float
    """Of the stretch that all show, on that clock, as is `end`."""
    end: float


def group(shots: Mapping[int, Shot], copies: Sequence[Copy]) -> list[Footage]:
    """Those with several airings. `copies` has each pair from both sides."""

    def likeness(copy: Copy) -> tuple[float, Shot, Shot]:
        one, other = shots[copy.one], shots[copy.other]
        longer = max(one.end - one.start, other.end - other.start)
        return -round((copy.end - copy.start) / longer, 6), one, other

    footages = {n: Footage({n: 0.0}, shot.start, shot.end) for n, shot in shots.items()}
    paired = defaultdict(list)
    for copy in copies:
        paired[copy.one].append(copy.other)
    for copy in sorted((c for c in copies if shots[c.one] < shots[c.other]), key=likeness):
        if len(footages[copy.one].zeros) < len(footages[copy.other].zeros):
            copy = copy.mirrored()
        kept, merged = footages[copy.one], footages[copy.other]
        if kept is merged:
            continue
        pairs = sum(other in kept.zeros for one in merged.zeros for other in paired[one])
        if pairs < min(PAIRS_TO_MERGE, len(merged.zeros)):
            continue
        zero = kept.zeros[copy.one]
        ahead = zero + copy.shift - merged.zeros[copy.other]
        start = max(kept.start, merged.start - ahead, copy.start - zero)
        end = min(kept.end, merged.end - ahead, copy.end - zero)
        if end - start >= SHORTEST_COMMON - 1e-6:
            kept.start, kept.end = start, end
            for number, own_zero in merged.zeros.items():
                kept.zeros[number] = own_zero + ahead
                footages[number] = kept
    distinct = {id(footage): footage for footage in footages.values()}
    return [footage for footage in distinct.values() if len(footage.zeros) > 1]
