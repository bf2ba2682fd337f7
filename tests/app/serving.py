"""Runs the real `floodreel serve` for a test."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

FLOODREEL = [sys.executable, Path(__file__).parents[2] / "manage.py"]


@contextmanager
def serving(archive_folder, *options):
    """Gives the server's URL."""
    command = [*FLOODREEL, "serve", "--port", "0", "--archive", archive_folder, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline()
            url = re.search(r"http://127\.0\.0\.1:\d+/", line)
            assert url, line
            yield url[0]
        finally:
            server.terminate()
