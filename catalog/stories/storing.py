"""Writes a video's stories."""

from sqlalchemy import Connection

from catalog.stories.tables import stories


def forget_stories(connection: Connection, video_id: int) -> None:
    """Called before the video's results are deleted or replaced."""
    connection.execute(stories.delete().where(stories.c.video_id == video_id))
