"""Works out what a file needs at the moment when its turn comes, and acts on its checksum."""

import os
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from catalog import identity
from catalog.archive import Archive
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
        known = bool(identity.twins_of(connection, content))
    else:
        known = identity.looks_known(connection, job.sample) or bool(_unhashed(connection, job))
    return Need.RECOGNITION if known else Need.ANALYSIS


def recognise(archive: Archive, job: Job, missing: Missing) -> None:
    """Ties a file that has its checksum to the video with that content, if there is one."""
    content = Content(job.sha256, job.sample)
    # The disk is asked before the archive is locked, as a share may be slow to answer.
    with archive.reading() as connection:
        alike = _alike(connection, job)
        for each in alike.values():
            if each.id not in missing or len(each.copies) < LISTED_COPIES:
                known = all_locations(connection, each)
                missing[each.id] = [at for at in known if not os.path.lexists(at.path)]
    mover, left = _moved_from({video_id: missing[video_id] for video_id in alike}, job)
    with archive.writing() as connection:
        video = row_at(connection, job.path)
        if video and identity.holds(
            connection, video, job.path, job.stamp, _comparable(video, content)
        ):
            identity.confirm(connection, video, job.path, job.stamp, content)
            return
        alike = _alike(connection, job)
        if twin := alike.get(mover) or next((v for v in alike.values() if v.sha256), None):
            moved = identity.attach(connection, twin, job.path, job.stamp, left)
            identity.confirm(
                connection, video_row(connection, twin.id), job.path, job.stamp, content
            )
            job.remark = f"video {twin.id}, moved" if moved else f"the same as video {twin.id}"


def _alike(connection: Connection, job: Job) -> dict[int, Row[Any]]:
    twins = identity.twins_of(connection, Content(job.sha256, job.sample))
    return {video.id: video for video in (*twins, _unhashed(connection, job)) if video}


def _comparable(video: Row[Any], content: Content) -> Content:
    return content if video.sha256 else Content()


def _moved_from(missing: Missing, job: Job) -> tuple[int, Path | None]:
    """The video and the path that the file has left, or else 0 and None.

    A move keeps the time. A path with another time on a share that is away is a copy's.
    """
    candidates = [
        (each.stamp.matches(job.stamp), each.path.name == job.path.name, video_id, each)
        for video_id, locations in missing.items()
        for each in locations
        if each.stamp.matches(job.stamp) or os.path.isdir(each.path.parent)  # noqa: PTH112
    ]
    if not candidates:
        return 0, None
    *_, video_id, left = max(candidates, key=lambda candidate: candidate[:2])
    missing[video_id].remove(left)
    return video_id, left.path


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
