"""`floodreel verify`"""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click

from commands.options import archive_option, format_option


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@format_option
@archive_option
@click.option(
    "--workers", type=click.IntRange(1), help="Files to read at once.  [default: one a core]"
)
def verify(
    paths: tuple[Path, ...], format_name: str, archive_folder: Path, workers: int | None
) -> None:
    """Check the indexed files, or those under PATHS, against their stored checksums."""
    from catalog.archive import Archive
    from catalog.text_table import text_table
    from catalog.videos import videos_under, with_locations
    from commands.progress import say, with_progress
    from indexer.verifying import BAD, files_of, verify_files
    from indexer.workers import usable_cores

    with Archive.open(archive_folder) as archive, archive.reading() as connection:
        chosen = videos_under(connection, paths) if paths else with_locations(connection)
    files = files_of(chosen)
    if paths and not files:
        raise click.ClickException(f"no indexed video lies in {', '.join(map(str, paths))}")
    findings = []
    for file, finding in with_progress(
        files, verify_files(files, workers or usable_cores()), "files"
    ):
        if finding.result in BAD:
            say(finding.remark or "", file.path, "red")
        findings.append({"id": file.video_id, "path": str(file.path), **asdict(finding)})
    findings.sort(key=lambda each: each["path"])
    if format_name == "json":
        click.echo(json.dumps(findings, indent=2))
    else:
        table = text_table(
            {"Result": each["result"], "Path": each["path"], "Remarks": each["remark"] or ""}
            for each in findings
        )
        click.echo(table.encode(), nl=False)
    results = Counter(each["result"] for each in findings)
    say(
        ", ".join(f"{n:,} {result}" for result, n in results.most_common()) or "Nothing is indexed."
    )
    if results.keys() & BAD:
        raise click.exceptions.Exit(1)
