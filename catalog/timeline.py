"""Reads what is known about a time range of one video."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, Table, select

from catalog import packing
from catalog.clips import Run
from catalog.records import Evidence, WaterMask
from catalog.tables import clips, curves, masks, shots, spans, thumbnails


@dataclass(frozen=True)
class StoredSpan:
    span: int
    shot: int
    start: float
    end: float
    key_time: float
    flood: float
    evidence: Evidence
    mask_evidence: str | None
    """Its shot's."""


@dataclass(frozen=True)
class Timeline:
    """One video from `start` up to `end`. Whatever overlaps that range is read whole."""

    connection: Connection
    video_id: int
    start: float
    end: float

    def _overlaps(self, table: Table) -> ColumnElement[bool]:
        within = (table.c.start < self.end) & (table.c.end > self.start)
        return (table.c.video_id == self.video_id) & within

    def spans(self) -> list[StoredSpan]:
        found = select(spans, shots.c.mask_evidence).join(shots).where(self._overlaps(spans))
        return [
            StoredSpan(
                span=row.span,
                shot=row.shot,
                start=row.start,
                end=row.end,
                key_time=row.key_time,
                flood=row.flood,
                evidence=Evidence(row.patch_score, row.water_share, row.picture),
                mask_evidence=row.mask_evidence,
            )
            for row in self.connection.execute(found.order_by(spans.c.span))
        ]

    def flood_clips(self) -> list[Run]:
        found = select(clips).where(self._overlaps(clips)).order_by(clips.c.span)
        return [Run(*row) for row in self.connection.execute(found)]

    def masks(self) -> list[WaterMask]:
        found = select(masks.c.start, masks.c.end, masks.c.png).where(self._overlaps(masks))
        return [WaterMask(*row) for row in self.connection.execute(found.order_by(masks.c.start))]

    def frames(self) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
        """The time and patch score of each frame on screen; the first may begin before `start`."""
        found = select(curves).join(shots).where(self._overlaps(shots)).order_by(curves.c.shot)
        rows = self.connection.execute(found).all()
        if not rows:
            return np.zeros(0), np.zeros(0, np.uint8)
        times = np.concatenate([packing.unpack_times(row.times) for row in rows])
        scores = np.concatenate([packing.unpack_scores(row.scores) for row in rows])
        rounding = 1 / packing.MICROSECONDS
        after_first, end = np.searchsorted(times, [self.start + rounding, self.end - rounding])
        shown = slice(max(0, after_first - 1), max(after_first, end))
        return times[shown], scores[shown]


def thumbnail(connection: Connection, video_id: int, span: int) -> bytes | None:
    wanted = (thumbnails.c.video_id == video_id) & (thumbnails.c.span == span)
    jpeg: bytes | None = connection.scalar(select(thumbnails.c.jpeg).where(wanted))
    return jpeg
