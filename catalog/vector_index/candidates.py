"""Narrows the segments' rows down to the likely hits, and those to the ones that SQL must score."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catalog.clips import POSSIBLE
from catalog.vector_index.asking import Floats, Measure, Scope, Scores
from catalog.vector_index.coverage import Share
from catalog.vector_index.hits import HIT, NO_KEYS, Keys
from catalog.vector_index.segment import Rows, Segment, Selection

SCANNED_WHOLE = 65_536
"""Up to this many rows in scope, none is skipped."""
VISITED = 300
"""Of a larger scope, the lists with about this many times the square root of its rows are read."""
SHORTLIST_FACTOR, SHORTLIST_EXTRA, MOST_SPARE = 4, 1000, 10_000
TIES = 200
"""Black frames and station logos tie by the thousand. Only so many more than twice the wanted
number are kept."""


@dataclass(frozen=True)
class Candidates:
    to_read: Keys
    estimated: NDArray[Any]
    """Those that are hits whatever the rounding, and need no exact score. Of the type HIT."""
    whole: bool
    """No row of the scope was skipped."""


@dataclass(frozen=True)
class _Scored:
    """Rows that may be hits."""

    segment: Segment
    rows: Rows
    scores: Scores
    sure: NDArray[np.bool_]
    lowest: Scores
    highest: Scores
    """The bounds of each one's rank."""


def candidates(
    shares: Sequence[Share], measure: Measure, scope: Scope, beside: Measure | None = None
) -> Candidates:
    looked_at, whole = _looked_at(shares, measure.direction, scope) if shares else ([], True)
    scored = [_scored(segment, rows, measure, scope) for segment, rows in looked_at]
    if not scored:
        return Candidates(NO_KEYS, np.zeros(0, HIT), whole)
    highs, count, bar = [each.highest for each in scored], None, -math.inf
    # Those that are surely hits set the bar, as the others may yet drop out.
    sure = np.hstack([each.lowest[each.sure] for each in scored])
    if scope.wanted is not None and len(sure) >= scope.wanted:
        count, bar = 2 * scope.wanted + TIES, np.partition(sure, -scope.wanted)[-scope.wanted]
    to_read, estimated = [], []
    chosen = zip(scored, _highest(highs, count, bar), _highest(highs, scope.exact), strict=True)
    for each, kept, exact in chosen:
        trusted = kept & each.sure & ~exact
        to_read.append(each.segment.keys(each.rows[kept & ~trusted]))
        estimated.append(_estimated(each, trusted, beside))
    return Candidates(np.sort(np.hstack(to_read)), np.hstack(estimated), whole)


def _looked_at(
    shares: Sequence[Share], direction: Floats, scope: Scope
) -> tuple[list[tuple[Segment, Rows]], bool]:
    selected, single = list(_selected(shares, scope)), list(_single(shares, scope))
    size = sum(selection.size for _, selection in selected)
    if scope.wanted is None or size <= SCANNED_WHOLE:
        return [*((segment, among.rows()) for segment, among in selected), *single], True
    share = min(1, VISITED / math.sqrt(size))
    length = min(SHORTLIST_FACTOR * scope.wanted + SHORTLIST_EXTRA, 2 * scope.wanted + MOST_SPARE)
    return [*_shortlisted(selected, direction, share, length), *single], False


def _selected(shares: Sequence[Share], scope: Scope) -> Iterator[tuple[Segment, Selection]]:
    for segment, videos in shares if scope.videos is None or len(scope.videos) else ():
        if scope.videos is not None:
            videos = videos & np.isin(segment.video_ids, np.asarray(scope.videos))
        if videos.any() and (selection := segment.select(videos, scope.floods_only)).size:
            yield segment, selection


def _single(shares: Sequence[Share], scope: Scope) -> Iterator[tuple[Segment, Rows]]:
    for segment, videos in shares if len(scope.spans) else ():
        rows = segment.rows_at(scope.spans, videos)
        floods = scope.floods_only
        yield segment, rows[segment.floods(rows) >= np.float32(POSSIBLE)] if floods else rows


def _shortlisted(
    selected: Sequence[tuple[Segment, Selection]], direction: Floats, share: float, length: int
) -> Iterator[tuple[Segment, Rows]]:
    found = [segment.shortlist(direction, among, share, length) for segment, among in selected]
    chosen = _highest([products for _, products in found], length)
    for (segment, _), (rows, _), kept in zip(selected, found, chosen, strict=True):
        yield segment, np.sort(rows[kept])


def _scored(segment: Segment, rows: Rows, measure: Measure, scope: Scope) -> _Scored:
    products, errors = segment.products(measure.direction, rows)
    high = measure.of_products(products + errors)
    may_hit = np.flatnonzero(high >= measure.least)
    rows, products, errors, high = rows[may_hit], products[may_hit], errors[may_hit], high[may_hit]
    low = measure.of_products(products - errors)
    ceiling = segment.floods(rows) if scope.floods_only else np.inf
    bounds = np.minimum(low, ceiling), np.minimum(high, ceiling)
    return _Scored(segment, rows, measure.of_products(products), low >= measure.least, *bounds)


def _estimated(scored: _Scored, chosen: NDArray[np.bool_], beside: Measure | None) -> NDArray[Any]:
    segment, rows = scored.segment, scored.rows[chosen]
    hits = np.zeros(len(rows), HIT)
    hits["key"], hits["flood"] = segment.keys(rows), segment.floods(rows)
    hits["score"] = scored.scores[chosen]
    if beside and len(rows):
        seconds = beside.of_products(segment.products(beside.direction, rows)[0])
        hits["beside"] = seconds * (seconds >= beside.least)
    return hits


def _highest(
    groups: Sequence[Scores], count: int | None, floor: float = -math.inf
) -> list[NDArray[np.bool_]]:
    """For each group, which of its scores reach the floor and are among the highest of all."""
    scores = np.hstack(groups)
    kept = (scores >= floor) & (count != 0)
    above = np.flatnonzero(kept)
    if count is not None and len(above) > count:
        kept[above[np.argsort(-scores[above], kind="stable")[count:]]] = False
    return np.split(kept, np.cumsum([len(group) for group in groups])[:-1])
