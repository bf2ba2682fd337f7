"""Reads files again, and compares them with the checksums that the archive holds."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from catalog.fixity import Stamp
from catalog.locations import Location
from catalog.videos import Video
from indexer.reading import Read, Reading, load_checksum
from indexer.workers import Failure, in_workers

BAD = ("mismatch", "unreadable")


@dataclass(frozen=True)
class File:
    video_id: int
    path: Path
    stamp: Stamp
    sha256: str | None

    @property
    def size(self) -> int:
        return self.stamp.size or 0


@dataclass(frozen=True)
class Finding:
    result: str
    """ok, mismatch, unreadable, offline or unchecked."""
    expected: str | None
    found: str | None = None
    remark: str | None = None


def files_of(chosen: Iterable[tuple[Video, list[Location]]]) -> list[File]:
    return [
        File(video.id, path, stamp, video.fixity.sha256)
        for video, locations in chosen
        for path, stamp, _ in locations
        if video.shots
    ]


def verify_files(files: list[File], workers: int) -> Iterator[tuple[File, float | Finding]]:
    due = {}
    for file in files:
        if finding := _without_reading(file):
            yield file, finding
        else:
            due[file.path] = file
    for path, report in in_workers(list(due), load_checksum, workers):
        yield due[path], report if isinstance(report, float) else _finding(due[path], report)


def _without_reading(file: File) -> Finding | None:
    try:
        stamp = Stamp.of(file.path)
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError):
            return Finding("offline", file.sha256)
        return Finding("unreadable", file.sha256, None, (error.strerror or "").lower())
    if file.sha256:
        return None
    if stamp.size != file.size:
        return Finding("mismatch", None, None, "its size has changed since it was indexed")
    return Finding("unchecked", None, None, "it has no checksum yet; `floodreel index` adds one")


def _finding(file: File, reading: Reading) -> Finding:
    if not isinstance(reading, Read):
        cause = reading.cause if isinstance(reading, Failure) else "it changed while it was read"
        return Finding("unreadable", file.sha256, None, cause)
    if reading.content.sha256 == file.sha256:
        return Finding("ok", file.sha256, file.sha256)
    silent = os.path.exists(file.path) and Stamp.of(file.path).matches(file.stamp)  # noqa: PTH110
    remark = (
        "its bytes have changed, but not its size or time, as when a disk decays"
        if silent
        else "it has been changed since it was indexed"
    )
    return Finding("mismatch", file.sha256, reading.content.sha256, remark)
