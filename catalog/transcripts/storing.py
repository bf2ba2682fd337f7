"""Writes what was heard and read in a video."""

from typing import Any

from sqlalchemy import Connection, Row, select

from catalog.description import set_captions
from catalog.description.tables import words
from catalog.records import Caption
from catalog.transcripts.ranges import joined, within
from catalog.transcripts.records import Found, Request, Task
from catalog.transcripts.tables import readings

FIELDS = ("speech", "screen")


def reading_of(connection: Connection, video_id: int, field: str) -> Row[Any] | None:
    return connection.execute(select(readings).filter_by(video_id=video_id, field=field)).first()


def store_reading(connection: Connection, request: Request, task: Task, found: Found) -> None:
    """Adds to what the same method made of the video's other parts, and replaces anything else."""
    key = {"video_id": task.video_id, "field": request.field}
    lines, covered, language = list(found.lines), list(task.ranges), found.language
    stored = reading_of(connection, task.video_id, request.field)
    if stored and stored.method == request.method:
        before = connection.execute(select(*words.c["start", "end", "text"]).filter_by(**key))
        kept = [Caption(*row) for row in before if not within(sum(row[:2]) / 2, task.ranges)]
        language = language if len(lines) > len(kept) else stored.language or language
        lines += kept
        covered += stored.covered
    set_captions(connection, task.video_id, lines, request.field)
    connection.execute(readings.delete().filter_by(**key))
    values = {"method": request.method, "covered": joined(covered), "language": language}
    connection.execute(readings.insert().values(**key, **values))


def forget_transcripts(connection: Connection, video_id: int) -> None:
    """Called when the video's content has changed, and not when it is only analysed again."""
    if connection.execute(readings.delete().where(readings.c.video_id == video_id)).rowcount:
        for field in FIELDS:
            set_captions(connection, video_id, [], field)
