"""`floodreel export`, and the export options that `floodreel search` shares with it."""

import functools
import shutil
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any

import click

from catalog.archive import Archive
from catalog.exports import FORMATS
from catalog.exports.events import Event, Export, RefusedError
from catalog.exports.formats import Format
from catalog.exports.options import OptionError, Options
from catalog.exports.preparing import prepare
from catalog.exports.saving import check_target, whole_file
from catalog.exports.selection import Selection
from catalog.names import as_line
from catalog.review.lists import all_lists
from commands.options import archive_option

Command = Callable[..., None]
IN_MEMORY = 2**24


@dataclass(frozen=True)
class Delivery:
    format: Format
    options: Options
    output: Path | None


def export_options(default_format: str) -> Callable[[Command], Command]:
    """Gives a command the options below as one argument, `delivery`."""
    options = [
        click.option(
            "--format",
            "format_name",
            type=click.Choice(list(FORMATS), case_sensitive=False),
            help=f"By default the one that --output's suffix names, or {default_format}.",
        ),
        click.option(
            "--output",
            "-o",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Write this file, in place of standard output.",
        ),
        click.option("--handles", metavar="SECONDS", help="Add this much at each end of a clip."),
        click.option("--sound", metavar="CHANNELS", help="Such as 1,2 or 1-4, or none."),
        click.option(
            "--map",
            "maps",
            nargs=2,
            multiple=True,
            metavar="SERVER SUITE",
            help="A folder on this machine, and the edit suite's path to it. May be repeated.",
        ),
        click.option("--fps", metavar="RATE", help="Only the clips at this frame rate."),
        click.option("--part", metavar="N", help="Which part of an export too long for one file."),
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(format_name: str | None, output: Path | None, **given: Any) -> None:
            texts = {name: given.pop(name) for name in ("handles", "sound", "maps", "fps", "part")}
            chosen = FORMATS[format_name or _format_named_by(output) or default_format]
            if chosen.binary and output is None and sys.stdout.isatty():
                raise click.UsageError(f"a .{chosen.suffix} file is not text; give --output FILE")
            try:
                delivery = Delivery(chosen, Options.read(**texts), output)
            except OptionError as error:
                raise click.UsageError(str(error)) from error
            command(delivery=delivery, **given)

        for option in reversed(options):
            option(run)
        return run

    return decorate


def _format_named_by(output: Path | None) -> str | None:
    name = output.name.lower() if output else ""
    fitting = [key for key, each in FORMATS.items() if name.endswith(f".{each.suffix}")]
    return max(fitting, key=lambda key: len(FORMATS[key].suffix), default=None)


def _cut(export: Export, event: Event, target: Path) -> None:
    # No other format should wait for this import.
    from indexer.cutting import cut_event

    click.echo(f"Cutting {event.name}", err=True)
    cut_event(export, event, target)


def deliver(archive: Archive, selection: Selection, delivery: Delivery) -> None:
    chosen, output = delivery.format, delivery.output
    scratch = output.parent if output else Path(gettempdir())
    # A polite kill unwinds as Ctrl-C does, and so takes the unfinished file with it.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if output:
            check_target(archive, output, chosen)
        with archive.reading() as connection:
            prepared = prepare(connection, selection, chosen, delivery.options, _cut, scratch)
        if output:
            _save(prepared, chosen, output)
        else:
            _print(prepared, chosen)
    except RefusedError as error:
        ways = [f"  --{way.option} {way.value}  {way.label}" for way in error.ways]
        raise click.ClickException("\n".join([f"{error}.", *ways])) from error
    finally:
        signal.signal(signal.SIGTERM, before)
    for warning in prepared.warnings:
        click.echo(warning, err=True)


def _save(prepared: Export, chosen: Format, output: Path) -> None:
    try:
        with whole_file(output) as out:
            out.write(chosen.file_prefix)
            chosen.write(prepared, out)
    except OSError as error:
        raise click.ClickException(f"cannot write {as_line(output)}: {error.strerror}") from error


def _print(prepared: Export, chosen: Format) -> None:
    """Nothing is printed until all of it is ready."""
    with SpooledTemporaryFile(IN_MEMORY) as whole:
        chosen.write(prepared, whole)
        whole.seek(0)
        shutil.copyfileobj(whole, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _list_id(archive: Archive, name: str) -> int:
    with archive.reading() as connection:
        lists = all_lists(connection)
    found = [each for each in lists if each.name == name] or [
        each for each in lists if name.removeprefix("#") == str(each.id)
    ]
    if len(found) == 1:
        return found[0].id
    if not lists:
        raise click.ClickException("the archive has no lists; make one in `floodreel serve`")
    problem = "several lists are" if found else "no list is"
    choices = "".join(f"\n  #{each.id}  {as_line(each.name)}" for each in (found or lists)[:20])
    raise click.ClickException(f'{problem} named "{as_line(name)}". Choose from:{choices}')


@click.command()
@click.argument("name", metavar="LIST")
@export_options("table")
@archive_option
def export(name: str, delivery: Delivery, archive_folder: Path) -> None:
    """Export a list, given its name or number.

    To export a whole search, give the same options to `floodreel search`.
    """
    with Archive.open(archive_folder) as archive:
        list_id = _list_id(archive, name)
        with archive.reading() as connection:
            selection = Selection.of_list(connection, list_id)
        deliver(archive, selection, delivery)
