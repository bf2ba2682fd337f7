"""Writes ranked clips in each format that the command and the page offer."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from catalog.names import as_text
from catalog.search import Clip
from catalog.text_table import text_table

CSV_COLUMNS = (
    "rank", "file", "timecode_in", "timecode_out", "duration", "score", "tier", "reel", "path",
    "start", "end", "rate", "classic", "flood", "picture", "patch_score", "water_share",
)  # fmt: skip
# Spreadsheets skip leading blanks, and East Asian ones accept the full-width signs.
FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    media_type: str
    write: Callable[[Sequence[Clip]], str]
    download_encoding: str = "utf-8"


def rounded_down(probability: float, digits: int) -> float:
    """So that a possible flood never reads as 0.5."""
    scale: int = 10**digits
    return math.floor(round(probability * scale, 9)) / scale


def _record(clip: Clip) -> dict[str, Any]:
    evidence = {"flood": clip.flood, **asdict(clip.evidence)}
    return {
        "rank": clip.rank,
        "path": str(clip.video.path),
        "start": round(clip.start, 6),
        "end": round(clip.end, 6),
        "duration": round(clip.end - clip.start, 6),
        "timecode_in": clip.timecode_in,
        "timecode_out": clip.timecode_out,
        "rate": str(clip.video.rate),
        "reel": clip.video.reel,
        "score": rounded_down(clip.score, 6),
        "tier": clip.tier,
        "classic": clip.video.classic,
        "evidence": {name: value and rounded_down(value, 6) for name, value in evidence.items()},
    }


def _as_json(clips: Sequence[Clip]) -> str:
    return json.dumps([_record(clip) for clip in clips], indent=2) + "\n"


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    return "'" * bool(FORMULA.match(value)) + as_text(value)


def _as_csv(clips: Sequence[Clip]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(CSV_COLUMNS)
    for clip in clips:
        record = _record(clip)
        # A spreadsheet would take the fraction 25/2 for a date.
        rate = round(float(clip.video.rate or 0), 3)
        cells = record | record["evidence"] | {"file": clip.video.path.name, "rate": rate}
        writer.writerow(_cell(cells[column]) for column in CSV_COLUMNS)
    return text.getvalue()


def _as_table(clips: Sequence[Clip]) -> str:
    return text_table(
        {
            "Rank": str(clip.rank),
            "Score": f"{rounded_down(clip.score, 2):.2f}",
            "Tier": clip.tier,
            "In": clip.timecode_in,
            "Out": clip.timecode_out,
            "Seconds": f"{clip.end - clip.start:.1f}",
            "Path": str(clip.video.path),
        }
        for clip in clips
    )


FORMATS = {
    # Without a byte order mark, Excel reads a CSV in the computer's own code page.
    "csv": Format("CSV", "csv", "text/csv", _as_csv, download_encoding="utf-8-sig"),
    "json": Format("JSON", "json", "application/json", _as_json),
    "table": Format("Text", "txt", "text/plain", _as_table),
}
