"""Narrows the segments' rows down to the few that are worth reading from SQL."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from catalog.vector_index.asking import Floats, Measure, Place, Scope, Scores
from catalog.vector_index.coverage import Share
from catalog.vector_index.segment import Rows, Segment, Selection

SCANNED_WHOLE = 65_536
"""Up to this many rows in scope, none is skipped."""
VISITED = 300
"""Of a larger scope, the lists with about this many times the square root of its rows are read."""
SHORTLIST_FACTOR, SHORTLIST_EXTRA = 4, 1000
TIES = 200
"""Black frames and station logos tie by the thousand. Only so many more than twice the wanted
number are read."""


def candidates(shares: Sequence[Share], measure: Measure, scope: Scope) -> list[Place]:
    selected = list(_selected(shares, scope))
    size = sum(selection.size for _, selection in selected)
    looked_at: Iterable[tuple[Segment, Rows]]
    if scope.wanted is None or size <= SCANNED_WHOLE:
        looked_at = ((segment, selection.rows()) for segment, selection in selected)
    else:
        share = min(1, VISITED / math.sqrt(size))
        length = SHORTLIST_FACTOR * scope.wanted + SHORTLIST_EXTRA
        looked_at = _shortlisted(selected, measure.direction, share, length)
    possible, lows, highs = [], [], []
    for segment, rows in looked_at:
        products, errors = segment.products(measure.direction, rows)
        low, high = measure.of_products(products - errors), measure.of_products(products + errors)
        may_hit = high >= measure.least
        ceiling = segment.floods(rows[may_hit]) if scope.floods_only else np.inf
        possible.append((segment, rows[may_hit]))
        lows.append(np.minimum(low[may_hit], ceiling)[low[may_hit] >= measure.least])
        highs.append(np.minimum(high[may_hit], ceiling))
    # Those that are surely hits set the bar, as the others may yet drop out.
    if scope.wanted is not None and sum(map(len, lows)) >= scope.wanted:
        sure = np.hstack(lows)
        bar = np.partition(sure, -scope.wanted)[-scope.wanted]
        chosen = _highest(highs, 2 * scope.wanted + TIES, bar)
        possible = [(s, rows[kept]) for (s, rows), kept in zip(possible, chosen, strict=True)]
    return [place for segment, rows in possible for place in segment.places(rows)]


def _selected(shares: Sequence[Share], scope: Scope) -> Iterator[tuple[Segment, Selection]]:
    for segment, videos in shares:
        if scope.videos is not None:
            videos = videos & np.isin(segment.video_ids, np.asarray(scope.videos))
        if videos.any() and (selection := segment.select(videos, scope.floods_only)).size:
            yield segment, selection


def _shortlisted(
    selected: Sequence[tuple[Segment, Selection]], direction: Floats, share: float, length: int
) -> Iterator[tuple[Segment, Rows]]:
    found = [segment.shortlist(direction, among, share, length) for segment, among in selected]
    chosen = _highest([products for _, products in found], length)
    for (segment, _), (rows, _), kept in zip(selected, found, chosen, strict=True):
        yield segment, np.sort(rows[kept])


def _highest(
    groups: Sequence[Scores], count: int, floor: float = -math.inf
) -> list[NDArray[np.bool_]]:
    """For each group, which of its scores reach the floor and are among the highest of all."""
    scores = np.hstack(groups)
    kept = scores >= floor
    above = np.flatnonzero(kept)
    kept[above[np.argsort(-scores[above], kind="stable")[count:]]] = False
    return np.split(kept, np.cumsum([len(group) for group in groups])[:-1])
