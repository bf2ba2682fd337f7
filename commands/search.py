"""`floodreel search`"""

from collections.abc import Callable
from pathlib import Path

import click

from catalog.archive import Archive
from catalog.exports.selection import Selection
from catalog.names import as_line
from catalog.search import Matcher, QueryTooLongError, Search
from commands.export import Delivery, deliver, export_options
from commands.options import archive_option, encoder_option


def matcher_loader(encoder_folder: Path | None) -> Callable[[], Matcher]:
    def load() -> Matcher:
        # A flood search should not wait for this import.
        from detectors.encoder import TextMatcher

        return TextMatcher.load(encoder_folder)

    return load


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), help="List only the best N.", metavar="N")
@export_options("table")
@archive_option
@encoder_option
def search(
    query: tuple[str, ...],
    limit: int | None,
    delivery: Delivery,
    archive_folder: Path,
    encoder_folder: Path | None,
) -> None:
    """List the clips that match QUERY, best first.

    A flood word, in any major language, uses the flood detector. Other words are matched with the
    pictures, and "flood at night" uses both. Put -- before a query that starts with a dash.
    """
    with Archive.open(archive_folder) as archive:
        try:
            results = Search(archive, matcher_loader(encoder_folder)).find(
                " ".join(query), 0, limit
            )
        except QueryTooLongError as error:
            raise click.UsageError(str(error)) from error
        deliver(archive, Selection.of_search(results.clips, results.query.text), delivery)
    if not results.total:
        click.echo(f'No clips match "{as_line(results.query.text)}".', err=True)
    elif len(results.clips) < results.total:
        click.echo(f"The best {len(results.clips):,} of {results.total:,} clips.", err=True)
    for note in results.notes:
        click.echo(note, err=True)
