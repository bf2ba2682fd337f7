"""Keeps a run's row alive and its progress current, whatever the run itself is waiting for."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from catalog.archive import Archive, ArchiveError
from catalog.ingest import jobs, runs

BEAT_SECONDS = 2
IDLE_BEAT_SECONDS = 20


class Run:
    def __init__(self, archive: Archive, run_id: int) -> None:
        self.id = run_id
        self.shares: dict[Path, tuple[float, int]] = {}
        """Of each file that is being read: the share that is done, and its size."""
        self._archive = archive
        self.files = self.size = 0
        self.footage_seconds = self.busy_seconds = 0.0
        self._busy_since: float | None = None

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Throughput leaves out the time for which a watch has nothing to do."""
        self._busy_since = began = time.monotonic()
        try:
            yield
        finally:
            self._busy_since = None
            self.busy_seconds += time.monotonic() - began

    def count(self, files: int = 0, size: int = 0, footage_seconds: float = 0) -> None:
        self.files += files
        self.size += size
        self.footage_seconds += footage_seconds

    def note(self, state: str) -> None:
        shares, since = dict(self.shares), self._busy_since
        totals = {
            "files": self.files,
            "bytes": self.size + round(sum(done * size for done, size in shares.values())),
            "footage_seconds": self.footage_seconds,
            "busy_seconds": self.busy_seconds + (time.monotonic() - since if since else 0),
        }
        # The run finds out for itself if the disk is full or the database gone.
        with suppress(ArchiveError), self._archive.writing() as connection:
            jobs.change_jobs(connection, {path: {"progress": s[0]} for path, s in shares.items()})
            runs.note_run(connection, self.id, state, **totals)

    def beat(self, stop: threading.Event) -> None:
        last = time.monotonic()
        while not stop.wait(BEAT_SECONDS):
            if self._busy_since or time.monotonic() - last > IDLE_BEAT_SECONDS:
                self.note("running")
                last = time.monotonic()


@contextmanager
def running(archive: Archive, watching: bool = False) -> Iterator[Run]:
    lock = archive.folder / "runs" / f"{uuid.uuid4().hex}.lock"
    lock.parent.mkdir(exist_ok=True)
    try:
        with FileLock(lock):
            with archive.writing() as connection:
                runs.bury_dead_runs(connection)
                run = Run(archive, runs.begin_run(connection, lock, watching))
            stop, state = threading.Event(), "interrupted"
            heart = threading.Thread(target=run.beat, args=(stop,), daemon=True)
            heart.start()
            try:
                yield run
                state = "finished"
            finally:
                stop.set()
                heart.join()
                run.note(state)
    finally:
        lock.unlink(missing_ok=True)
