"""Makes the whole-file proxies that a batch's videos lack."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from catalog.archive import Archive
from indexer.batch import Job
from indexer.previews import proxy_path, write_proxy
from indexer.probing import UnreadableError
from indexer.workers import Report, Work, in_workers

ABANDONED_SECONDS = 3600
"""An unfinished proxy that has not grown for this long was left by a run that was killed."""


def lacking_proxies(jobs: list[Job], archive: Archive) -> list[Job]:
    """Those that are indexed and have no proxy, largest first."""
    due = []
    for job in jobs:
        stored = archive.stored_file(job.path)
        proxy = proxy_path(archive.folder, job.path, job.size, job.mtime_ns)
        if stored and stored.state == "indexed" and not proxy.exists():
            due.append(job)
    return sorted(due, key=lambda job: -job.size)


def make_proxies(
    jobs: list[Job], archive_folder: Path, workers: int
) -> Iterator[tuple[Job, Report[Path]]]:
    for unfinished in archive_folder.glob("proxies/*.part"):
        with suppress(OSError):
            if time.time() - unfinished.stat().st_mtime > ABANDONED_SECONDS:
                unfinished.unlink()
    by_path = {job.path: job for job in jobs}
    for path, report in in_workers(list(by_path), partial(_load, archive_folder), workers):
        yield by_path[path], report


def _load(archive_folder: Path) -> Work[Path]:
    return partial(_make_proxy, archive_folder)


def _make_proxy(archive_folder: Path, path: Path, on_progress: Callable[[float], None]) -> Path:
    try:
        status = path.stat()
        target = proxy_path(archive_folder, path, status.st_size, status.st_mtime_ns)
        write_proxy(path, target, on_progress)
    except OSError as error:
        raise UnreadableError(
            path, f"{error.filename}: {(error.strerror or '').lower()}"
        ) from error
    for other in target.parent.glob(f"{target.name.partition('-')[0]}-*"):
        if other != target:
            other.unlink(missing_ok=True)
    return target
