"""Moves people's work to the video that now holds the pictures that it was done on."""

from sqlalchemy import Connection

from catalog.description import set_note_words
from catalog.review.lists import touch
from catalog.review.tables import list_items, notes, rights, verdicts
from catalog.review.verdicts import restate

Place = tuple[int, str]
"""A video's id, and its `content`."""


def hand_over(connection: Connection, source: Place, target: Place) -> None:
    """Verdicts, notes, rights and list items keep their ids."""
    moved = {}
    for table in (verdicts, notes, rights, list_items):
        its_work = table.update().filter_by(video_id=source[0], content=source[1])
        moving = its_work.values(video_id=target[0], content=target[1])
        moved[table] = connection.execute(moving.returning(table)).all()
    for topic in {row.topic for row in moved[verdicts]}:
        for video_id, _ in (source, target):
            restate(connection, video_id, topic)
    for note in moved[notes]:
        set_note_words(connection, source[0], note.id, note.start, note.end, None)
        set_note_words(connection, target[0], note.id, note.start, note.end, note.text)
    for list_id in {row.list_id for row in moved[list_items]}:
        touch(connection, list_id)
