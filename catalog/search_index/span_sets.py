"""Sets of a video's spans, as whole numbers with a bit for each."""

from collections.abc import Iterator

EVERY_SPAN = -1


def between(first: int, last: int) -> int:
    return (2 << last) - (1 << first)


def runs_of(spans: int) -> Iterator[tuple[int, int]]:
    """The first and the last of each run of neighbours, in order. The set must be finite."""
    reached = 0
    while spans:
        gap = (spans & -spans).bit_length() - 1
        spans >>= gap
        length = (spans ^ (spans + 1)).bit_length() - 1
        spans >>= length
        reached += gap + length
        yield reached - length, reached - 1


def pack(spans: int) -> bytes:
    return spans.to_bytes((spans.bit_length() + 7) // 8, "little")


def unpack(packed: bytes) -> int:
    return int.from_bytes(packed, "little")
