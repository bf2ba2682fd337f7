"""One run of `index`: what needs analysing, and the one writer that stores the results."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from catalog.archive import Archive, StoredFile
from catalog.records import Analysis, Sidecars
from catalog.timecode import TapeTimecode
from catalog.videos import video_at
from indexer.captions.finding import Sidecar, SidecarFinder, signature
from indexer.captions.placing import Picture
from indexer.captions.sidecars import read_sidecars
from indexer.finding import find_videos
from indexer.settings import Settings, pixels_part
from indexer.workers import Failure, Report, analyse_in_workers


@dataclass(frozen=True)
class Job:
    path: Path
    size: int
    mtime_ns: int
    sidecars: list[Sidecar]


@dataclass(frozen=True)
class Indexed:
    analysis: Analysis
    sidecars: Sidecars


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    current: list[Job] = field(default_factory=list)
    """Videos whose analysis is stored already, cut-off ones too."""
    recaptioned: list[Job] = field(default_factory=list)
    """Those of them whose caption files have changed."""
    unchanged: int = 0
    problems: list[tuple[Path, str]] = field(default_factory=list)
    """Inputs that are known to be bad without decoding them, each with its cause."""


def plan_batch(paths: Iterable[Path], archive: Archive, settings: Settings) -> Plan:
    plan, version, finder = Plan(), settings.version(), SidecarFinder()

    def note(error: OSError) -> None:
        plan.problems.append((Path(error.filename), (error.strerror or "").lower()))

    for path in find_videos(paths, archive.folder, note):
        try:
            status = path.stat()
        except OSError as error:
            note(error)
            continue
        job = Job(path, status.st_size, status.st_mtime_ns, finder.beside(path))
        stored = archive.stored_file(path)
        if stored is None or not _is_current(stored, job, settings, version):
            plan.jobs.append(job)
            continue
        plan.current.append(job)
        if stored.sidecars != signature(job.sidecars):
            plan.recaptioned.append(job)
        if stored.cut_off and stored.error:
            plan.problems.append((path, stored.error))
        else:
            plan.unchanged += 1
    # Largest first, so that no worker is left alone with a long file at the end.
    plan.jobs.sort(key=lambda job: -job.size)
    return plan


def _is_current(stored: StoredFile, job: Job, settings: Settings, version: str) -> bool:
    same_file = (stored.size, stored.mtime_ns) == (job.size, job.mtime_ns)
    same_detectors = pixels_part(stored.detectors or "") == pixels_part(version)
    if settings.encoder is None:
        # Even stale results from the encoder are worth more than fresh classic ones.
        good_enough = same_detectors or stored.encoder is not None
    else:
        good_enough = same_detectors and stored.encoder == settings.encoder.identity
    return stored.state == "indexed" and same_file and good_enough


def run_batch(
    jobs: list[Job], archive: Archive, settings: Settings, workers: int
) -> Iterator[tuple[Job, Report[Indexed]]]:
    """Yields each job's progress, and then its result once that is stored."""
    by_path = {job.path: job for job in jobs}
    archive.mark_pending(by_path)
    for path, report in analyse_in_workers(list(by_path), settings, workers):
        # The size and time are from before the analysis, so a file that grew is redone.
        job = by_path[path]
        if isinstance(report, Analysis):
            source = report.source
            timecode = TapeTimecode.of_source(source.rate, source.timecode, report.timecode_breaks)
            picture = Picture(timecode, report.shots[-1].end)
            sidecars = read_sidecars(path.parent, job.sidecars, picture)
            archive.store(path, job.size, job.mtime_ns, report, sidecars)
            yield job, Indexed(report, sidecars)
            continue
        if isinstance(report, Failure):
            archive.store_failure(path, job.size, job.mtime_ns, report.cause)
        yield job, report


def recaption(job: Job, archive: Archive) -> Sidecars:
    """Reads an indexed video's caption files again, without opening the video."""
    with archive.reading() as connection:
        video = video_at(connection, job.path)
    picture = Picture(video.timecode, video.duration or 0.0)
    sidecars = read_sidecars(job.path.parent, job.sidecars, picture)
    archive.store_sidecars(job.path, sidecars)
    return sidecars
