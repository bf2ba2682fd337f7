"""Time ranges of videos, and the file that they were marked on."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from sqlalchemy import ColumnElement, Connection, Row, Select

from catalog.videos import Video

SLACK = 0.0005
"""Times this close are the same moment: stored times are rounded, and no frame is so short."""
IDS_AT_ONCE = 5000

Time = ColumnElement[float] | float


class Ranged(Protocol):
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


class VideoRange(Ranged, Protocol):
    """Such as a search's clip or a list's item."""

    @property
    def video(self) -> Video: ...


class Excerpt(NamedTuple):
    video: Video
    start: float
    end: float


def overlap(one: Ranged, other: Ranged) -> bool:
    return one.start < other.end - SLACK and one.end > other.start + SLACK


def overlapping(columns: Any, start: Time, end: Time) -> ColumnElement[bool]:
    """`overlap` in SQL, for a table's `columns`."""
    condition: ColumnElement[bool] = (columns.start < end - SLACK) & (columns.end > start + SLACK)
    return condition


def rows_by_video(
    connection: Connection, query: Select[Any], video_ids: Iterable[int]
) -> dict[int, list[Row[Any]]]:
    wanted, found = sorted(set(video_ids)), defaultdict(list)
    for first in range(0, len(wanted), IDS_AT_ONCE):
        some = query.selected_columns.video_id.in_(wanted[first : first + IDS_AT_ONCE])
        for row in connection.execute(query.where(some)):
            found[row.video_id].append(row)
    return found


def changed_on_disk(video: Video) -> bool:
    """Whether the file is no longer the one that was indexed. An offline file has not changed."""
    return video.on_disk() is False


def indexed_anew(row: Row[Any], video: Video) -> bool:
    """Whether the archive now holds another file than the one that a row was marked on."""
    return bool(row.content != video.content)
