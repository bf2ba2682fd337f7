"""Sets of a video's spans, as whole numbers with a bit for each."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

EVERY_SPAN = -1


def between(first: int, last: int) -> int:
    return (2 << last) - (1 << first)


def ends_of_runs(spans: int, touching: int) -> int:
    """A bit just past each run of neighbours that has any of those spans. It is the carry."""
    return (spans + (spans & touching)) & ~spans


def runs_before(spans: int, ends: int) -> int:
    """The runs that have these ends."""
    runs, step = ends >> 1, 1
    while runs and spans:
        runs |= runs >> step & spans
        spans &= spans >> step
        step *= 2
    return runs


def keys_in(sets: Mapping[int, int]) -> NDArray[np.int64]:
    """Each video's id in the upper 32 bits and each of its spans in the lower, in rising order."""
    videos = sorted(sets)
    packed = [pack(sets[video_id]) for video_id in videos]
    starts = 8 * np.cumsum([0, *map(len, packed)])
    bits = np.unpackbits(np.frombuffer(b"".join(packed), np.uint8), bitorder="little")
    found = np.flatnonzero(bits.view(bool))
    video = starts.searchsorted(found, "right") - 1
    keys: NDArray[np.int64] = np.array(videos, np.int64)[video] << 32 | found - starts[video]
    return keys


def sets_of(keys: NDArray[np.int64]) -> dict[int, int]:
    """`keys_in` undone."""
    videos, spans = keys >> 32, keys & 2**32 - 1
    last = np.flatnonzero(np.diff(videos, append=-1))
    starts = np.append(0, np.cumsum(spans[last] // 8 + 1))
    bits = np.zeros(8 * starts[-1], bool)
    bits[8 * starts[:-1].repeat(np.diff(last, prepend=-1)) + spans] = True
    packed, edges = np.packbits(bits, bitorder="little").tobytes(), starts.tolist()
    own = zip(videos[last].tolist(), edges, edges[1:], strict=False)
    return {video_id: unpack(packed[start:end]) for video_id, start, end in own}


def pack(spans: int) -> bytes:
    return spans.to_bytes((spans.bit_length() + 7) // 8, "little")


def unpack(packed: bytes) -> int:
    return int.from_bytes(packed, "little")
