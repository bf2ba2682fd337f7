"""Reads an indexed video's caption files again, beside each of its paths."""

import os
from pathlib import Path

from catalog.archive import Archive
from catalog.locations import all_locations, row_at
from catalog.records import Sidecars
from catalog.videos import Video
from indexer.captions.finding import SidecarFinder
from indexer.captions.placing import Picture
from indexer.captions.sidecars import read_sidecars


def recaption(path: Path, archive: Archive, finder: SidecarFinder) -> Sidecars:
    """Does not open the video."""
    with archive.reading() as connection:
        if (row := row_at(connection, path)) is None:
            return Sidecars()
        video, locations = Video.of_row(row), all_locations(connection, row)
    online = [each.path for each in locations if os.path.exists(each.path)]  # noqa: PTH110
    if not (online and video.shots):
        return Sidecars()
    picture = Picture(video.timecode, video.duration or 0.0)
    read = {each: read_sidecars(each.parent, finder.beside(each), picture) for each in online}
    captions = list(dict.fromkeys(c for each in read.values() for c in each.captions))
    notes = list(dict.fromkeys(note for each in read.values() for note in each.notes))
    together = Sidecars(None, captions, notes)
    archive.store_sidecars(path, together, {at: each.signature for at, each in read.items()})
    return together
