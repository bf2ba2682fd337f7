"""How long a person waits: for the short commands, and for a preview to play."""

import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.measuring import FLOODREEL, cost_of, scratch_environment

ROUNDS = 5
PLAYING = """() => {
  const video = document.querySelector("video.shown");
  return video && !video.paused && video.played.length > 0;
}"""


def short_commands(archive: Path) -> dict[str, float]:
    """The median seconds of each whole command."""
    commands = {
        "--help": ["--help"],
        "status": ["status", "--archive", archive],
        "search flood": ["search", "flood", "--archive", archive],
    }
    return {
        name: statistics.median(cost_of([*FLOODREEL, *words]).seconds for _ in range(ROUNDS))
        for name, words in commands.items()
    }


def preview_seconds(archive: Path, duration: float) -> float:
    """The median time from asking for the player to a moving picture, with no preview cached."""
    command = [*FLOODREEL, "serve", "--port", "0", "--archive", archive]
    environment, times = scratch_environment(), []
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--autoplay-policy=no-user-gesture-required"],
        ) as browser,
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server,
    ):
        try:
            assert server.stderr
            url = next(found[0] for line in server.stderr if (found := re.search(r"http\S+", line)))
            page = browser.new_page(base_url=url)
            for turn in range(ROUNDS):
                page.goto("/")
                # The last turn's next part may still be being cut.
                time.sleep(3)
                shutil.rmtree(archive / "previews", ignore_errors=True)
                start, began = duration * (turn + 0.43) / ROUNDS, time.perf_counter()
                page.goto(f"/videos/1?start={start}&end={start + 5}", wait_until="commit")
                page.wait_for_function(PLAYING, polling=10)
                times.append(time.perf_counter() - began)
        finally:
            server.terminate()
    return statistics.median(times)
