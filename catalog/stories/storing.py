"""Forgets a video's stories, or marks them as due again."""

from sqlalchemy import Connection

from catalog.stories.tables import gains, stories, story_methods


def forget_stories(connection: Connection, video_id: int) -> None:
    """Called before the video's results are deleted or replaced."""
    for table in (stories, gains, story_methods):
        connection.execute(table.delete().where(table.c.video_id == video_id))


def outdate_stories(connection: Connection, video_id: int) -> None:
    """Called when the video's timed words or scores change. Its stories stay until redone."""
    connection.execute(story_methods.delete().where(story_methods.c.video_id == video_id))
