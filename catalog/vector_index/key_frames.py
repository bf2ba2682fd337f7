"""Spans and their vectors, as SQL has them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    Connection,
    Row,
    Select,
    bindparam,
    select,
    true,
)

from catalog import packing
from catalog.clips import POSSIBLE, Run
from catalog.tables import spans, vectors, videos
from catalog.value_lists import as_pairs, paired
from catalog.vector_index.asking import Floats, Hits, Measure, Place, Scope

VIDEOS_AT_ONCE = 8
PLACES_AT_ONCE = 10_000
RUN = np.dtype(
    [("video_id", "i8"), ("span", "i8"), ("start", "f8"), ("end", "f8"), ("flood", "f8")]
)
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
    def at(cls, connection: Connection, encoder: str, places: Sequence[Place]) -> Iterator[Self]:
        """Those of the places that exist and have a vector of that encoder."""
        for first in range(0, len(places), PLACES_AT_ONCE):
            asked = {"places": as_pairs(places[first : first + PLACES_AT_ONCE]), "encoder": encoder}
            if rows := connection.execute(_at(connection.dialect.name), asked).all():
                yield cls._of_rows(rows)

    @classmethod
    def _of_rows(cls, rows: Sequence[Row[Any]]) -> Self:
        runs = np.array([row[:-1] for row in rows], RUN)
        return cls(runs, packing.unpack_vectors([row[-1] for row in rows]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.hstack([p.runs for p in parts]), np.vstack([p.matrix for p in parts]))

    def of_some(self, video_ids: Sequence[int]) -> Self:
        kept = np.isin(self.runs["video_id"], video_ids)
        return type(self)(self.runs[kept], self.matrix[kept])

    @property
    def places(self) -> list[Place]:
        return list(self.runs[["video_id", "span"]].tolist())

    def hits(self, measure: Measure, scope: Scope) -> Hits:
        scores = measure.of_vectors(self.matrix)
        chosen = scores >= measure.least
        if scope.floods_only:
            chosen &= self.runs["flood"] >= POSSIBLE
        if scope.videos is not None:
            chosen &= np.isin(self.runs["video_id"], np.asarray(scope.videos))
        scored = zip(self.runs[chosen].tolist(), scores[chosen].tolist(), strict=True)
        return {run[:2]: (Run._make(run), score) for run, score in scored}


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
