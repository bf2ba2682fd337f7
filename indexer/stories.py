"""Brings stories up to date from what the archive holds, without decoding."""

from pathlib import Path

from catalog.archive import Archive
from catalog.locations import row_at
from catalog.stories.redoing import basis_if_due, due_videos, store_stories

# Raise it with any change of code or prompts that changes stories or gains.
METHOD = "1"


def update_stories(archive: Archive, path: Path | None = None) -> int:
    """For every video that is due, or only the one at `path`. Returns how many were redone."""
    with archive.reading() as connection:
        if path is None:
            video_ids = connection.scalars(due_videos(METHOD)).all()
        else:
            video_ids = [video.id] if (video := row_at(connection, path)) else []
    return sum(_update(archive, video_id) for video_id in video_ids)


def _update(archive: Archive, video_id: int) -> bool:
    """The work is done outside the write, so that a long video holds up no other writer."""
    # These bring OpenCV, which a run with nothing due need not wait for.
    from indexer.story_material import read_material, stories_and_gains

    while True:
        with archive.reading() as connection:
            basis = basis_if_due(connection, video_id, METHOD)
            if basis is None:
                return False
            material = read_material(connection, basis)
        found, raised = stories_and_gains(material, basis)
        with archive.writing() as connection:
            if store_stories(connection, basis, METHOD, found, raised):
                return True
