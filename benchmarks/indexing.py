"""Times `floodreel index`, a bare decode and the usual approach, as whole commands.

Usage: python -m benchmarks.indexing FOLDER... [--rounds 3]
"""

import statistics
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.measuring import FLOODREEL, Cost, cost_of
from detectors.encoder import prepare
from indexer.finding import VIDEO_SUFFIXES

FLOOR, BASELINE = "bare decode", "embed 2 frames a second"


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", default=3, help="Runs of each command, taken in turn.")
def main(folders: tuple[Path, ...], rounds: int) -> None:
    videos = [p for folder in folders for p in folder.iterdir() if p.suffix in VIDEO_SUFFIXES]
    # The download and the build happen once on a machine, so they are not timed.
    prepare().part("precise-pictures")
    costs: dict[str, list[Cost]] = {}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as scratch:
            commands = {
                FLOOR: [sys.executable, "-m", "benchmarks.bare_decode"],
                "index --classic": [*FLOODREEL, "index", "--classic", "--archive", f"{scratch}/a"],
                "index": [*FLOODREEL, "index", "--archive", f"{scratch}/b"],
                BASELINE: [sys.executable, "-m", "benchmarks.embed_baseline"],
            }
            for name, command in commands.items():
                costs.setdefault(name, []).append(cost_of([*command, *videos]))
    seconds = {name: statistics.median(c.seconds for c in each) for name, each in costs.items()}
    click.echo(f"{len(videos)} files, median of {rounds} runs")
    click.echo(f"{'':24}{'seconds':>9}{'x decode':>10}{'x faster':>10}{'peak MB':>9}")
    for name, each in costs.items():
        slower, faster = seconds[name] / seconds[FLOOR], seconds[BASELINE] / seconds[name]
        peak = max(cost.peak_megabytes for cost in each)
        click.echo(f"{name:24}{seconds[name]:9.2f}{slower:10.1f}{faster:10.1f}{peak:9.0f}")


if __name__ == "__main__":
    main()
