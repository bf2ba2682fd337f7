"""A process that works on one file at a time, watched by the process that started it."""

import ctypes
import math
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

STALL_SECONDS = 300.0
"""A worker that reports no progress for this long is taken to hang."""
LOADING_SECONDS = 3600.0
"""Long enough to download and build the encoder."""
MEMORY_BYTES = 4 * 2**30
REPORT_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Failure:
    cause: str
    passing: bool = False
    """The cause lies outside the file, as when a share drops, so it is to be tried again later."""


STOPPED = Failure("the worker was told to stop", passing=True)


class SetupError(Exception):
    """No work can be done, which is no fault of any video."""


class _Loaded:
    """A worker's first message."""


@dataclass(frozen=True)
class _Breakdown:
    """A failure that may have left the process unfit for the next file."""

    cause: str


Result = TypeVar("Result")
Work = Callable[[Path, Callable[[float], None]], Result]
"""What a worker does with each file, while reporting the share that is done."""
Report: TypeAlias = float | Result | Failure
"""The share of a file that is done, or how the work on it ended."""


class Worker(Generic[Result]):
    """`load` is sent to the process, which calls it once."""

    def __init__(self, load: Callable[[], Callable[..., Result]]) -> None:
        # Each worker has a core to itself, so the libraries' own thread pools would only fight.
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, load, os.getpid()), daemon=True)
        self.process.start()
        theirs.close()
        self._loaded = False

    def begin(self, path: Any) -> None:
        self.path = path
        self._heard = time.monotonic()
        # A worker that has just died is found out by the next report.
        with suppress(ConnectionError):
            self.connection.send(path)

    def report(self, stall_seconds: float) -> Report[Result] | None:
        if not self.connection.poll():
            patience = stall_seconds if self._loaded else LOADING_SECONDS
            if time.monotonic() - self._heard < patience:
                return None
            self.stop()
            return self._blame(f"made no progress for {patience:.0f} s", "decoding")
        self._heard = time.monotonic()
        try:
            report: Report[Result] | SetupError | _Loaded | _Breakdown = self.connection.recv()
        except (EOFError, OSError):
            self.stop()
            if self.process.exitcode == -signal.SIGTERM:
                return STOPPED
            return self._blame(f"crashed (exit code {self.process.exitcode})", "the worker")
        if isinstance(report, SetupError):
            raise report
        if isinstance(report, _Loaded):
            self._loaded = True
            return None
        if isinstance(report, _Breakdown):
            self.stop()
            return Failure(report.cause)
        return report

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()

    def _blame(self, what_happened: str, to_whom: str) -> Failure:
        if not self._loaded:
            raise SetupError(f"a worker {what_happened} before it had opened any video")
        return Failure(f"{to_whom} {what_happened}")


def _serve(connection: Connection, load: Callable[[], Work[Result]], parent: int) -> None:
    # The parent answers an interrupt, and ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _confine()
    if os.getppid() != parent:
        return
    from indexer.probing import ReadError, UnreadableError

    with suppress(EOFError, ConnectionError):
        try:
            work = load()
        except Exception as error:
            connection.send(SetupError(str(error) or type(error).__name__))
            return
        connection.send(_Loaded())
        while True:
            path = connection.recv()
            try:
                connection.send(work(path, _now_and_then(connection.send)))
            except UnreadableError as error:
                connection.send(Failure(error.cause, passing=isinstance(error, ReadError)))
            except MemoryError:
                connection.send(_Breakdown(f"it needs over {MEMORY_BYTES >> 30} GiB of memory"))
            except Exception as error:
                connection.send(_Breakdown(f"the worker failed ({type(error).__name__}: {error})"))


def _confine() -> None:
    """Has the kernel cap the memory, and end this process with its parent even if it hangs."""
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        allowed, most = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= allowed < MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, most))


def _now_and_then(send: Callable[[float], None]) -> Callable[[float], None]:
    """Too many reports would fill the pipe, and hold the worker up, while the parent stores."""
    last = -math.inf

    def on_progress(share: float) -> None:
        nonlocal last
        if time.monotonic() - last >= REPORT_SECONDS:
            last = time.monotonic()
            send(float(share))

    return on_progress
