"""Hands files to a Dask cluster's workers, one for each thread, and gathers what they report.

Each file is sent to a named worker, so that one without the file or our code can be passed over.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from threading import Event
from typing import Any, Generic
from uuid import uuid4

from distributed import Client, KilledWorker

from indexer.cluster.task import PROGRESS_TOPIC, Task, Unseen, work_on
from indexer.worker_process import STOPPED, Failure, Report, Result, SetupError, Work
from indexer.workers import Queue

CONNECT_SECONDS = 10

log = logging.getLogger(__name__)


class _Client(Client):
    def __del__(self) -> None:
        """Dask's own deadlocks if a client that never connected is collected as another starts."""


def on_cluster(
    paths: Iterable[Path | None],
    load: Callable[[], Work[Result]],
    scheduler: str,
    stall_seconds: float,
) -> Iterator[tuple[Path, Report[Result]]]:
    """As `in_workers`. The scheduler is reached before the first path is taken."""
    try:
        client = _Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        cause = error.__cause__ or error
        raise SetupError(f"cannot reach the scheduler at {scheduler}: {cause}") from error
    with client:
        yield from _Run(client, scheduler, load, stall_seconds).reports(Queue(paths))


@dataclass(eq=False)
class _File:
    path: Path
    unseen_by: dict[str, str] = field(default_factory=dict)
    """Each worker that could not read it, and why."""
    worker: str = ""
    future: Any = None


class _Run(Generic[Result]):
    def __init__(
        self, client: Any, scheduler: str, load: Callable[[], Work[Result]], stall_seconds: float
    ) -> None:
        self._client, self._scheduler = client, scheduler
        self._load, self._stall_seconds = load, stall_seconds
        self._name = uuid4().hex
        self._files: list[_File] = []
        self._unfit: dict[str, str] = {}
        self._warned: set[str] = set()
        self._stirred = Event()
        self._progress: SimpleQueue[dict[str, Any]] = SimpleQueue()
        client.subscribe_topic(PROGRESS_TOPIC, lambda event: self._progress.put(event[1]))

    def reports(self, queue: Queue[Path]) -> Iterator[tuple[Path, Report[Result]]]:
        while self._files or queue.is_open:
            self._stirred.clear()
            reports: list[tuple[Path, Report[Result]]] = [*self._shares()]
            ended = [(file, self._outcome(file)) for file in self._files if file.future]
            reports += self._without(ended)
            threads = self._threads()
            # With no worker at all, one path is still taken: there may be nothing to wait for.
            while len(self._files) < max(1, threads.total()) and (path := queue.take()):
                self._files.append(_File(path))
            reports += self._without(self._hand_out(threads))
            yield from reports
            if not reports and (self._files or queue.is_open):
                self._stirred.wait(1)

    def _without(
        self, outcomes: list[tuple[_File, Result | Failure | None]]
    ) -> list[tuple[Path, Result | Failure]]:
        """Forgets the files that have an outcome, and gives those."""
        ended = {file: outcome for file, outcome in outcomes if outcome is not None}
        self._files = [file for file in self._files if file not in ended]
        return [(file.path, outcome) for file, outcome in ended.items()]

    def _shares(self) -> Iterator[tuple[Path, float]]:
        paths = {file.future.key: file.path for file in self._files if file.future}
        while not self._progress.empty():
            progress = self._progress.get()
            if progress["key"] in paths:
                yield paths[progress["key"]], progress["share"]

    def _threads(self) -> Counter[str]:
        """The threads of each worker that is there and can do the work."""
        try:
            if self._client.status != "running":
                raise ConnectionError
            present: dict[str, int] = self._client.nthreads()
        except (OSError, CancelledError) as error:
            raise SetupError(f"lost the scheduler at {self._scheduler}") from error
        self._unfit = {worker: why for worker, why in self._unfit.items() if worker in present}
        if present and len(self._unfit) == len(present):
            worker, why = next(iter(self._unfit.items()))
            raise SetupError(f"no Dask worker can do the work. On {worker}: {why}")
        return Counter({name: count for name, count in present.items() if name not in self._unfit})

    def _outcome(self, file: _File) -> Result | Failure | None:
        """None if the file is still being worked on, or has to be sent again."""
        if not file.future.done():
            return None
        future, file.future = file.future, None
        try:
            # A worker may die just after it has finished, and take the result with it.
            outcome: Result | Failure | Unseen = future.result(timeout=CONNECT_SECONDS)
        except (KilledWorker, CancelledError, TimeoutError):
            return None
        except Exception as error:
            if self._client.status == "running":
                self._unfit[file.worker] = str(error) or type(error).__name__
                self._warn(f"Not using the Dask worker {file.worker}: {self._unfit[file.worker]}")
            return None
        finally:
            future.release()
        if isinstance(outcome, Unseen):
            file.unseen_by[file.worker] = outcome.cause
            self._warn(f"The Dask worker {file.worker} cannot read some files: {outcome.cause}")
            return None
        return None if isinstance(outcome, Failure) and outcome == STOPPED else outcome

    def _hand_out(self, threads: Counter[str]) -> list[tuple[_File, Result | Failure | None]]:
        """Sends waiting files to free threads. Returns those that no worker can read."""
        for file in self._files:
            if file.future and file.worker not in threads:
                file.future.release()
                file.future = None
        free = threads - Counter(file.worker for file in self._files if file.future)
        if self._files and not threads:
            self._warn(f"Waiting for a worker to join the scheduler at {self._scheduler}")
        given_up: list[tuple[_File, Result | Failure | None]] = []
        for file in (file for file in self._files if not file.future):
            able = [worker for worker in threads if worker not in file.unseen_by]
            if threads and not able:
                worker, why = file.unseen_by.popitem()
                cause = f"no Dask worker can read it. On {worker}: {why}"
                given_up.append((file, Failure(cause, passing=True)))
            elif able and free[worker := max(able, key=free.__getitem__)]:
                try:
                    self._send(file, worker)
                    free[worker] -= 1
                except OSError as error:
                    given_up.append((file, Failure((error.strerror or "").lower(), passing=True)))
        return given_up

    def _send(self, file: _File, worker: str) -> None:
        status = file.path.stat()
        about_the_file = (file.path.absolute(), status.st_size, status.st_mtime)
        task = Task(self._name, self._load, self._stall_seconds, *about_the_file)
        file.worker = worker
        file.future = self._client.submit(work_on, task, pure=False, workers=[worker])
        file.future.add_done_callback(lambda _: self._stirred.set())

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)
