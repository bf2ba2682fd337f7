"""Reads stored stories, and what spans have gained."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, select

from catalog.review.ranges import SLACK, overlapping, rows_by_video
from catalog.stories.tables import gains, stories


class StoredStory(NamedTuple):
    story: int
    """Its number in the video, from 0. It changes when the stories are found again."""
    start: float
    end: float


class Gain(NamedTuple):
    own: float
    """The span's flood probability by itself."""
    reason: str


_STORIES = select(*stories.c["story", "start", "end"]).order_by(stories.c.story)


def stories_of(connection: Connection, video_id: int) -> list[StoredStory]:
    found = connection.execute(_STORIES.where(stories.c.video_id == video_id))
    return [StoredStory(*row) for row in found]


def story_around(
    connection: Connection, video_id: int, start: float, end: float
) -> StoredStory | None:
    """The story that holds at least half of the range."""
    touching = _STORIES.where(stories.c.video_id == video_id, overlapping(stories.c, start, end))
    for story in map(StoredStory._make, connection.execute(touching).all()):
        if min(end, story.end) - max(start, story.start) >= (end - start) / 2 - SLACK:
            return story
    return None


def gains_of(connection: Connection, video_ids: Iterable[int]) -> dict[tuple[int, int], Gain]:
    """By video and span."""
    found = rows_by_video(connection, select(gains), video_ids)
    return {
        (row.video_id, row.span): Gain(row.own, row.reason)
        for rows in found.values()
        for row in rows
    }
