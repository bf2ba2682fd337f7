"""Runs whole commands, and measures their time and memory."""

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


def cost_of(command: Sequence[str | Path]) -> Cost:
    # A child inherits its parent's peak memory, so a small process stands between them.
    done = subprocess.run([sys.executable, __file__, *command], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


if __name__ == "__main__":
    began = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    peak_kilobytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(time.perf_counter() - began, peak_kilobytes / 1024)
