"""Runs an extra on workers, and stores each video's result in one transaction."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from catalog.archive import Archive
from catalog.transcripts.records import Found, Request, Task
from catalog.transcripts.storing import store_reading
from catalog.videos import find_video
from detectors.speech.cache import SpeechModel
from indexer.workers import STALL_SECONDS, Failure, Report, Work, in_workers

TASKS_AT_ONCE = 1000
"""Every worker is sent all of a round's tasks."""

Examine = Callable[[Task, Callable[[float], None]], Found]


@dataclass(frozen=True)
class Pass:
    noun: str
    request: Request
    load: Callable[[], Examine]
    """Called in each worker, so that only workers import the extra's libraries."""


def speech_pass(model: SpeechModel, named: bool, language: str | None, channel: int | None) -> Pass:
    """Unless the model is `named`, finished transcripts by another one are left alone."""
    options = {"language": language, "channel": channel}
    stated = {name: value for name, value in options.items() if value is not None}
    insisted = frozenset([*stated, *["model"] * named])
    request = Request("speech", {"model": model.identity, **stated}, insisted)
    return Pass("speech", request, partial(_load_speech, model, language, channel))


def screen_text_pass() -> Pass:
    from detectors.screen_text.reader import identity

    request = Request("screen", {"model": identity()}, frozenset(["model"]))
    return Pass("on-screen text", request, _load_screen_text)


def _load_speech(model: SpeechModel, language: str | None, channel: int | None) -> Examine:
    from detectors.speech.whisper import Whisper
    from indexer.extras.speech import transcribe

    return partial(transcribe, Whisper(model.converted()), language, channel)


def _load_screen_text() -> Examine:
    from detectors.screen_text.reader import Reader
    from indexer.extras.screen_text import read_screen

    return partial(read_screen, Reader())


def run_pass(
    extra: Pass, tasks: list[Task], archive: Archive, workers: int, scheduler: str | None = None
) -> Iterator[tuple[Task, Report[Found]]]:
    """Yields each task's progress, and then its result once that is stored."""
    for first in range(0, len(tasks), TASKS_AT_ONCE):
        by_path = {task.path: task for task in tasks[first : first + TASKS_AT_ONCE]}
        load = partial(_load, extra.load, by_path)
        if scheduler is None:
            reports = in_workers(list(by_path), load, workers)
        else:
            from indexer.cluster.dispatching import on_cluster

            reports = on_cluster(list(by_path), load, scheduler, STALL_SECONDS)
        for path, report in reports:
            if isinstance(report, Found):
                report = _store(archive, extra.request, by_path[path], report)
            yield by_path[path], report


def _load(load: Callable[[], Examine], tasks: dict[Path, Task]) -> Work[Found]:
    examine = load()
    return lambda path, on_progress: examine(tasks[path], on_progress)


def _store(archive: Archive, request: Request, task: Task, found: Found) -> Found | Failure:
    with archive.writing() as connection:
        video = find_video(connection, task.video_id)
        if video is None or video.content != task.content or video.on_disk() is False:
            return Failure("the file has changed since it was indexed")
        store_reading(connection, request, task, found)
    return found
