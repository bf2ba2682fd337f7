"""Works on files in worker processes, so that a file that crashes or hangs costs only itself."""

import multiprocessing
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

from catalog.records import Analysis
from indexer.settings import Settings

STALL_SECONDS = 300.0
"""A worker that reports no progress for this long is taken to hang."""


@dataclass(frozen=True)
class Failure:
    cause: str


class SetupError(Exception):
    """The detectors cannot be loaded, which is no fault of any video."""


Result = TypeVar("Result")
Work = Callable[[Path, Callable[[float], None]], Result]
"""What a worker does with each file, while reporting the share that is done."""
Report: TypeAlias = float | Result | Failure
"""The share of a file that is done, or how the work on it ended."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def analyse_in_workers(
    paths: Sequence[Path], settings: Settings, count: int, stall_seconds: float = STALL_SECONDS
) -> Iterator[tuple[Path, Report[Analysis]]]:
    return in_workers(paths, partial(_load_analysis, settings), count, stall_seconds)


def _load_analysis(settings: Settings) -> Work[Analysis]:
    # Imported here, so that the parent does not load the decoder and the detectors.
    from indexer.analysis import analyse
    from indexer.models import Models

    models = Models.load(settings)
    return lambda path, on_progress: analyse(path, models, on_progress)


def in_workers(
    paths: Sequence[Path],
    load: Callable[[], Work[Result]],
    count: int,
    stall_seconds: float = STALL_SECONDS,
) -> Iterator[tuple[Path, Report[Result]]]:
    """`load` is sent to each worker, which calls it once."""
    waiting = deque(paths)
    busy = [_Worker(load, waiting.popleft()) for _ in range(min(count, len(waiting)))]
    try:
        while busy:
            wait([worker.connection for worker in busy], timeout=min(1, stall_seconds))
            for worker in list(busy):
                path, report = worker.path, worker.report(stall_seconds)
                if not isinstance(report, float | None):
                    if waiting and worker.process.is_alive():
                        worker.begin(waiting.popleft())
                    else:
                        worker.stop()
                        busy.remove(worker)
                        if waiting:
                            busy.append(_Worker(load, waiting.popleft()))
                if report is not None:
                    yield path, report
    finally:
        for worker in busy:
            worker.stop()


class _Worker(Generic[Result]):
    def __init__(self, load: Callable[[], Work[Result]], path: Path) -> None:
        # Each worker has a core to itself, so the libraries' own thread pools would only fight.
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, load), daemon=True)
        self.process.start()
        theirs.close()
        self.begin(path)

    def begin(self, path: Path) -> None:
        self.path = path
        self._heard = time.monotonic()
        # A worker that has just died is found out by the next report.
        with suppress(ConnectionError):
            self.connection.send(path)

    def report(self, stall_seconds: float) -> Report[Result] | None:
        if not self.connection.poll():
            if time.monotonic() - self._heard < stall_seconds:
                return None
            self.stop()
            return Failure(f"decoding made no progress for {stall_seconds:.0f} s")
        self._heard = time.monotonic()
        try:
            report: Report[Result] | SetupError = self.connection.recv()
        except (EOFError, OSError):
            self.stop()
            return Failure(f"the worker crashed (exit code {self.process.exitcode})")
        if isinstance(report, SetupError):
            raise report
        return report

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def _serve(connection: Connection, load: Callable[[], Work[Result]]) -> None:
    # The parent answers an interrupt, and ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from indexer.probing import UnreadableError

    with suppress(EOFError, ConnectionError):
        try:
            work = load()
        except Exception as error:
            connection.send(SetupError(str(error)))
            return
        while True:
            path = connection.recv()
            try:
                connection.send(work(path, connection.send))
            except UnreadableError as error:
                connection.send(Failure(error.cause))
            except Exception as error:
                connection.send(Failure(f"the worker failed ({type(error).__name__}: {error})"))
