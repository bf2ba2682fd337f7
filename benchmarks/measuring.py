"""Runs whole commands, and measures their time and memory."""

import os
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
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert process.stderr is not None
    messages = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(messages.decode())
    return Cost(time.perf_counter() - began, usage.ru_maxrss / 1024)
