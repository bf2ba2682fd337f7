"""Makes the whole-file proxies that a batch's videos lack."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from catalog.archive import Archive
from catalog.fixity import Stamp
from indexer.planning import Job, Known
from indexer.previews import proxy_path, write_proxy
from indexer.probing import UnreadableError
from indexer.workers import Report, Work, in_workers

ABANDONED_SECONDS = 3600
"""An unfinished proxy that has not grown for this long was left by a run that was killed."""


def lacking_proxies(jobs: list[Job], archive: Archive) -> dict[Job, Path]:
    """One job of each video that is indexed and has no proxy, largest first, with its target."""
    with archive.reading() as connection:
        known = Known.read(connection).files
    due: dict[Path, Job] = {}
    for job in sorted(jobs, key=lambda job: -job.size):
        row = known.get(os.fsencode(job.path))
        if row and row.state == "indexed" and job.stamp.matches(Stamp(row.size, row.mtime_ns)):
            due.setdefault(proxy_path(archive.folder, row.content), job)
    return {job: target for target, job in due.items() if not target.exists()}


def make_proxies(
    due: dict[Job, Path], archive_folder: Path, workers: int
) -> Iterator[tuple[Job, Report[Path]]]:
    for unfinished in archive_folder.glob("proxies/*.part"):
        with suppress(OSError):
            if time.time() - unfinished.stat().st_mtime > ABANDONED_SECONDS:
                unfinished.unlink()
    by_path = {job.path: job for job in due}
    targets = {job.path: (job.stamp, target) for job, target in due.items()}
    for path, report in in_workers(list(by_path), partial(_load, targets), workers):
        yield by_path[path], report


def _load(targets: dict[Path, tuple[Stamp, Path]]) -> Work[Path]:
    return lambda path, on_progress: _make_proxy(path, *targets[path], on_progress)


def _make_proxy(
    path: Path, stamp: Stamp, target: Path, on_progress: Callable[[float], None]
) -> Path:
    def check() -> None:
        if not Stamp.of(path).matches(stamp):
            raise UnreadableError(path, "the file has changed since it was indexed")

    try:
        write_proxy(path, target, on_progress, check)
    except UnreadableError:
        raise
    except OSError as error:
        raise UnreadableError(
            path, f"{error.filename}: {(error.strerror or '').lower()}"
        ) from error
    for other in target.parent.glob(f"{target.name.partition('-')[0]}-*"):
        if other != target:
            other.unlink(missing_ok=True)
    return target
