"""Reads files again, and compares them with the checksums that the archive holds."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from sqlalchemy import Row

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
    earlier: Row[Any] | None
    """What it held before a change that was indexed."""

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


def files_of(
    chosen: Iterable[tuple[Video, list[Location]]], versions: Mapping[int, Row[Any]]
) -> list[File]:
    files = []
    for video, locations in chosen:
        earlier = versions.get(video.id)
        doubted = earlier.sha256 if earlier and earlier.expected else None
        if video.shots or doubted:
            sha256 = doubted or video.fixity.sha256
            files += [File(video.id, path, stamp, sha256, earlier) for path, stamp, _ in locations]
    return files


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
    earlier, found = file.earlier, reading.content.sha256
    day = earlier and date.fromtimestamp(earlier.ended)
    if earlier and earlier.expected and found != file.sha256:
        remark = f"a change that looks like damage was indexed on {day}; restore it, or --accept it"
        return Finding("mismatch", file.sha256, found, remark)
    if found == file.sha256:
        changed = earlier and not earlier.expected
        return Finding(
            "ok", found, found, f"it replaced another version on {day}" if changed else None
        )
    silent = os.path.exists(file.path) and Stamp.of(file.path).matches(file.stamp)  # noqa: PTH110
    remark = (
        "its bytes have changed, but not its size or time, as when a disk decays"
        if silent
        else "it has been changed since it was indexed"
    )
    return Finding("mismatch", file.sha256, found, remark)
