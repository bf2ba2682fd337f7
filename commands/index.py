from pathlib import Path
from typing import TYPE_CHECKING

import click

from commands.options import archive_option, classic_option, encoder_option

if TYPE_CHECKING:
    from catalog.archive import Archive
    from indexer.batch import Job
    from indexer.settings import Settings


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@archive_option
@classic_option
@encoder_option
@click.option(
    "--workers", type=click.IntRange(1), help="Files to analyse at once.  [default: one a core]"
)
def index(
    paths: tuple[Path, ...],
    archive_folder: Path,
    classic: bool,
    encoder_folder: Path | None,
    workers: int | None,
) -> None:
    """Index video files and folders. Unchanged files are skipped."""
    from catalog.archive import Archive
    from commands.progress import counted, say
    from commands.settings import settings_for
    from indexer.batch import plan_batch
    from indexer.rescoring import rescore
    from indexer.workers import usable_cores

    with Archive.open(archive_folder, create=True) as archive:
        settings = settings_for(archive.folder, classic, encoder_folder, fall_back=True)
        if rescored := rescore(archive, settings):
            say(f"Scored {counted(rescored, 'video')} again with the new flood parameters.")
        plan = plan_batch(paths, archive, settings)
        for path, cause in plan.problems:
            say(cause, path, "red")
        if not (plan.jobs or plan.unchanged or plan.problems):
            raise click.ClickException(f"no video files in {', '.join(map(str, paths))}")
        bad_jobs = _run(plan.jobs, archive, settings, workers or usable_cores())
    failed = bad_jobs + len(plan.problems)
    indexed = counted(len(plan.jobs) - bad_jobs, "video")
    say(f"Indexed {indexed}; {plan.unchanged} unchanged; {failed} failed or cut off.")
    if failed:
        raise click.exceptions.Exit(1)


def _run(jobs: list["Job"], archive: "Archive", settings: "Settings", workers: int) -> int:
    """Shows the batch's progress, and returns how many files failed or were cut off."""
    from catalog.records import Analysis
    from commands.progress import counted, progress_bar, say
    from indexer.batch import run_batch

    bad = finished = 0
    shares: dict[Path, float] = {}
    with progress_bar() as bar:
        task = bar.add_task(f"0 of {len(jobs)} videos", total=sum(job.size for job in jobs))
        for job, report in run_batch(jobs, archive, settings, workers):
            before = shares.pop(job.path, 0)
            if isinstance(report, float):
                shares[job.path] = report
                bar.advance(task, (report - before) * job.size)
                continue
            finished += 1
            description = f"{finished} of {len(jobs)} videos"
            bar.update(task, advance=(1 - before) * job.size, description=description)
            if isinstance(report, Analysis):
                remarks = [counted(len(report.shots), "shot"), *report.notes, report.damage]
                say("; ".join(filter(None, remarks)), job.path, report.damage and "yellow")
                bad += report.cut_off
            else:
                say(report.cause, job.path, "red")
                bad += 1
    return bad
