"""What a search answers with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from catalog.clips import HIT, Run
from catalog.description import Description
from catalog.records import Evidence
from catalog.review.ranges import rows_by_video
from catalog.search.histogram import Histogram
from catalog.search.query import Query
from catalog.search.request import SearchRequest
from catalog.search.sqlite import as_rows
from catalog.tables import spans, videos
from catalog.videos import Video


@dataclass(frozen=True)
class Clip:
    rank: int
    """From 1."""
    video: Video
    start: float
    end: float
    score: float
    tier: str
    """flood or possible; match when the query has no flood word."""
    span: int
    """Its best, to which `flood` and `evidence` belong."""
    flood: float
    evidence: Evidence

    @property
    def timecode_in(self) -> str:
        return self.video.timecode.at(self.start)

    @property
    def timecode_out(self) -> str:
        return self.video.timecode.out_at(self.end)


@dataclass(frozen=True)
class Reason:
    source: str
    """picture, likeness, broadcast, event, caption, note, or a field of the catalogue."""
    text: str
    marks: list[tuple[int, int]] = field(default_factory=list)
    """The start and end of each piece of `text` that matched."""
    score: float | None = None
    start: float | None = None
    """When a caption or note begins."""


@dataclass(frozen=True)
class Details:
    description: Description
    reasons: list[Reason]
    water_share: float
    key_frames: list[tuple[int, float]]
    """Some of the clip's spans, each with its start."""
    key_time: float


@dataclass(frozen=True)
class Results:
    request: SearchRequest
    query: Query
    clips: list[Clip]
    """The page that was asked for."""
    total: int
    possible: int
    """How many of the total are only possible floods. They rank last."""
    notes: list[str]
    """Which videos were not searched, and why."""
    details: list[Details] = field(default_factory=list)
    """One for each clip, if they were asked for, as is `histogram`."""
    histogram: Histogram | None = None


def videos_by_id(connection: Connection, runs: Iterable[Run]) -> dict[int, Video]:
    listed = select(videos, videos.c.id.label("video_id"))
    found = rows_by_video(connection, listed, (run.video_id for run in runs))
    return {video_id: Video.of_row(row) for video_id, (row,) in found.items()}


def as_clips(connection: Connection, query: Query, runs: Sequence[Run], offset: int) -> list[Clip]:
    if not runs:
        return []
    by_id, shown = videos_by_id(connection, runs), as_rows(runs).subquery()
    its_own = (spans.c.video_id == shown.c.video_id) & (spans.c.span == shown.c.span)
    rows = connection.execute(select(spans).join(shown, its_own))
    best = {(row.video_id, row.span): row for row in rows}
    clips = []
    for rank, run in enumerate(runs, offset + 1):
        row = best[run.video_id, run.span]
        tier = ("flood" if run.score >= HIT else "possible") if query.uses_floods else "match"
        evidence = Evidence(row.patch_score, row.water_share, row.picture)
        place = (by_id[run.video_id], run.start, run.end)
        clips.append(Clip(rank, *place, run.score, tier, run.span, row.flood, evidence))
    return clips
