"""`floodreel search`"""

from collections.abc import Callable
from pathlib import Path

import click

from catalog.archive import Archive
from catalog.exports import FORMATS
from catalog.names import as_line
from catalog.search import Matcher, QueryTooLongError, Search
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
@click.option(
    "--format", "format_name", type=click.Choice(list(FORMATS)), default="table", show_default=True
)
@archive_option
@encoder_option
def search(
    query: tuple[str, ...],
    limit: int | None,
    format_name: str,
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
    click.echo(FORMATS[format_name].write(results.clips).encode(), nl=False)
    if not results.total:
        click.echo(f'No clips match "{as_line(results.query.text)}".', err=True)
    elif len(results.clips) < results.total:
        click.echo(f"The best {len(results.clips):,} of {results.total:,} clips.", err=True)
    for note in results.notes:
        click.echo(note, err=True)
