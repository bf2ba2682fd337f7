"""One run of `index`: what needs analysing, and the one writer that stores the results."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from catalog.archive import Archive, StoredFile
from catalog.records import Analysis
from indexer.finding import find_videos
from indexer.settings import Settings, pixels_part
from indexer.workers import Failure, Report, analyse_in_workers


@dataclass(frozen=True)
class Job:
    path: Path
    size: int
    mtime_ns: int


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    unchanged: int = 0
    problems: list[tuple[Path, str]] = field(default_factory=list)
    """Inputs that are known to be bad without decoding them, each with its cause."""


def plan_batch(paths: Iterable[Path], archive: Archive, settings: Settings) -> Plan:
    plan, version = Plan(), settings.version()

    def note(error: OSError) -> None:
        plan.problems.append((Path(error.filename), (error.strerror or "").lower()))

    for path in find_videos(paths, archive.folder, note):
        try:
            status = path.stat()
        except OSError as error:
            note(error)
            continue
        job, stored = Job(path, status.st_size, status.st_mtime_ns), archive.stored_file(path)
        if stored is None or not _is_current(stored, job, settings, version):
            plan.jobs.append(job)
        elif stored.cut_off and stored.error:
            plan.problems.append((path, stored.error))
        else:
            plan.unchanged += 1
    # Largest first, so that no worker is left alone with a long file at the end.
    plan.jobs.sort(key=lambda job: -job.size)
    return plan


def _is_current(stored: StoredFile, job: Job, settings: Settings, version: str) -> bool:
    same_file = (stored.size, stored.mtime_ns) == (job.size, job.mtime_ns)
    same_detectors = pixels_part(stored.detectors or "") == pixels_part(version)
    # A classic run leaves the encoder's results in place, and a full run fills them in.
    complete = settings.encoder is None or stored.encoder == settings.encoder.identity
    return stored.state == "indexed" and same_file and same_detectors and complete


def run_batch(
    jobs: list[Job], archive: Archive, settings: Settings, workers: int
) -> Iterator[tuple[Job, Report]]:
    """Yields each job's progress, and then its result once that is stored."""
    by_path = {job.path: job for job in jobs}
    archive.mark_pending(by_path)
    for path, report in analyse_in_workers(list(by_path), settings, workers):
        # The size and time are from before the analysis, so a file that grew is redone.
        job = by_path[path]
        if isinstance(report, Analysis):
            archive.store(path, job.size, job.mtime_ns, report)
        elif isinstance(report, Failure):
            archive.store_failure(path, job.size, job.mtime_ns, report.cause)
        yield job, report
