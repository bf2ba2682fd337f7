"""Which index runs are alive. A dead run's files go back into the queue."""

import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Row, select

from catalog.ingest import jobs
from catalog.ingest.tables import NOW, runs
from catalog.names import as_text

LEASE_SECONDS = 120
"""A run that is silent for this long is dead. A wait for another writer takes at most half."""
KEPT = 20


def this_host() -> str:
    return as_text(socket.gethostname())


def begin_run(connection: Connection, lock: Path, watching: bool) -> int:
    """The caller has locked the file, and keeps it so."""
    recent = select(runs.c.id).order_by(runs.c.id.desc()).limit(KEPT)
    connection.execute(runs.delete().where(runs.c.state != "running", runs.c.id.not_in(recent)))
    added = runs.insert().values(
        host=this_host(),
        lock=os.fsencode(lock),
        state="running",
        watching=watching,
        started=NOW,
        heard=NOW,
        **dict.fromkeys(("files", "bytes", "footage_seconds", "busy_seconds"), 0),
    )
    return int(connection.execute(added.returning(runs.c.id)).scalar_one())


def note_run(connection: Connection, run: int, state: str, **totals: float) -> None:
    connection.execute(runs.update().filter_by(id=run).values(state=state, heard=NOW, **totals))
    if state != "running":
        jobs.release(connection, run)


def all_runs(connection: Connection) -> list[Row[Any]]:
    """The latest first, each with the seconds for which it has been `silent`."""
    silent = (NOW - runs.c.heard).label("silent")
    return list(connection.execute(select(runs, silent).order_by(runs.c.id.desc())))


def is_alive(connection: Connection, run: Row[Any]) -> bool:
    """On this machine the run's lock tells at once. Elsewhere only its silence does."""
    if run.state != "running" or run.silent > LEASE_SECONDS:
        return False
    if run.host != this_host() and connection.dialect.name != "sqlite":
        return True
    lock = Path(os.fsdecode(run.lock))
    try:
        if lock.exists():
            with FileLock(lock, blocking=False):
                pass
    except (Timeout, OSError):
        return True
    return False


def bury_dead_runs(connection: Connection) -> None:
    known = all_runs(connection)
    alive = [run.id for run in known if is_alive(connection, run)]
    for run in known:
        if run.state == "running" and run.id not in alive:
            connection.execute(runs.update().filter_by(id=run.id).values(state="interrupted"))
            with suppress(OSError):
                Path(os.fsdecode(run.lock)).unlink()
    jobs.release_all_but(connection, alive)
