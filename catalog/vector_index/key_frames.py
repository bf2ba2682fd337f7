"""Spans and their vectors, as SQL has them."""

from collections.abc import Iterable, Iterator, Sequence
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
from catalog.clips import POSSIBLE, Run
from catalog.tables import spans, vectors, videos
from catalog.value_lists import as_pairs, paired
from catalog.vector_index.asking import Floats, Found, Measure, Place, Scope, Scores

VIDEOS_AT_ONCE = 8
PLACES_AT_ONCE = 1000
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
    def _of_rows(cls, rows: Sequence[Sequence[Any]]) -> Self:
        *columns, packed = zip(*rows, strict=True)
        runs = np.empty(len(rows), RUN)
        for name, column in zip(RUN.names or (), columns, strict=True):
            runs[name] = column
        return cls(runs, packing.unpack_vectors(packed))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.hstack([p.runs for p in parts]), np.vstack([p.matrix for p in parts]))

    def of_some(self, video_ids: Sequence[int]) -> Self:
        kept = np.isin(self.runs["video_id"], video_ids)
        return type(self)(self.runs[kept], self.matrix[kept])

    @property
    def places(self) -> list[Place]:
        return list(self.runs[["video_id", "span"]].tolist())


def hits_among(
    sources: Iterable[KeyFrames], measure: Measure, scope: Scope, beside: Measure | None = None
) -> Found:
    all_runs = [np.empty(0, RUN)]
    all_scores: list[Scores] = [np.empty(0)]
    all_seconds = all_scores.copy()
    for frames in sources:
        scores = measure.of_vectors(frames.matrix)
        chosen = scores >= measure.least
        if scope.floods_only:
            chosen &= frames.runs["flood"] >= POSSIBLE
        if scope.videos is not None:
            chosen &= np.isin(frames.runs["video_id"], np.asarray(scope.videos))
        all_runs.append(frames.runs[chosen])
        all_scores.append(scores[chosen])
        if beside:
            all_seconds.append(beside.of_vectors(frames.matrix)[chosen])
    runs, scores = np.hstack(all_runs), np.hstack(all_scores)
    ranks = np.minimum(scores, runs["flood"]) if scope.floods_only else scores
    best = np.lexsort((runs["span"], runs["video_id"], -ranks))[: scope.wanted]
    columns = [runs[name][best].tolist() for name in RUN.names or ()]
    scored = zip(map(Run, *columns), scores[best].tolist(), strict=True)
    found = Found(zip(zip(*columns[:2], strict=True), scored, strict=True))
    found.more = len(best) < len(runs)
    if beside:
        seconds = zip(found.items(), np.hstack(all_seconds)[best].tolist(), strict=True)
        found.beside = {
            p: (run, score) for (p, (run, _)), score in seconds if score >= beside.least
        }
    return found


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
