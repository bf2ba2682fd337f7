"""Sums and differences of time ranges."""

from collections.abc import Iterable, Sequence

Range = tuple[float, float]

SHORTEST = 0.05
"""Less than this is left over only by rounding."""


def joined(ranges: Iterable[Sequence[float]]) -> list[Range]:
    """In order, and apart."""
    result: list[Range] = []
    for start, end in sorted(map(tuple, ranges)):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def without(ranges: Iterable[Sequence[float]], taken: Iterable[Sequence[float]]) -> list[Range]:
    left, holes = [], joined(taken)
    for start, end in joined(ranges):
        for hole_start, hole_end in holes:
            if hole_start < end and start < hole_end:
                left.append((start, hole_start))
                start = hole_end
        left.append((start, end))
    return [(start, end) for start, end in left if end - start >= SHORTEST]


def within(time: float, ranges: Iterable[Range]) -> bool:
    return any(start <= time < end for start, end in ranges)
