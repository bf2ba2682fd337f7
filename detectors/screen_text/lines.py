"""Turns sightings of text into lines worth searching."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from detectors.screen_text.watching import Sighting

LONGEST_GAP = 1.6
SHORTEST_SECONDS = 0.9
"""Three pictures. In two, a few letters of a ticker can agree by chance."""
LOGO_SECONDS = 180.0
LOGO_SHARE = 0.5
"""Text that is on screen for over LOGO_SECONDS and this share of the time is the channel's own."""
LOGO_KEPT_SECONDS = 5.0
CLOCK = re.compile(r"\b\d\d?([:;.]\d\d)+\s*([ap]\.?m\b\.?|[A-Z]{1,2}[SD]?T\b|UTC\b|Uhr\b)?", re.I)
WORD = re.compile(r"[^\W\d_]{2}")


def lines(sightings: Iterable[Sighting], seconds: float) -> list[tuple[float, float, str]]:
    """From `seconds` of footage. Lines that come and go together are joined, top first."""
    by_text = defaultdict(list)
    for sighting in sightings:
        if WORD.search(CLOCK.sub("", sighting.text)):
            by_text[_letters(sighting.text)].append(sighting)
    together = defaultdict(list)
    for same in by_text.values():
        runs = [run for run in _joined(same) if run.end - run.start >= SHORTEST_SECONDS]
        if sum(run.end - run.start for run in runs) > max(LOGO_SECONDS, LOGO_SHARE * seconds):
            runs = [replace(runs[0], end=min(runs[0].end, runs[0].start + LOGO_KEPT_SECONDS))]
        for run in runs:
            together[run.start, run.end].append(run)
    return [
        (start, end, " · ".join(run.text for run in sorted(runs, key=lambda run: run.box)))
        for (start, end), runs in sorted(together.items())
    ]


def _letters(text: str) -> str:
    """The same for a logo whose clock has moved on."""
    return "".join(filter(str.isalnum, CLOCK.sub("", text))).casefold()


def _joined(same: list[Sighting]) -> Iterator[Sighting]:
    run = same[0]
    for sighting in same[1:]:
        if sighting.start - run.end > LONGEST_GAP:
            yield run
            run = sighting
        run = replace(run, end=max(run.end, sighting.end))
    yield run
