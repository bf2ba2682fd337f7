"""Joins neighbouring matching spans into clips."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

HIT = 0.5
"""From this probability up, a span is a flood, or matches a text."""
POSSIBLE = 0.1
"""From here up to HIT, a span is a possible flood. Stored clips keep the floor they had."""
CLASSIC_POSSIBLE = 1 / 3
"""The floor without the picture encoder. Classic scores are calibrated for footage in which this
share is floods, so below it their evidence speaks against one."""


class Run(NamedTuple):
    """A span, or a run of them that is known by its best."""

    video_id: int
    span: int
    start: float
    end: float
    score: float


def join_spans(spans: Iterable[Run]) -> Iterator[Run]:
    """Clips from matching spans, which are in order of video and span.

    Each tier makes its own runs, so a flood never grows through a merely possible span.
    """
    # Among neighbours, the span's number and its place in the list rise together.
    for _, placed in groupby(
        enumerate(spans),
        key=lambda each: (each[1].video_id, each[1].span - each[0], each[1].score >= HIT),
    ):
        run = [span for _, span in placed]
        best = max(run, key=lambda span: span.score)
        yield best._replace(start=run[0].start, end=run[-1].end)


def possible_from(classic: bool | None) -> float:
    return CLASSIC_POSSIBLE if classic else POSSIBLE


def flood_clips(spans: Iterable[Run], classic: bool = False) -> Iterator[Run]:
    return join_spans(span for span in spans if span.score >= possible_from(classic))
