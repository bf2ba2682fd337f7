"""Times word, date and filtered searches: python -m benchmarks.searching FOLDER [SHOTS]

FOLDER gets a synthetic archive, which is kept for the next run. Each search is timed as the page
makes it, with the count, the histogram and the reasons, at page 1 and at the last page up to 100.
"""

import random
import sys
import time
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
from sqlalchemy import Connection

from catalog import rows, tables
from catalog.archive import Archive
from catalog.description import set_captions
from catalog.description.statements import state
from catalog.review.rights import add_right
from catalog.review.verdicts import Verdict, give_verdict
from catalog.search import Matcher, Search, SearchRequest

SHOTS_A_VIDEO = 450
SECONDS = 4.0
PAGE = 24
RUNS = 20
LONGEST = 5000
"""Milliseconds, after which a slow search is not repeated."""
PLACES = ["Dresden", "Passau", *(f"Town{letter}" for letter in "abcdefghijklmnopqr")]
# By Zipf's law: the first is in over half of the captions, and "sandbags" in 1 of 200.
VOCABULARY = ["the", *(f"word{number}" for number in range(20_000))]
VOCABULARY[150], VOCABULARY[20] = "sandbags", "minister"
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
SEARCHES = (
    "q=flood",
    "q=flood&sort=newest",
    "q=flood&min_duration=8&min_water=0.3",
    "q=flood&rights=cleared",
    "q=flood&verdict=none&channel=One",
    "q=flood Dresden 2002",
    "q=flood Dresden&rights=cleared",
    'q=flood "sandbags"',
    'q=flood -"sandbags"',
    "q=Dresden",
    'q="sandbags"',
    'q="minister"',
    'q="the"',
)


def add_video(connection: Connection, video_id: int, chance: random.Random) -> None:
    """Half an hour, with a caption a shot. About 5% of the shots are floods or possible ones."""
    video = {"id": video_id, "path": f"/news/{video_id}.mxf".encode(), "state": "indexed"}
    video |= rows.NO_ANALYSIS | {"revision": 1, "size": 1, "mtime_ns": 1, "detectors": "made"}
    video |= {"shot_count": SHOTS_A_VIDEO, "duration": SHOTS_A_VIDEO * SECONDS}
    connection.execute(
        tables.videos.insert(), video | {"rate_numerator": 25, "rate_denominator": 1}
    )
    spans, captions, flood = [], [], 0.0
    for shot in range(SHOTS_A_VIDEO):
        if not flood or chance.random() < 0.5:
            flood = chance.uniform(0.1, 1) if chance.random() < 0.026 else 0.0
        start, end = shot * SECONDS, (shot + 1) * SECONDS
        place = {"video_id": video_id, "shot": shot, "span": shot, "start": start, "end": end}
        scores = {"flood": flood, "patch_score": flood, "water_share": flood * chance.random()}
        spans.append(place | scores | {"key_time": start + 1})
        said = " ".join(chance.choices(VOCABULARY, cum_weights=WEIGHTS, k=8))
        captions.append((start + 1, end + 1, said))
    clips = rows.clip_rows(spans)
    for table, listed in ((tables.shots, spans), (tables.spans, spans), (tables.clips, clips)):
        if listed:
            connection.execute(table.insert(), listed)
    set_captions(connection, video_id, captions)
    day = date(1995, 1, 1) + timedelta(chance.randrange(30 * 365))
    about = {"title": "Evening news", "place": chance.choice(PLACES), "broadcast": str(day)}
    state(connection, "import", {video_id: about | {"channel": chance.choice(["One", "Two"])}})
    if chance.random() < 0.3:
        add_right(connection, video_id, 0, chance.uniform(600, 1800), "cleared")
    for clip in clips:
        if chance.random() < 0.05:
            verdict: Verdict = "rejected" if clip["score"] < 0.6 else "confirmed"
            give_verdict(connection, video_id, clip["start"], clip["end"], "flood", verdict)


def no_matcher() -> Matcher:
    raise RuntimeError("pictures are not timed here")


def main(folder: str, shots: str = "100000") -> None:
    fresh = not Path(folder).exists()
    with Archive.open(Path(folder), create=True) as archive:
        chance = random.Random(0)
        with archive.writing() as connection:
            for video_id in range(1, -(-int(shots) // SHOTS_A_VIDEO) + 1) if fresh else ():
                add_video(connection, video_id, chance)
        search = Search(archive, no_matcher)
        print(f"{'Search':45}{'Clips':>8}{'Median':>8}{'95%':>8}  ms of CPU time")
        for address in SEARCHES:
            request = SearchRequest.from_params(dict(parse_qsl(address)))
            total = search.find(request, 0, PAGE, explain=True).total
            far, times = min(99, max(total - 1, 0) // PAGE) * PAGE, []
            for offset in (0, far) * (RUNS // 2):
                began = time.process_time()
                search.find(request, offset, PAGE, explain=True)
                times.append(1000 * (time.process_time() - began))
                if sum(times) > LONGEST:
                    break
            median, high = np.percentile(times, [50, 95])
            print(f"{address:45}{total:8,}{median:8.0f}{high:8.0f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
