"""Options that several commands share."""

from pathlib import Path

import click

archive_option = click.option(
    "--archive",
    "archive_folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="archive",
    envvar="FLOODREEL_ARCHIVE",
    show_default=True,
    show_envvar=True,
    help="The archive folder.",
)
