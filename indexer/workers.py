"""Works on files in worker processes, so that a file that crashes or hangs costs only itself."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Generic, TypeVar

from catalog.records import Analysis
from indexer.settings import Settings
from indexer.worker_process import MEMORY_BYTES as MEMORY_BYTES
from indexer.worker_process import STALL_SECONDS as STALL_SECONDS
from indexer.worker_process import Failure as Failure
from indexer.worker_process import Report as Report
from indexer.worker_process import Result as Result
from indexer.worker_process import SetupError as SetupError
from indexer.worker_process import Work as Work
from indexer.worker_process import Worker

Item = TypeVar("Item")
"""A path, or anything else that names a piece of work and can be pickled."""


class Queue(Generic[Item]):
    """Takes paths from an iterable as they are needed. None in it means that none is ready yet."""

    def __init__(self, paths: Iterable[Item | None]) -> None:
        self._paths = iter(paths)
        self.is_open = True

    def take(self) -> Item | None:
        try:
            return next(self._paths) if self.is_open else None
        except StopIteration:
            self.is_open = False
            return None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def analyse_in_workers(
    paths: Iterable[Path | None],
    settings: Settings,
    count: int,
    stall_seconds: float = STALL_SECONDS,
    scheduler: str | None = None,
    wrap: Callable[[Work[Analysis]], Work[Any]] | None = None,
) -> Iterator[tuple[Path, Report[Any]]]:
    """On `count` processes of this machine, or else on the workers of a Dask scheduler.

    Each worker runs `wrap(analysis)` in place of the analysis.
    """
    if scheduler is None:
        # Every file may use all the cores, so those that fall idle go to the files that remain.
        load = partial(_load_wrapped, partial(load_analysis, settings, count), wrap)
        return in_workers(paths, load, count, stall_seconds)
    if find_spec("distributed") is None:
        raise SetupError(
            'a scheduler needs Dask: run `pip install ".[dask]"` in a clone of Floodreel'
        )
    from indexer.cluster.dispatching import on_cluster
    from indexer.cluster.recipe import Recipe

    load = partial(_load_wrapped, Recipe.of(settings).load, wrap)
    return on_cluster(paths, load, scheduler, stall_seconds)


def _load_wrapped(
    load: Callable[[], Work[Analysis]], wrap: Callable[[Work[Analysis]], Work[Any]] | None
) -> Work[Any]:
    return wrap(load()) if wrap else load()


def load_analysis(settings: Settings, threads: int) -> Work[Analysis]:
    # Imported here, so that the parent does not load the decoder and the detectors.
    from indexer.analysis import analyse
    from indexer.models import Models

    models = Models.load(settings)
    return lambda path, on_progress: analyse(path, models, on_progress, threads)


def in_workers(
    paths: Iterable[Item | None],
    load: Callable[[], Callable[[Item, Callable[[float], None]], Result]],
    count: int,
    stall_seconds: float = STALL_SECONDS,
) -> Iterator[tuple[Item, Report[Result]]]:
    """`load` is sent to each worker, which calls it once. A path is taken when a worker is free."""
    queue = Queue(paths)
    busy: list[Worker[Result]] = []
    idle: list[Worker[Result]] = []

    def hand_out() -> None:
        while len(busy) < count and (path := queue.take()) is not None:
            while idle and not idle[-1].process.is_alive():
                idle.pop().stop()
            busy.append(idle.pop() if idle else Worker(load))
            busy[-1].begin(path)
        while idle and not queue.is_open:
            idle.pop().stop()

    try:
        hand_out()
        while busy or queue.is_open:
            wait([worker.connection for worker in busy], timeout=min(1, stall_seconds))
            reports = [(worker, worker.path, worker.report(stall_seconds)) for worker in busy]
            for worker, _, report in reports:
                if not isinstance(report, float | None):
                    busy.remove(worker)
                    idle.append(worker)
            # First, so that the workers go on while the caller stores their results.
            hand_out()
            yield from ((path, report) for _, path, report in reports if report is not None)
    finally:
        for worker in (*busy, *idle):
            worker.stop()
