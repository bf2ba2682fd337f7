"""The ranges that someone asked to export."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from sqlalchemy import Connection

from catalog.review.lists import Item, find_list, items_of
from catalog.search import Clip
from catalog.timeline import Timeline
from catalog.videos import Video

SLACK = 1e-3
"""Seconds. Matroska's clock, the coarsest in use, rounds a frame's time by less."""


class Pick(NamedTuple):
    rank: int
    """Its place in the search or list, from 1."""
    video: Video
    start: float
    end: float
    match: Clip | None = None
    note: str = ""
    file_changed: bool = False
    """Since the range was marked."""


@dataclass(frozen=True)
class Selection:
    title: str
    picks: list[Pick]

    @classmethod
    def of_search(cls, clips: Iterable[Clip], query: str) -> Self:
        picks = [Pick(clip.rank, clip.video, clip.start, clip.end, clip) for clip in clips]
        return cls(query.strip() or "Search", picks)

    @classmethod
    def of_list(cls, connection: Connection, list_id: int) -> Self:
        title = find_list(connection, list_id).name
        return cls(title, [_pick(connection, item) for item in items_of(connection, list_id)])


def _pick(connection: Connection, item: Item) -> Pick:
    """From the start of the first frame that the player shows to the end of the last."""
    duration = item.video.duration or 0.0
    start, end = item.start, min(item.end, duration)
    # A second more holds the next frame, unless the picture freezes there.
    times = Timeline(connection, item.video.id, start, end + 1).frames()[0]
    if start < end and len(times):
        first = max(0, int(np.searchsorted(times, start + SLACK, "right")) - 1)
        after = max(first + 1, int(np.searchsorted(times, end - SLACK)))
        start = float(times[first])
        end = float(times[after]) if after < len(times) else duration if end + 1 > duration else end
    return Pick(item.position, item.video, start, end, None, item.note, item.file_changed)
