"""Works out what a file needs at the moment when its turn comes, and acts on its checksum."""

import os
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from catalog import identity
from catalog.archive import Archive
from catalog.deleting import delete_cached
from catalog.fixity import Content
from catalog.locations import LISTED_COPIES, Location, all_locations, row_at, video_row
from catalog.tables import videos
from indexer.planning import Job, Need, Wanted

Missing = dict[int, list[Location]]
"""The paths of each video that have no file. Those of a much copied one are looked at once."""


def need_of(connection: Connection, job: Job, wanted: Wanted) -> Need | None:
    """From the archive as it is now, since this run and others have changed it after planning."""
    video, content = row_at(connection, job.path), Content(job.sha256, job.sample)
    if video and identity.holds(connection, video, job.path, job.stamp, Content()):
        if job.redo or not wanted.is_met_by(video):
            return Need.ANALYSIS
        if video.sha256:
            return None
        return Need.RECOGNITION if job.need is Need.RECOGNITION else Need.CHECKSUM
    if job.sha256:
        known = identity.twin_of(connection, content) is not None
    else:
        known = identity.looks_known(connection, job.sample) or bool(_unhashed(connection, job))
    return Need.RECOGNITION if known else Need.ANALYSIS


def recognise(archive: Archive, job: Job, missing: Missing) -> None:
    """Ties a file that has its checksum to the video with that content, if there is one."""
    content = Content(job.sha256, job.sample)
    # The disk is asked before the archive is locked, as a share may be slow to answer.
    with archive.reading() as connection:
        likely = identity.twin_of(connection, content) or _unhashed(connection, job)
        if likely and (likely.id not in missing or len(likely.copies) < LISTED_COPIES):
            known = all_locations(connection, likely)
            missing[likely.id] = [each for each in known if not os.path.lexists(each.path)]
    left = _moved_from(missing[likely.id], job) if likely else None
    merged: list[str] = []
    with archive.writing() as connection:
        video = row_at(connection, job.path)
        if video and identity.holds(
            connection, video, job.path, job.stamp, _comparable(video, content)
        ):
            identity.confirm(connection, video, job.path, job.stamp, content)
            merged = identity.merge_with_twin(connection, video.id)
        elif twin := identity.twin_of(connection, content) or (
            _unhashed(connection, job) if left else None
        ):
            moved = identity.attach(connection, twin, job.path, job.stamp, left)
            identity.confirm(
                connection, video_row(connection, twin.id), job.path, job.stamp, content
            )
            job.remark = f"video {twin.id}, moved" if moved else f"the same as video {twin.id}"
    delete_cached(archive.folder, merged)


def _comparable(video: Row[Any], content: Content) -> Content:
    return content if video.sha256 else Content()


def _moved_from(missing: list[Location], job: Job) -> Path | None:
    """A move keeps the time. A path with another time on a share that is away is a copy's."""
    candidates = [
        each
        for each in missing
        if each.stamp.matches(job.stamp) or os.path.isdir(each.path.parent)  # noqa: PTH112
    ]
    if not candidates:
        return None
    left = max(candidates, key=lambda e: (e.stamp.matches(job.stamp), e.path.name == job.path.name))
    missing.remove(left)
    return left.path


def _unhashed(connection: Connection, job: Job) -> Row[Any] | None:
    """A video from before checksums that has moved here, going by size, time and name.

    Tapes of one length may share a time in whole seconds, so then the name must be the same too.
    """
    size, mtime_ns, _ = job.stamp
    for row in connection.execute(select(videos).filter_by(size=size, sample=None)).all():
        path = Path(os.fsdecode(row.path))
        telling = (mtime_ns or 0) % 10**9 or path.name == job.path.name
        if row.detectors and row.mtime_ns == mtime_ns and telling and not os.path.lexists(path):
            return row
    return None
