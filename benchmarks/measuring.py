"""Runs whole commands, and measures their time and memory."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FLOODREEL = [sys.executable, str(ROOT / "manage.py")]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_megabytes: float
    """Of the largest single process: the command, or one of its workers."""
    processor_seconds: float
    output: str


def scratch_environment() -> dict[str, str]:
    """So that a benchmark never writes to a real archive's database."""
    return {name: value for name, value in os.environ.items() if name != "FLOODREEL_DATABASE_URL"}


def cost_of(command: Sequence[str | Path]) -> Cost:
    # A child inherits its parent's peak memory, so a small process stands between them.
    done = subprocess.run(
        [sys.executable, __file__, *command],
        capture_output=True,
        text=True,
        env=scratch_environment(),
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    output, _, figures = done.stdout.rpartition("\n")
    seconds, peak_megabytes, processor_seconds = map(float, figures.split())
    return Cost(seconds, peak_megabytes, processor_seconds, output)


if __name__ == "__main__":
    began = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    figures = time.perf_counter() - began, used.ru_maxrss / 1024, used.ru_utime + used.ru_stime
    print("\n", *figures, end="")
