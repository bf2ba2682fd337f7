"""`floodreel search`"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from catalog.names import as_line
from commands.export import export_options
from commands.late_options import LateOptions
from commands.options import archive_option, encoder_option

if TYPE_CHECKING:
    from catalog.search import Embedder, Matcher, Search


def matcher_loader(encoder_folder: Path | None) -> Callable[[], "Matcher"]:
    def load() -> "Matcher":
        # A flood search should not wait for this import.
        from detectors.encoder import TextMatcher

        return TextMatcher.load(encoder_folder)

    return load


def embedder_loader(encoder_folder: Path | None) -> Callable[[], "Embedder"]:
    def load() -> "Embedder":
        from indexer.examples import ExampleEmbedder

        return ExampleEmbedder(encoder_folder)

    return load


def _options() -> list[click.Option]:
    from catalog.search.filters import FILTERS, SORTS

    filters = [
        click.Option(
            ["--" + each.name.replace("_", "-")],
            metavar="|".join(each.choices) or each.kind.upper(),
            help=each.help,
        )
        for each in FILTERS.values()
    ]
    sort = click.Option(
        ["--sort"], type=click.Choice(list(SORTS)), default="rank", show_default=True
    )
    airings = click.Option(
        ["--all-airings"], is_flag=True, help="List footage once for each time that it was aired."
    )
    return [*filters, sort, airings, *export_options()]


class MinusWords(LateOptions):
    """Takes -aerial for a part of the query, not for a run of one-letter options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        shielded = [" " + each if re.match("-[^-].", each) else each for each in args]
        return super().parse_args(ctx, shielded)


@click.command(cls=MinusWords, late=_options)
@click.argument("query", nargs=-1)
@click.option("--limit", type=click.IntRange(min=1), help="List only the first N.", metavar="N")
@click.option(
    "--like",
    "example",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="PICTURE",
    help="Clips that look like this picture.",
)
@archive_option
@encoder_option
def search(
    query: tuple[str, ...],
    limit: int | None,
    example: Path | None,
    all_airings: bool,
    archive_folder: Path,
    encoder_folder: Path | None,
    **params: Any,
) -> None:
    """List the clips that match QUERY, best first.

    A flood word, in any major language, uses the flood detector. A year is a date. A known name or
    a "quoted phrase" is looked for in titles, places, notes and captions, and the rest in the
    pictures as well. All parts must match, and -word must not:

    floodreel search flood Dresden 2002 -aerial --rights cleared
    """
    from catalog.archive import Archive
    from catalog.exports.selection import Selection
    from catalog.search import Search, SearchError, SearchRequest
    from catalog.search.filters import FILTERS
    from catalog.search.query import without_clearance
    from commands.delivery import deliver, take_delivery

    delivery = take_delivery(params)
    if not (query or example or any(params[name] for name in FILTERS)):
        raise click.UsageError("give a QUERY, a filter or --like")
    params["airings"] = "all" if all_airings else None
    try:
        request = SearchRequest.from_params({"q": " ".join(query), **params})
        with Archive.open(archive_folder) as archive:
            engine = Search(
                archive, matcher_loader(encoder_folder), embedder_loader(encoder_folder)
            )
            if example:
                like = _like(engine, example)
                request = SearchRequest.from_params({**request.params, "like": like})
            results = engine.find(request, 0, limit)
            deliver(archive, Selection.of_search(results.clips, results.query.text), delivery)
    except SearchError as error:
        raise click.UsageError(str(error)) from error
    if without_clearance(" ".join(query)) is not None:
        click.echo("The words about rights were read as --rights cleared.", err=True)
    if len(results.query.parts) > 1:
        click.echo(f"Read as {as_line(results.query.reading)}.", err=True)
    if not results.total:
        asked = f' "{as_line(request.text)}"' if request.text else ""
        click.echo(
            f"No clips match{asked}{' with these filters' * bool(request.filters)}.", err=True
        )
    elif len(results.clips) < results.total:
        which = "best" if request.sort == "rank" else request.sort
        total = f"{results.total:,}" if results.total_exact else f"more than {results.total - 1:,}"
        click.echo(f"The {which} {len(results.clips):,} of {total} clips.", err=True)
    if results.folded:
        click.echo("Footage that was aired again is listed once; see --all-airings.", err=True)
    for note in results.notes:
        click.echo(note, err=True)


def _like(engine: "Search", example: Path) -> str:
    from indexer.examples import read_example

    with example.open("rb") as file:
        return engine.like_picture(read_example(file, example))
