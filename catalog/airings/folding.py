"""Decides which clips of a ranked list only repeat better ones."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, Subquery, select

from catalog.airings.tables import airings
from catalog.review.ranges import overlapping

# The share of a clip that must repeat better ones, so that folding hides no new shot.
REPEATED = 0.8
# A trim stands for a longer airing down to this share of it.
SHORTEST_TRIM = 0.25

Range = tuple[float, float]


def aired_parts(clips: Subquery, *order: ColumnElement[Any]) -> Select[Any]:
    """A row for each re-aired shot of each clip, for `repeats`. `order` puts the best first."""
    clip = clips.c
    within = (airings.c.video_id == clip.video_id) & overlapping(airings.c, clip.start, clip.end)
    shot = (airings.c.start.label("shot_start"), airings.c.end.label("shot_end"))
    return (
        select(clips, airings.c.footage, airings.c.origin, *shot)
        .join_from(clips, airings, within)
        .order_by(*order, clip.video_id, clip.start, clip.end)
    )


def repeats(parts: Iterable[Row[Any]]) -> list[Row[Any]]:
    """The clips to fold away, each as the first of its rows."""
    shown: dict[int, list[Range]] = defaultdict(list)
    folded = []
    for _, rows in groupby(parts, key=lambda row: (row.video_id, row.start, row.end)):
        own = [(row, _within_footage(row)) for row in rows]
        clip = own[0][0]
        seen = sum(
            part[1] - part[0]
            for row, part in own
            if any(_stands_for(better, part) for better in shown[row.footage])
        )
        if seen >= REPEATED * (clip.end - clip.start):
            folded.append(clip)
        else:
            for row, part in own:
                shown[row.footage].append(part)
    return folded


def _within_footage(row: Row[Any]) -> Range:
    return max(row.start, row.shot_start) - row.origin, min(row.end, row.shot_end) - row.origin


def _stands_for(better: Range, part: Range) -> bool:
    return min(better[1], part[1]) - max(better[0], part[0]) >= SHORTEST_TRIM * (part[1] - part[0])
