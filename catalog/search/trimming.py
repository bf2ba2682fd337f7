"""Cuts clips where verdicts and rights end, since those do not move when shots do."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date

from sqlalchemy import Connection, select, union_all

from catalog.clips import Run
from catalog.review.ranges import SLACK, Excerpt, overlapping
from catalog.review.rights import rights_are, rights_of
from catalog.review.tables import rights, standing_verdicts
from catalog.review.verdicts import standing_by_video, verdict_is
from catalog.search.candidates import Clips
from catalog.search.filters import Circumstances, Condition
from catalog.search.results import videos_by_id
from catalog.search.sqlite import as_rows
from catalog.tables import spans

Range = tuple[float, float]
SHORTEST_PIECE = 1.0


def by_verdicts(found: Clips, given: Circumstances, rejected: bool) -> Clips:
    """Without what was rejected, or else with only that.

    A clip that is mostly rejected counts as wholly so: its edges have only moved.
    """
    connection, topic = given.connection, given.topic
    rejections = select(standing_verdicts.c.video_id).filter_by(topic=topic, confirmed=False)
    if connection.scalar(rejections.limit(1)) is None:
        return found
    clip = found.selected_columns
    mostly = verdict_is("rejected", topic, clip.video_id, clip.start, clip.end)
    touching = rejections.where(
        standing_verdicts.c.video_id == clip.video_id,
        overlapping(standing_verdicts.c, clip.start, clip.end),
    ).correlate_except(standing_verdicts)
    touched = clip.video_id.in_(rejections) & touching.exists()

    def kept(runs: list[Run]) -> Iterator[list[Range]]:
        standing = standing_by_video(connection, topic, (run.video_id for run in runs))
        for run in runs:
            ranges = [
                (each.start, each.end) for each in standing[run.video_id] if not each.confirmed
            ]
            rest = _without(run, ranges)
            yield _without(run, rest) if rejected else rest

    return _cut(connection, found, mostly if rejected else ~touched, touched & ~mostly, kept)


def to_cleared(found: Clips, given: Circumstances) -> Clips:
    """The cleared clips, and the cleared parts of the others."""
    connection, clip = given.connection, found.selected_columns
    wholly = rights_are("cleared", clip.video_id, clip.start, clip.end, date.today(), given.changed)
    cleared = select(rights.c.video_id).filter_by(status="cleared")
    touching = cleared.where(
        rights.c.video_id == clip.video_id, overlapping(rights.c, clip.start, clip.end)
    ).correlate_except(rights)

    def kept(runs: list[Run]) -> Iterator[list[Range]]:
        videos = videos_by_id(connection, runs)
        excerpts = [Excerpt(videos[run.video_id], run.start, run.end) for run in runs]
        for run, over in zip(runs, rights_of(connection, excerpts), strict=True):
            gaps = _without(run, [(right.start, right.end) for right in over.rights])
            barred = [(each.start, each.end) for each in over.rights if each.in_force != "cleared"]
            yield _without(run, gaps + barred)

    partly = clip.video_id.in_(cleared) & touching.exists() & ~wholly
    return _cut(connection, found, wholly, partly, kept)


def _cut(
    connection: Connection,
    found: Clips,
    whole: Condition,
    partial: Condition,
    kept: Callable[[list[Run]], Iterable[list[Range]]],
) -> Clips:
    runs = [Run(*row) for row in connection.execute(found.where(partial))]
    pieces = [
        _piece(connection, run, start, end)
        for run, ranges in zip(runs, kept(runs), strict=True)
        for start, end in ranges
        if end - start >= SHORTEST_PIECE
    ]
    if not pieces:
        return found.where(whole)
    return select(union_all(found.where(whole), as_rows(pieces)).subquery())


def _without(run: Run, ranges: Iterable[Range]) -> list[Range]:
    rest, reached = [], run.start
    for start, end in [*sorted(ranges), (run.end, run.end)]:
        rest.append((reached, min(start, run.end)))
        reached = max(reached, end)
    return [(start, end) for start, end in rest if end - start > SLACK]


def _piece(connection: Connection, run: Run, start: float, end: float) -> Run:
    """Shown by the clip's best span if it keeps that, and else by its likeliest flood."""
    within = select(spans.c.span).where(
        spans.c.video_id == run.video_id, overlapping(spans.c, start, end)
    )
    best = within.order_by(spans.c.span != run.span, spans.c.flood.desc()).limit(1)
    return run._replace(span=connection.execute(best).scalar_one(), start=start, end=end)
