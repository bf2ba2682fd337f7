"""Lists the archive's videos."""

import os
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, Row, func, select, true

from catalog.tables import videos
from catalog.timecode import TapeTimecode

FILTERS: dict[str, ColumnElement[bool]] = {
    "all": true(),
    "failed": videos.c.state == "failed",
    "damaged": (videos.c.state == "indexed") & videos.c.error.is_not(None),
    "pending": videos.c.state == "pending",
    "classic": (videos.c.shot_count > 0) & videos.c.encoder.is_(None),
}


@dataclass(frozen=True)
class Video:
    """What depends on an analysis is None, 0 or empty until there is one."""

    id: int
    path: Path
    stored_state: str
    size: int | None
    mtime_ns: int | None
    error: str | None
    notes: list[str]
    shots: int
    duration: float | None
    classic: bool | None
    clock_breaks: bool
    codec: str | None
    width: int | None
    height: int | None
    rate: Fraction | None
    first_timecode: str | None
    timecode_breaks: list[list[Any]]
    """Where the timecode jumps: seconds, and the label of the frame there."""
    reel: str | None
    sound_channels: int | None

    @classmethod
    def of_row(cls, row: Row[Any]) -> Self:
        analysed = row.detectors is not None
        return cls(
            id=row.id,
            path=Path(os.fsdecode(row.path)),
            stored_state=row.state,
            size=row.size,
            mtime_ns=row.mtime_ns,
            error=row.error,
            notes=[*row.notes, *row.sidecar_notes],
            shots=row.shot_count,
            duration=row.duration,
            classic=row.encoder is None if analysed else None,
            clock_breaks=row.clock_breaks,
            codec=row.codec,
            width=row.width,
            height=row.height,
            rate=Fraction(row.rate_numerator, row.rate_denominator) if analysed else None,
            first_timecode=row.timecode,
            timecode_breaks=row.timecode_breaks,
            reel=row.reel,
            sound_channels=row.sound_channels,
        )

    @cached_property
    def state(self) -> str:
        """Looks for the file, so a share that comes back needs no new index run."""
        return self.stored_state if os.path.exists(self.path) else "offline"  # noqa: PTH110

    @cached_property
    def timecode(self) -> TapeTimecode:
        assert self.rate is not None
        return TapeTimecode.of_source(self.rate, self.first_timecode, self.timecode_breaks)


@dataclass(frozen=True)
class Holdings:
    searchable: int
    shots: int
    seconds: float
    counts: dict[str, int]
    """The number of videos that pass each of FILTERS."""


def find_video(connection: Connection, video_id: int) -> Video | None:
    row = connection.execute(select(videos).where(videos.c.id == video_id)).first()
    return Video.of_row(row) if row else None


def video_at(connection: Connection, path: Path) -> Video:
    return Video.of_row(connection.execute(select(videos).filter_by(path=os.fsencode(path))).one())


def list_videos(
    connection: Connection, only: str = "all", offset: int = 0, limit: int | None = None
) -> list[Video]:
    listed = select(videos).where(FILTERS[only]).order_by(videos.c.path).offset(offset).limit(limit)
    return [Video.of_row(row) for row in connection.execute(listed)]


def holdings(connection: Connection) -> Holdings:
    searchable, shots, seconds, *counts = connection.execute(
        select(
            func.count().filter(videos.c.shot_count > 0),
            func.sum(videos.c.shot_count),
            func.sum(videos.c.duration),
            *(func.count().filter(condition) for condition in FILTERS.values()),
        )
    ).one()
    return Holdings(searchable, shots or 0, seconds or 0.0, dict(zip(FILTERS, counts, strict=True)))
