"""`floodreel status`"""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from commands.options import archive_option, format_option

if TYPE_CHECKING:
    from catalog.videos import Video


@click.command()
@format_option
@archive_option
def status(format_name: str, archive_folder: Path) -> None:
    """List each video as indexed, failed, offline or pending."""
    from catalog.archive import Archive
    from catalog.text_table import text_table
    from catalog.video_records import video_record
    from catalog.videos import list_videos

    with Archive.open(archive_folder) as archive, archive.reading() as connection:
        videos = list_videos(connection)
    if format_name == "json":
        click.echo(json.dumps([video_record(video) for video in videos], indent=2))
        return
    click.echo(text_table(_row(video) for video in videos).encode(), nl=False)
    states = Counter(video.state for video in videos)
    summary = ", ".join(f"{count:,} {state}" for state, count in states.most_common())
    click.echo(summary or "The archive is empty; run `floodreel index PATH...`.", err=True)


def _row(video: "Video") -> dict[str, str]:
    return {
        "State": video.state,
        "Shots": str(video.shots),
        "Seconds": "-" if video.duration is None else f"{video.duration:.1f}",
        "Scores": {None: "-", True: "classic", False: "full"}[video.classic],
        "Timecode": video.first_timecode or "-",
        "Reel": video.reel or "-",
        "Path": str(video.path),
        "Remarks": "; ".join(filter(None, [video.error, *video.notes])),
    }
