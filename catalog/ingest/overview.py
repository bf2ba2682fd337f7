"""How far indexing has come, for the ingest page and the API."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, func, select

from catalog.ingest.jobs import WAITING
from catalog.ingest.runs import all_runs, is_alive
from catalog.ingest.tables import jobs

RUNS_SHOWN = 8


@dataclass(frozen=True)
class RunReport:
    id: int
    host: str
    state: str
    """running, watching, finished or interrupted."""
    started: datetime
    files: int
    bytes: int
    footage_seconds: float
    busy_seconds: float

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "watching")


@dataclass(frozen=True)
class FileInWork:
    path: Path
    size: int
    progress: float
    host: str


@dataclass(frozen=True)
class FailedFile:
    path: Path
    error: str
    attempts: int
    resting_until: datetime | None
    """Until then only `--retry` or the page's button has it tried."""


@dataclass(frozen=True)
class Overview:
    runs: list[RunReport]
    working: list[FileInWork]
    files_left: int
    """Those in work included."""
    bytes_left: int
    failed: int

    @property
    def active(self) -> list[RunReport]:
        return [run for run in self.runs if run.is_active]

    @property
    def files_done(self) -> int:
        return sum(run.files for run in self.active)

    @property
    def progress(self) -> float | None:
        """The share of bytes that the active runs have done, of those and all that are left."""
        done = sum(run.bytes for run in self.active)
        return done / (done + self.bytes_left) if self.active and done + self.bytes_left else None

    @property
    def bytes_per_second(self) -> float | None:
        return self._rate("bytes")

    @property
    def times_real_time(self) -> float | None:
        return self._rate("footage_seconds")

    @property
    def seconds_left(self) -> float | None:
        rate = self.bytes_per_second
        return self.bytes_left / rate if rate and self.files_left else None

    def _rate(self, total: str) -> float | None:
        rates = (getattr(run, total) / run.busy_seconds for run in self.active if run.busy_seconds)
        return sum(rates) or None


def overview(connection: Connection) -> Overview:
    reports = [_report(connection, run) for run in all_runs(connection)]
    hosts = {run.id: run.host for run in reports if run.is_active}
    claimed = select(jobs).where(jobs.c.run.in_(hosts)).order_by(jobs.c.path)
    working = [
        FileInWork(Path(os.fsdecode(job.path)), job.size, job.progress, hosts[job.run])
        for job in connection.execute(claimed)
    ]
    waiting, size, failed = connection.execute(
        select(
            func.count().filter(WAITING),
            func.sum(jobs.c.size).filter(WAITING),
            func.count().filter(~WAITING),
        )
    ).one()
    left = int(size or 0) - round(sum(file.progress * file.size for file in working))
    shown = [run for place, run in enumerate(reports) if run.is_active or place < RUNS_SHOWN]
    return Overview(shown, working, waiting, max(0, left), failed)


def failed_files(connection: Connection, offset: int, limit: int) -> list[FailedFile]:
    listed = select(jobs).where(~WAITING).order_by(jobs.c.path).offset(offset).limit(limit)
    return [
        FailedFile(
            Path(os.fsdecode(job.path)),
            job.error,
            job.attempts,
            datetime.fromtimestamp(job.retry_at, UTC) if job.resting else None,
        )
        for job in connection.execute(listed)
    ]


def _report(connection: Connection, run: Row[Any]) -> RunReport:
    state = run.state
    if state == "running":
        alive = is_alive(connection, run)
        state = "interrupted" if not alive else "watching" if run.watching else state
    started = datetime.fromtimestamp(run.started, UTC)
    totals = (run.files, run.bytes, run.footage_seconds, run.busy_seconds)
    return RunReport(run.id, run.host, state, started, *totals)
