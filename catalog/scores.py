"""Changes a stored video's flood scores, and the shots and clips that follow from them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, func, select

from catalog import packing, rows
from catalog.description.tables import add_rows
from catalog.records import Evidence
from catalog.tables import clips, shots, spans, vectors

Probabilities = NDArray[np.floating[Any]]
Scorer = Callable[[NDArray[np.float32], list[Evidence]], tuple[Probabilities, Probabilities]]


def rescore_video(connection: Connection, video_id: int, score: Scorer) -> None:
    its_spans = spans.c.video_id == video_id
    found = connection.execute(
        select(spans, vectors.c.vector).join(vectors).where(its_spans).order_by(spans.c.span)
    ).all()
    if not found:
        return
    floods, pictures = score(
        packing.unpack_vectors([row.vector for row in found]),
        [Evidence(row.patch_score, row.water_share, row.picture) for row in found],
    )
    connection.execute(
        spans.update().where(its_spans, spans.c.span == bindparam("number")),
        [
            {"number": row.span, "flood": float(flood), "picture": float(picture)}
            for row, flood, picture in zip(found, floods, pictures, strict=True)
        ],
    )
    best = select(func.max(spans.c.flood)).where(its_spans, spans.c.shot == shots.c.shot)
    connection.execute(
        shots.update().where(shots.c.video_id == video_id).values(flood=best.scalar_subquery())
    )
    connection.execute(clips.delete().where(clips.c.video_id == video_id))
    rescored = connection.execute(select(spans).where(its_spans).order_by(spans.c.span))
    # Only a video with vectors is rescored, so it is never classic.
    add_rows(connection, clips, rows.clip_rows(map(dict, rescored.mappings()), classic=False))
