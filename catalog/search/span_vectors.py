"""Every span vector of one encoder, in memory for exact search."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from catalog import packing
from catalog.clips import Run
from catalog.tables import spans, vectors, videos

ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class SpanVectors:
    stamp: tuple[object, ...]
    spans: list[Run]
    """In order of video and time, each scored by its flood probability."""
    matrix: NDArray[np.float32]

    @classmethod
    def read(cls, connection: Connection, encoder: str) -> Self:
        stamp = current_stamp(connection, encoder)
        of_encoder = vectors.c.video_id.in_(select(videos.c.id).where(videos.c.encoder == encoder))
        count = connection.scalar(select(func.count()).where(of_encoder)) or 0
        found = (
            select(*spans.c["video_id", "span", "start", "end", "flood"], vectors.c.vector)
            .join(vectors)
            .where(of_encoder)
            .order_by(vectors.c.video_id, vectors.c.span)
        )
        runs: list[Run] = []
        matrix = np.zeros((0, 0), np.float32)
        # Filled in place, so that the vectors are never in memory twice.
        for rows in connection.execute(found).partitions(ROWS_AT_ONCE):
            block = packing.unpack_vectors([row.vector for row in rows])
            if not runs:
                matrix = np.empty((count, block.shape[1]), np.float32)
            matrix[len(runs) : len(runs) + len(rows)] = block
            runs += (Run(*row[:-1]) for row in rows)
        return cls(stamp, runs, matrix)


def current_stamp(connection: Connection, encoder: str) -> tuple[object, ...]:
    """Differs after any write, because revisions only rise."""
    totals = connection.execute(select(func.count(), func.sum(videos.c.revision))).one()
    return (encoder, *totals)
