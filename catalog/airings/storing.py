"""Writes a video's airings."""

from sqlalchemy import Connection

from catalog.airings.tables import airings


def forget_airings(connection: Connection, video_id: int) -> None:
    """Called before the video's results are deleted or replaced."""
    connection.execute(airings.delete().where(airings.c.video_id == video_id))
