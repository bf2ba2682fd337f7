"""Joins neighbouring matching spans into clips."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

HIT = 0.5
"""From this probability up, a span is a flood, or matches a text."""
POSSIBLE = 0.1
"""From here up to HIT, a span is a possible flood. Stored clips keep the floor they had."""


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


def flood_clips(spans: Iterable[Run]) -> Iterator[Run]:
    return join_spans(span for span in spans if span.score >= POSSIBLE)
