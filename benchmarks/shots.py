"""Shot accuracy and speed beside PySceneDetect and a bare decode: `python benchmarks/shots.py DIR`.

DIR is a labelled folder, whose `shots/` is read. PySceneDetect comes from `scenedetect-headless`.
"""

import time
from collections.abc import Callable
from pathlib import Path

import av
import click
from scenedetect import AdaptiveDetector, detect

from indexer.shot_list import list_shots
from training.folder import LabelledFolder
from training.shot_scoring import Tally, read_truth, score


def floodreel(path: Path) -> list[int]:
    return [shot.first_frame for shot in list_shots(path).shots[1:]]


def pyscenedetect(path: Path) -> list[int]:
    return [start.frame_num for start, _ in detect(str(path), AdaptiveDetector())[1:]]


def count_frames(path: Path) -> int:
    with av.open(str(path)) as container:
        track = container.streams.video[0]
        track.thread_type = "AUTO"
        return sum(1 for _ in container.decode(track))


DETECTORS = {"Floodreel": floodreel, "PySceneDetect, adaptive": pyscenedetect}


def seconds_for(work: Callable[[Path], object], videos: list[Path]) -> tuple[float, float]:
    """By the clock, and of processor time in all threads."""
    clock, processor = time.perf_counter(), time.process_time()
    for video in videos:
        work(video)
    return time.perf_counter() - clock, time.process_time() - processor


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", default=5, type=click.IntRange(1), help="The fastest one is shown.")
def main(folder: Path, rounds: int) -> None:
    videos = LabelledFolder(folder).videos("shots")
    if not videos:
        raise click.UsageError(f"{folder / 'shots'} holds no videos")
    frames = sum(map(count_frames, videos))
    accuracy = {}
    for name, find in DETECTORS.items():
        tally = sum((score(find(video), read_truth(video)) for video in videos), Tally())
        accuracy[name] = f"{tally.f1:.3f} | {tally.hits} | {tally.missed} | {tally.false}"
    # They take turns, so that a busy spell of the machine slows them all alike.
    runners = {**DETECTORS, "Bare decode": count_frames}
    timings = [[seconds_for(work, videos) for work in runners.values()] for _ in range(rounds)]
    print(f"{len(videos)} videos, {frames} frames, fastest of {rounds} rounds\n")
    print("| | F1 | Found | Missed | False | Frames a second | Processor ms a frame |")
    print("|---" * 7 + "|")
    for name, runs in zip(runners, zip(*timings, strict=True), strict=True):
        clock, processor = map(min, zip(*runs, strict=True))
        speed = f"{frames / clock:,.0f} | {1000 * processor / frames:.2f}"
        print(f"| {name} | {accuracy.get(name, '| | |')} | {speed} |")


if __name__ == "__main__":
    main()
