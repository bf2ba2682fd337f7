"""Installs a wheel and a git URL into clean environments, then indexes and serves with each.

Usage: python -m benchmarks.installing
It checks the last commit, not the working tree.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from benchmarks.measuring import ROOT


def run(folder: Path, *command: str | Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def try_out(requirement: str | Path, folder: Path) -> None:
    folder.mkdir()
    began = time.perf_counter()
    run(folder, sys.executable, "-m", "venv", "env")
    run(folder, folder / "env/bin/pip", "install", requirement)
    installed = time.perf_counter() - began
    floodreel = folder / "env/bin/floodreel"
    run(folder, floodreel, "demo", "videos")
    run(folder, floodreel, "index", "videos")
    best = json.loads(run(folder, floodreel, "search", "flood", "--format", "json"))[0]
    assert best["timecode_in"] == "10:00:11:00", best
    command = [floodreel, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            address = re.search(r"http://[\w.:]+", server.stderr.readline())
            assert address is not None
            for route in ("/?q=flood", "/export/sheet?q=flood", "/export/otio?q=village"):
                page = urlopen(address[0] + route).read().decode()
                assert "synthetic-bulletin" in page, route
                for asset in re.findall(r'"(/static/[^"]+)"', page):
                    urlopen(address[0] + asset).close()
        finally:
            server.terminate()
    print(f"{folder.name}: installed in {installed:.0f} s, indexed and served")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(scratch, "git", "clone", ROOT, "clone")
        run(scratch, sys.executable, "-m", "build", "--outdir", ".", "clone")
        try_out(next(scratch.glob("*.whl")), scratch / "wheel")
        try_out(f"git+{ROOT.as_uri()}", scratch / "git")
