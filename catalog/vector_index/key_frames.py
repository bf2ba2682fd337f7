"""Spans and their vectors, as SQL has them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    Connection,
    Select,
    bindparam,
    select,
    true,
)

from catalog import packing
from catalog.clips import POSSIBLE
from catalog.tables import spans, vectors, videos
from catalog.value_lists import as_pairs, paired
from catalog.vector_index.asking import Floats, Measure, Scope
from catalog.vector_index.hits import HIT, Keys, places_of

VIDEOS_AT_ONCE = 8
PLACES_AT_ONCE = 1000
RUN = np.dtype([("video_id", "i8"), ("span", "i8"), ("flood", "f8")])
_WITH_VECTORS = select(*spans.c[RUN.names or ()], vectors.c.vector).select_from(spans.join(vectors))


@dataclass(frozen=True)
class KeyFrames:
    runs: NDArray[np.void]
    matrix: Floats

    @classmethod
    def of_videos(cls, connection: Connection, video_ids: Sequence[int]) -> Iterator[Self]:
        """A few videos at a time. In order of video and span, if the ids are in order."""
        for first in range(0, len(video_ids), VIDEOS_AT_ONCE):
            some = video_ids[first : first + VIDEOS_AT_ONCE]
            # PostgreSQL does not carry a list across a join, and would read one table whole.
            found = _WITH_VECTORS.where(spans.c.video_id.in_(some), vectors.c.video_id.in_(some))
            if rows := connection.execute(found.order_by(*spans.c["video_id", "span"])).all():
                yield cls._of_rows(rows)

    @classmethod
    def at(cls, connection: Connection, encoder: str, keys: Keys) -> Iterator[Self]:
        """Those of the spans that exist and have a vector of that encoder."""
        for first in range(0, len(keys), PLACES_AT_ONCE):
            places = places_of(keys[first : first + PLACES_AT_ONCE])
            asked = {"places": as_pairs(places), "encoder": encoder}
            if rows := connection.execute(_at(connection.dialect.name), asked).all():
                yield cls._of_rows(rows)

    @classmethod
    def _of_rows(cls, rows: Sequence[Sequence[Any]]) -> Self:
        *columns, packed = zip(*rows, strict=True)
        runs = np.empty(len(rows), RUN)
        for name, column in zip(RUN.names or (), columns, strict=True):
            runs[name] = column
        return cls(runs, packing.unpack_vectors(packed))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.hstack([p.runs for p in parts]), np.vstack([p.matrix for p in parts]))

    def only(self, chosen: NDArray[np.bool_]) -> Self:
        return type(self)(self.runs[chosen], self.matrix[chosen])

    @property
    def keys(self) -> Keys:
        keys: Keys = self.runs["video_id"] << 32 | self.runs["span"]
        return keys

    def hits(self, measure: Measure, scope: Scope, beside: Measure | None) -> NDArray[Any]:
        """Of the type HIT."""
        scores = measure.of_vectors(self.matrix)
        chosen = (scores >= measure.least) & scope.has(self.keys)
        if scope.floods_only:
            chosen &= self.runs["flood"] >= POSSIBLE
        hits = np.zeros(len(scores), HIT)
        hits["key"], hits["flood"], hits["score"] = self.keys, self.runs["flood"], scores
        if beside:
            seconds = beside.of_vectors(self.matrix)
            hits["beside"] = seconds * (seconds >= beside.least)
        return hits.take(np.flatnonzero(chosen))


@cache
def _at(dialect: str) -> Select[*tuple[Any, ...]]:
    """Looks each place up by its key. Given `IN`, either database may read whole tables."""
    found = _WITH_VECTORS.join(videos, videos.c.id == spans.c.video_id)
    # As an expression, it cannot lead the planner to start from all videos of the encoder.
    found = found.where(videos.c.encoder + "" == bindparam("encoder"))
    places, video_id, span = paired("places")
    found = found.where(spans.c.video_id == video_id, spans.c.span == span)
    if dialect == "sqlite":
        return found
    one = found.correlate(places).limit(1).lateral()
    return select(one).select_from(places.join(one, true()))
