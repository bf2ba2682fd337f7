"""Says why each clip of a page matched, and what a result card shows of it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from catalog.clips import Run
from catalog.description import Description, description_of
from catalog.description.statements import DATE_FIELDS
from catalog.description.tables import FOREVER
from catalog.review.ranges import overlapping
from catalog.search.pictures import Hits
from catalog.search.query import Part, Query
from catalog.search.results import Details, Reason
from catalog.search.sqlite import as_rows
from catalog.search.word_matches import Sought, sought_by
from catalog.tables import shots, spans

MOST_KEY_FRAMES = 16
CONTEXT = 30
"""Characters shown before the first match in a long text."""
LONGEST_EXCERPT = 120


def details_of(
    connection: Connection,
    query: Query,
    runs: Sequence[Run],
    seen: Mapping[Part, Hits],
    alike: Hits | None,
) -> list[Details]:
    described = description_of(connection, (run.video_id for run in runs))
    wanted = [part for part in query.parts if not part.excluded]
    sought = [s for part in wanted if part.kind in ("words", "both") for s in sought_by(part)]
    mentions = [_mentions(connection, each, runs) for each in sought]
    details = []
    for run in runs:
        own = connection.execute(
            select(spans.c.span, spans.c.start, spans.c.key_time, shots.c.water_share)
            .select_from(spans.join(shots))
            .where(spans.c.video_id == run.video_id, overlapping(spans.c, run.start, run.end))
            .order_by(spans.c.end)
        ).all()
        pictures = [("picture", part.text, seen[part]) for part in wanted if part in seen]
        reasons = [
            Reason(source, text, score=max(scores))
            for source, text, hits in [*pictures, ("likeness", "", alike or {})]
            if (
                scores := [hits[key][1] for row in own if (key := (run.video_id, row.span)) in hits]
            )
        ]
        rows = {row.id: row for found in mentions if (row := found.get(run[:3]))}
        reasons += (_quoted(row, sought) for row in rows.values())
        reasons += _dates(wanted, described[run.video_id])
        best = next(row for row in own if row.span == run.span)
        some = own[:: -(-len(own) // MOST_KEY_FRAMES)]
        key_frames = [(row.span, max(row.start, run.start)) for row in some]
        details.append(
            Details(described[run.video_id], reasons, best.water_share, key_frames, best.key_time)
        )
    return details


def _mentions(
    connection: Connection, sought: Sought, runs: Sequence[Run]
) -> dict[tuple[Any, ...], Row[Any]]:
    """The most telling for each clip: at its own time if there is one, and else the shortest."""
    clip = as_rows(runs).subquery().c
    found = defaultdict(list)
    for rows in sought.at_time_of(clip):
        for row in connection.execute(rows.add_columns(clip.span, clip.start.label("clip_start"))):
            found[row.video_id, row.span, row.clip_start].append(row)
    return {
        key: min(listed, key=lambda row: (row.end == FOREVER, row.start, len(row.text)))
        for key, listed in found.items()
    }


def _quoted(row: Row[Any], sought: list[Sought]) -> Reason:
    marks: list[tuple[int, int]] = []
    for start, end in sorted(mark for each in sought for mark in each.marks(row.text)):
        if marks and start <= marks[-1][1]:
            start, earlier_end = marks.pop()
            end = max(end, earlier_end)
        marks.append((start, end))
    first = max(0, marks[0][0] - CONTEXT) if marks else 0
    if first:
        first = row.text.find(" ", first, marks[0][0]) + 1 or first
    last, lead = first + LONGEST_EXCERPT, "…" * bool(first)
    text = lead + row.text[first:last] + "…" * (last < len(row.text))
    shift = len(lead) - first
    shown = [(start + shift, min(end, last) + shift) for start, end in marks if start < last]
    return Reason(row.field, text, shown, start=None if row.end == FOREVER else row.start)


def _dates(parts: list[Part], described: Description) -> Iterator[Reason]:
    asked = [part.period for part in parts if part.kind == "date" and part.period]
    for field in DATE_FIELDS:
        period = getattr(described, field)
        if period and any(p.first <= period.last and period.first <= p.last for p in asked):
            yield Reason(field, str(period), [(0, len(str(period)))])
            return
