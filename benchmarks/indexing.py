"""Times `floodreel index` against a bare decode of the same files, as whole commands.

Usage: python -m benchmarks.indexing FOLDER... [--rounds 3]
"""

import statistics
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.measuring import FLOODREEL, Cost, cost_of
from indexer.finding import VIDEO_SUFFIXES


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", default=3, help="Runs of each command, taken in turn.")
def main(folders: tuple[Path, ...], rounds: int) -> None:
    videos = [p for folder in folders for p in folder.iterdir() if p.suffix in VIDEO_SUFFIXES]
    costs: dict[str, list[Cost]] = {}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as scratch:
            commands = {
                "bare decode": [sys.executable, "-m", "benchmarks.bare_decode"],
                "index --classic": [*FLOODREEL, "index", "--classic", "--archive", f"{scratch}/a"],
            }
            for name, command in commands.items():
                costs.setdefault(name, []).append(cost_of([*command, *videos]))
    seconds = {name: statistics.median(c.seconds for c in each) for name, each in costs.items()}
    click.echo(f"{len(videos)} files, median of {rounds} runs")
    for name, each in costs.items():
        click.echo(
            f"{name:24}{seconds[name]:7.2f} s{seconds[name] / seconds['bare decode']:7.1f}x a bare "
            f"decode, peak {max(cost.peak_megabytes for cost in each):5.0f} MB"
        )


if __name__ == "__main__":
    main()
