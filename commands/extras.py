"""The options of `index` that add speech and on-screen text, and their passes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from catalog.archive import Archive
    from indexer.extras.passes import Pass

LIBRARIES = {"speech": "faster_whisper", "ocr": "rapidocr"}

OPTIONS = (
    click.option("--speech", is_flag=True, help="Also transcribe files that have no captions."),
    click.option(
        "--speech-model",
        metavar="NAME|FOLDER",
        envvar="FLOODREEL_SPEECH_MODEL",
        show_envvar=True,
        help="Whisper tiny, base, small or large-v3-turbo, or a folder.  [default: small]",
    ),
    click.option(
        "--speech-language", metavar="CODE", help="Such as de.  [default: detected as it goes]"
    ),
    click.option(
        "--speech-channel",
        type=click.IntRange(1),
        metavar="N",
        help="Counted from 1 over all sound tracks.  [default: the one with the voice]",
    ),
    click.option("--ocr", is_flag=True, help="Also read lower thirds and other on-screen text."),
    click.option(
        "--flood-stories",
        is_flag=True,
        help="Limit --speech and --ocr to stories with likely floods.",
    ),
)


@dataclass(frozen=True)
class Extras:
    passes: list["Pass"]
    flood_stories: bool

    def run(
        self, archive: "Archive", paths: Sequence[Path], workers: int, scheduler: str | None = None
    ) -> int:
        """Returns how many files failed."""
        return sum(self._run(each, archive, paths, workers, scheduler) for each in self.passes)

    def _run(
        self,
        extra: "Pass",
        archive: "Archive",
        paths: Sequence[Path],
        workers: int,
        scheduler: str | None,
    ) -> int:
        from catalog.transcripts.planning import plan_readings
        from commands.progress import counted, say, with_progress
        from indexer.extras.passes import run_pass
        from indexer.workers import Failure

        with archive.reading() as connection:
            plan = plan_readings(connection, paths, extra.request, self.flood_stories)
        reports = run_pass(extra, plan.tasks, archive, workers, scheduler)
        failed = 0
        for task, result in with_progress(plan.tasks, reports, f"videos: {extra.noun}"):
            if isinstance(result, Failure):
                say(f"its {extra.noun} was not added: {result.cause}", task.path, "red")
                failed += 1
            else:
                language = f" ({result.language})" if result.language else ""
                say(f"{counted(len(result.lines), 'line')} of {extra.noun}{language}", task.path)
        counts = [f"{counted(len(plan.tasks) - failed, 'video')} done"]
        counts += [f"{count} {reason}" for reason, count in plan.skipped.items()]
        say(f"{extra.noun.capitalize()}: {'; '.join(counts)}; {failed} failed.")
        return failed


def extras_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, checks them before any work, and passes them on as `extras`."""

    @wraps(command)
    def checked(
        speech: bool,
        speech_model: str | None,
        speech_language: str | None,
        speech_channel: int | None,
        ocr: bool,
        flood_stories: bool,
        **others: Any,
    ) -> None:
        _require([name for name, asked in (("speech", speech), ("ocr", ocr)) if asked])
        if flood_stories and not (speech or ocr):
            raise click.UsageError("--flood-stories limits --speech or --ocr: add one of them")
        source = click.get_current_context().get_parameter_source("speech_model")
        typed = source == click.core.ParameterSource.COMMANDLINE
        if (typed or speech_language or speech_channel) and not speech:
            raise click.UsageError("the options that begin with --speech- need --speech")
        passes = []
        # A dry run downloads nothing.
        if speech and not others["dry_run"]:
            passes.append(_speech(speech_model, speech_language, speech_channel))
        if ocr:
            passes.append(_screen_text())
        command(extras=Extras(passes, flood_stories), **others)

    for option in reversed(OPTIONS):
        checked = option(checked)
    return checked


def _require(extras: list[str]) -> None:
    if missing := [name for name in extras if find_spec(LIBRARIES[name]) is None]:
        raise click.UsageError(
            f"{' and '.join(f'--{name}' for name in missing)} cannot run without more packages: "
            f'in your clone of Floodreel, run pip install ".[{",".join(missing)}]"'
        )


def _speech(name: str | None, language: str | None, channel: int | None) -> "Pass":
    from detectors.speech.cache import speech_model
    from indexer.extras.passes import speech_pass

    model = speech_model(name)
    # This fetches the model, so that a run never gets as far as its end without one.
    codes = model.languages()
    if language and language not in codes:
        raise click.BadParameter(f"use one of {', '.join(codes)}", param_hint="--speech-language")
    return speech_pass(model, name is not None, language, channel)


def _screen_text() -> "Pass":
    from indexer.extras.passes import screen_text_pass

    return screen_text_pass()
