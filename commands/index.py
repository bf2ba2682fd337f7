from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from commands.options import archive_option, classic_option, encoder_option

if TYPE_CHECKING:
    from catalog.archive import Archive
    from indexer.batch import Job
    from indexer.settings import Settings
    from indexer.workers import Failure, Report, Result


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@archive_option
@classic_option
@encoder_option
@click.option(
    "--workers", type=click.IntRange(1), help="Files to analyse at once.  [default: one a core]"
)
@click.option(
    "--proxies", is_flag=True, help="Also keep a small copy of each, to play while it is offline."
)
def index(
    paths: tuple[Path, ...],
    archive_folder: Path,
    classic: bool,
    encoder_folder: Path | None,
    workers: int | None,
    proxies: bool,
) -> None:
    """Index video files and folders. Unchanged files are skipped."""
    from catalog.archive import Archive
    from commands.progress import counted, say
    from commands.settings import settings_for
    from indexer.batch import plan_batch, recaption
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
        for job in plan.recaptioned:
            sidecars = recaption(job, archive)
            remarks = [f"{counted(len(sidecars.captions), 'caption')} beside it", *sidecars.notes]
            say("; ".join(remarks), job.path, "yellow" if sidecars.notes else None)
        workers = workers or usable_cores()
        bad_jobs = _analyse(plan.jobs, archive, settings, workers)
        bad_proxies = _make_proxies([*plan.jobs, *plan.current], archive, workers) if proxies else 0
    failed = bad_jobs + len(plan.problems)
    indexed = counted(len(plan.jobs) - bad_jobs, "video")
    say(f"Indexed {indexed}; {plan.unchanged} unchanged; {failed} failed or cut off.")
    if failed or bad_proxies:
        raise click.exceptions.Exit(1)


def _analyse(jobs: list["Job"], archive: "Archive", settings: "Settings", workers: int) -> int:
    """Returns how many files failed or were cut off."""
    from commands.progress import counted, say
    from indexer.batch import run_batch
    from indexer.workers import Failure

    bad = 0
    for job, result in _with_progress(jobs, run_batch(jobs, archive, settings, workers), "videos"):
        if isinstance(result, Failure):
            say(result.cause, job.path, "red")
            bad += 1
            continue
        analysis, sidecars = result.analysis, result.sidecars
        counts = {
            "shot": len(analysis.shots),
            "caption": len(analysis.captions) + len(sidecars.captions),
            "timecode break": len(analysis.timecode_breaks),
        }
        remarks = [counted(count, noun) for noun, count in counts.items() if count]
        remarks += filter(None, [*analysis.notes, *sidecars.notes, analysis.damage])
        say("; ".join(remarks), job.path, "yellow" if analysis.damage or sidecars.notes else None)
        bad += analysis.cut_off
    return bad


def _make_proxies(jobs: list["Job"], archive: "Archive", workers: int) -> int:
    """Returns how many could not be made."""
    from commands.progress import say
    from indexer.proxies import lacking_proxies, make_proxies
    from indexer.workers import Failure

    due, bad = lacking_proxies(jobs, archive), 0
    for job, result in _with_progress(due, make_proxies(due, archive.folder, workers), "proxies"):
        if isinstance(result, Failure):
            say(f"no proxy was made: {result.cause}", job.path, "red")
            bad += 1
    say(f"Proxies: {len(due) - bad} made; {bad} failed.")
    return bad


def _with_progress(
    jobs: list["Job"], reports: Iterator[tuple["Job", "Report[Result]"]], noun: str
) -> Iterator[tuple["Job", "Result | Failure"]]:
    """Shows a bar, and passes on how each job ended."""
    from commands.progress import progress_bar

    finished = 0
    shares: dict[Path, float] = {}
    with progress_bar() as bar:
        task = bar.add_task(f"0 of {len(jobs)} {noun}", total=sum(job.size for job in jobs))
        for job, report in reports:
            before = shares.pop(job.path, 0)
            if isinstance(report, float):
                shares[job.path] = report
                bar.advance(task, (report - before) * job.size)
                continue
            finished += 1
            description = f"{finished} of {len(jobs)} {noun}"
            bar.update(task, advance=(1 - before) * job.size, description=description)
            yield job, report
