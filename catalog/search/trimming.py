"""Cuts clips where verdicts and rights end, since those do not move when shots do."""

from collections import defaultdict
from collections.abc import Iterable
from math import inf

import numpy as np
from numpy.typing import NDArray

from catalog.review.ranges import SLACK
from catalog.search.clip_arrays import Clips, Flags, Numbers, some, spread

Range = tuple[int, float, float]
"""A video's id, a start and an end."""
SHORTEST_PIECE = 1.0
_RANGE = np.dtype([("video_id", "i8"), ("start", "f8"), ("end", "f8")])


class Cover:
    """Some of the time of some videos."""

    def __init__(self, ranges: Iterable[Range]) -> None:
        self._merged: list[Range] = []
        for video_id, start, end in sorted(ranges):
            if self._merged and self._merged[-1][0] == video_id:
                _, earlier_start, earlier_end = self._merged[-1]
                if start <= earlier_end + SLACK:
                    self._merged[-1] = (video_id, earlier_start, max(end, earlier_end))
                    continue
            self._merged.append((video_id, start, end))
        self._ranges = np.array(self._merged, _RANGE)

    def gaps(self, video_ids: Iterable[int]) -> "Cover":
        """All the other time of these videos."""
        return Cover((video_id, -inf, inf) for video_id in video_ids).without(self)

    def without(self, other: "Cover") -> "Cover":
        barred = defaultdict(list)
        for video_id, start, end in other._merged:
            barred[video_id].append((start, end))
        rest = []
        for video_id, reached, limit in self._merged:
            for start, end in [*barred.get(video_id, ()), (limit, limit)]:
                if min(start, limit) > reached + SLACK:
                    rest.append((video_id, reached, min(start, limit)))
                reached = max(reached, end)
        return Cover(rest)

    def touches(self, clips: Clips) -> Flags:
        return self._seconds(clips) > 0

    def most_of(self, clips: Clips) -> Flags:
        most: Flags = self._seconds(clips) > (clips["end"] - clips["start"]) / 2 + SLACK
        return most

    def all_of(self, clips: Clips) -> Flags:
        source, start, end = self._shared(clips)
        covered = np.zeros(len(clips), bool)
        covered[source[_is_whole(some(clips, source), start, end)]] = True
        return covered

    def cut(self, clips: Clips, spared: Flags | None = None) -> Clips:
        """What lies within it, in the same order. Those that are `spared` stay whole."""
        spared = np.zeros(len(clips), bool) if spared is None else spared
        source, start, end = self._shared(clips)
        whole = _is_whole(some(clips, source), start, end)
        kept = ~spared[source] & (whole | (end - start >= SHORTEST_PIECE))
        sources = np.append(source[kept], np.flatnonzero(spared))
        pieces = some(clips, sources)
        cut = np.flatnonzero(~whole[kept])
        pieces["start"][cut], pieces["end"][cut] = start[kept][cut], end[kept][cut]
        pieces["cut"][cut] = True
        return some(pieces, sources.argsort(kind="stable"))

    def _seconds(self, clips: Clips) -> NDArray[np.float64]:
        source, start, end = self._shared(clips)
        return np.bincount(source, end - start, len(clips)).astype(np.float64)

    def _shared(self, clips: Clips) -> tuple[Numbers, NDArray[np.float64], NDArray[np.float64]]:
        """For each overlap of a clip and a range: the clip's index, the start and the end."""
        videos, own = self._ranges["video_id"], clips["video_id"]
        index, source = spread(videos.searchsorted(own), videos.searchsorted(own, "right"))
        start = np.maximum(self._ranges["start"][index], clips["start"][source])
        end = np.minimum(self._ranges["end"][index], clips["end"][source])
        kept = end - start > SLACK
        return source[kept], start[kept], end[kept]


def _is_whole(clips: Clips, start: NDArray[np.float64], end: NDArray[np.float64]) -> Flags:
    whole: Flags = (start <= clips["start"] + SLACK) & (end >= clips["end"] - SLACK)
    return whole
