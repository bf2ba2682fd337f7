"""A file's shots, with no other analysis."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from catalog.records import Source
from detectors.fitted import locate
from detectors.frames import Pixels
from detectors.shots import FILE_NAME, ShotDetector, ShotModel, Transition
from indexer.decoding import VideoFile
from indexer.passages import BATCH


@dataclass(frozen=True)
class ListedShot:
    start: float
    end: float
    first_frame: int
    transition: Transition | None
    """The transition that opens the shot."""


@dataclass(frozen=True)
class ShotList:
    source: Source
    shots: list[ListedShot]
    damage: str | None
    cut_off: bool


def _read_ahead(frames: Iterator[tuple[float, Pixels]]) -> Generator[list[tuple[float, Pixels]]]:
    """Batches, each decoded while the caller works on the one before."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(list, islice(frames, BATCH))
        while batch := coming.result():
            coming = reader.submit(list, islice(frames, BATCH))
            yield batch


def list_shots(
    path: Path,
    parameters_folder: Path | None = None,
    on_progress: Callable[[float], None] = lambda share: None,
) -> ShotList:
    model = ShotModel.load(locate(FILE_NAME, parameters_folder))
    # The detector's matrices are small, and idle BLAS threads would spin against the decoder's.
    with threadpool_limits(1), VideoFile(path, threads=0) as video:
        detector = ShotDetector(model, float(video.source.rate))
        frames = ((frame.time, video.small(frame)) for frame in video.frames())
        times: list[float] = []
        transitions: list[Transition] = []
        # The reader must stop before the file is closed under it.
        with closing(_read_ahead(frames)) as batches:
            for batch in batches:
                times += [time for time, _ in batch]
                transitions += detector.push(np.stack([small for _, small in batch]))
                on_progress(video.progress)
        transitions += detector.finish()
    edges = [0, *(each.boundary for each in transitions), len(times)]
    times.append(video.end)
    shots = [
        ListedShot(times[first], times[end], first, opening)
        for (first, end), opening in zip(pairwise(edges), [None, *transitions], strict=True)
    ]
    return ShotList(video.source, shots, video.damage, video.cut_off)
