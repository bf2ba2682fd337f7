"""The cost of matching one more bulletin, as an archive of generated fingerprints grows."""

import tempfile
import time
from collections import deque
from dataclasses import replace
from pathlib import Path
from statistics import median

import click
import numpy as np
from numpy.random import Generator
from sqlalchemy import func, select

from catalog.airings.storing import store_fingerprints
from catalog.airings.tables import airings
from catalog.archive import Archive
from catalog.records import Shot
from catalog.videos import video_at
from detectors.fingerprints.record import COLUMNS, RATE, ROWS, Fingerprint
from detectors.frames import Scores
from indexer.airings import match_video

SECONDS = 5
TITLES, PRESENTERS, REPEATS, FRESH = 2, 10, 18, 70
"""The shots of a bulletin. Titles are the same in all, and presenters sit in one studio."""
SHOTS = TITLES + PRESENTERS + REPEATS + FRESH
DAYS_REPEATED = 7
MEASURED = 20
"""Bulletins, up to each size."""
_BARE = Shot(0, 0, None, 0, 0, None, np.empty(0), np.empty(0, np.uint8), [], [])


def scene(random: Generator) -> Scores:
    rough = random.normal(0, 12, (ROWS, COLUMNS))
    return np.asarray(128 + rough + rough.cumsum(axis=0) + rough.cumsum(axis=1), np.float32)


def footage(random: Generator, look: Scores | None = None, seconds: float = SECONDS) -> Scores:
    """Cells that wander about a look. In a given look only the middle does, like a presenter."""
    shape = (round(seconds * RATE), ROWS, COLUMNS)
    moves = random.normal(0, 2, shape).cumsum(axis=0)
    if look is None:
        return np.asarray(scene(random) + moves, np.float32)
    moves[:, :, :2] = moves[:, :, -3:] = moves[:, 0] = 0
    return np.asarray(look + moves / 2, np.float32)


def as_shots(random: Generator, footages: list[Scores]) -> list[Shot]:
    """One after another, with a channel's levels and an encoder's noise."""
    shots, first, gain = [], 0, random.uniform(0.85, 1.1)
    for cells in footages:
        aired = (gain * cells + random.normal(0, 0.3, cells.shape)).astype(np.float32)
        start, end = first / RATE, (first + len(cells)) / RATE
        shots.append(
            replace(_BARE, start=start, end=end, fingerprint=Fingerprint(first, aired).pack())
        )
        first += len(cells)
    return shots


@click.command()
@click.option("--shots", "sizes", type=int, multiple=True, default=[10_000, 30_000, 100_000])
def main(sizes: list[int]) -> None:
    random = np.random.default_rng(0)
    titles, studio = [footage(random) for _ in range(TITLES)], scene(random)
    recent: deque[tuple[int, list[Scores]]] = deque(maxlen=DAYS_REPEATED)
    costs: deque[float] = deque(maxlen=MEASURED)
    found: deque[list[bool]] = deque(maxlen=MEASURED)
    print(
        "| Shots | Airings of the titles | Processor ms a bulletin "
        "| Repeats found | Presenter repeats found | MB an hour |"
    )
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, Archive.open(Path(scratch), True, "") as archive:
        for day in range(1, max(sizes) // SHOTS + 1):
            own = [footage(random, studio) for _ in range(PRESENTERS)]
            own += [footage(random) for _ in range(FRESH)]
            source, earlier = recent[random.integers(len(recent))] if recent else (0, [])
            picked = [0, *range(PRESENTERS, PRESENTERS + REPEATS - 1)] if earlier else []
            trims = [earlier[n][random.integers(5) : -random.integers(1, 5)] for n in picked]
            video_id = _store(archive, Path(f"/{day}"), as_shots(random, own + trims + titles))
            began = time.process_time()
            match_video(archive, video_id)
            costs.append(time.process_time() - began)
            ours, theirs = _footages(archive, video_id), _footages(archive, source)
            found.append(
                [ours.get(at, -1) == theirs.get(n) for at, n in enumerate(picked, len(own))]
            )
            recent.append((video_id, own))
            if day * SHOTS in sizes:
                with archive.reading() as connection:
                    title = airings.c.footage == ours[SHOTS - 1]
                    times = connection.scalar(select(func.count()).where(title))
                shares = np.array(found)
                size = (archive.folder / "floodreel.db").stat().st_size / 1e6
                print(
                    f"| {day * SHOTS:,} | {times:,} | {median(costs) * 1000:.0f} "
                    f"| {shares[:, 1:].mean():.1%} | {shares[:, 0].mean():.0%} "
                    f"| {size / (day * SHOTS * SECONDS / 3600):.2f} |",
                    flush=True,
                )


def _store(archive: Archive, path: Path, shots: list[Shot]) -> int:
    archive.mark_pending([path])
    with archive.writing() as connection:
        video_id = video_at(connection, path).id
        store_fingerprints(connection, video_id, shots)
    return video_id


def _footages(archive: Archive, video_id: int) -> dict[int, int]:
    with archive.reading() as connection:
        rows = connection.execute(select(airings).filter_by(video_id=video_id))
        return {row.shot: row.footage for row in rows}


if __name__ == "__main__":
    main()
