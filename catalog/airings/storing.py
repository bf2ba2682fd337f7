"""Writes a video's airings."""

from collections.abc import Sequence

from sqlalchemy import Connection

from catalog.airings.tables import airings, fingerprints
from catalog.records import Shot


def store_fingerprints(connection: Connection, video_id: int, shots: Sequence[Shot]) -> None:
    """They wait there to be matched."""
    rows = [
        {"shot": number, "start": shot.start, "end": shot.end, "fingerprint": shot.fingerprint}
        for number, shot in enumerate(shots)
        if shot.fingerprint
    ]
    if rows:
        connection.execute(fingerprints.insert().values(video_id=video_id), rows)


def forget_airings(connection: Connection, video_id: int) -> None:
    """Called before the video's results are deleted or replaced."""
    connection.execute(airings.delete().where(airings.c.video_id == video_id))
    connection.execute(fingerprints.delete().where(fingerprints.c.video_id == video_id))
