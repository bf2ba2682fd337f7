"""What every caption reader gives."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from catalog.records import Caption
from catalog.timecode import Timecode

USUAL_SECONDS = 4.0
"""How long a caption lasts if nothing ends it."""
UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")


class CaptionError(Exception):
    """A caption file cannot be used. The message says why."""


@dataclass(frozen=True)
class Sheet:
    """A caption file, at the times that it states."""

    captions: list[Caption]
    counting: Timecode | None = None
    """If its times are timecodes, how they were turned into seconds since midnight."""
    programme_start: float | None = None
    remarks: list[str] = field(default_factory=list)


def said_once(captions: Iterable[Caption]) -> list[Caption]:
    """One track's captions in order, each on one line, without the rows that roll-up repeats."""
    kept: list[Caption] = []
    shown: list[str] = []
    shown_until = 0.0
    for start, end, text in sorted(captions, key=lambda caption: caption.start):
        seen = unicodedata.normalize("NFC", UNSEEN.sub("", text))
        rows = [" ".join(row.split()) for row in seen.splitlines() if row.strip()]
        repeated = _overlap(shown, rows) if start - shown_until < 0.1 else 0
        end = end if end > start else start + USUAL_SECONDS
        if rows[repeated:]:
            kept.append(Caption(start, end, " ".join(rows[repeated:])))
        elif rows:
            kept[-1] = kept[-1]._replace(end=max(end, kept[-1].end))
        shown, shown_until = rows, end
    return kept


def _overlap(before: list[str], rows: list[str]) -> int:
    """How many of the first rows are the last rows of the caption before."""
    most = min(len(before), len(rows), 4)
    return next((count for count in range(most, 0, -1) if before[-count:] == rows[:count]), 0)


def within(captions: Iterable[Caption], duration: float) -> list[Caption]:
    return [
        Caption(round(max(0.0, start), 3), round(min(end, duration), 3), text)
        for start, end, text in captions
        if start < duration and end > 0
    ]
