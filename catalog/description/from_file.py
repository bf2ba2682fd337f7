"""Catalogue data from a file's container tags and its name."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

from sqlalchemy import Connection, select

from catalog.description.dates import AmbiguousDateError, DateError, Period, read_date
from catalog.description.statements import DATE_FIELDS, FIELDS, state
from catalog.description.tables import statements
from catalog.names import as_text

# As FFmpeg names them, the most trusted first. `creation_time` and `modification_date` are left
# out: they tell when the file was written, which for a tape is the day that it was digitised.
TAGS = {
    "title": ("title", "com.apple.quicktime.title"),
    "description": ("description", "synopsis", "com.apple.quicktime.description", "comment"),
    "place": ("recording_location", "com.apple.quicktime.location.name", "location"),
    "keywords": ("keywords", "com.apple.quicktime.keywords", "subject"),
    "programme": ("show", "programme", "program", "wm/programtitle"),
    "channel": ("network", "channel", "service_name", "wm/mediastationname"),
    "broadcast": ("date_broadcast", "wm/mediaoriginalbroadcastdatetime", "date_released", "date"),
    "event": ("date_recorded",),
}  # fmt: skip
# What programs write when nobody has said anything, and coordinates.
BOILERPLATE = re.compile(
    r"untitled.*|service ?\d+|(created|encoded|made|converted) (with|by|using) .*|[-+][-+\d./]+",
    re.IGNORECASE,
)
LONGEST_TAG = 10_000

YEAR = r"(?:19|20)\d\d"
DATES_IN_NAMES = (
    rf"{YEAR}([-_. ])\d\d?\1\d\d?",
    rf"{YEAR}\d{{4}}(?=(?:\d{{4}}|\d{{6}})?(?!\d))",
    rf"\d\d?([-_. ])\d\d?\1{YEAR}",
    rf"(?:\d\d?[-_. ]*)?(?<![a-z])[a-z]{{3,9}}[-_. ]*{YEAR}",
    rf"{YEAR}-[01]\d",
    # Not a picture's size, a bit rate or a serial number.
    rf"(?<![a-z]){YEAR}(?![a-z])",
)
SERIAL = re.compile(
    r"(?<![a-z])(img|dsc|mvi|mov|vid|video|clip|tape|reel|band|no|nr|id)[-_. ]*\d{4}(?![-_.]?\d)"
)


def describe_from_file(
    connection: Connection,
    video_id: int,
    path: Path,
    tags: Mapping[str, str],
    copies: Iterable[Path] = (),
) -> None:
    """Replaces what the file said before. Imported data stays, and outranks it."""
    state(connection, "file", {video_id: dict.fromkeys(FIELDS, "") | file_texts(path, tags)})
    for copy in copies:
        describe_from_name(connection, video_id, copy, replace=False)


def describe_from_name(connection: Connection, video_id: int, path: Path, replace: bool) -> None:
    """Takes the date in a video's new name. Without `replace`, only if the file gave none."""
    if named := date_in_name(as_text(path.stem)):
        said = select(statements.c.value).filter_by(origin="file", field="broadcast")
        known = read_date(connection.scalar(said.filter_by(video_id=video_id)) or "")
        if not known or (replace and not _within(known, named)):
            state(connection, "file", {video_id: {"broadcast": str(named)}})


def _within(inner: Period, outer: Period) -> bool:
    return outer.first <= inner.first <= inner.last <= outer.last


def file_texts(path: Path, tags: Mapping[str, str]) -> dict[str, str]:
    given = {name.lower(): text.strip("\0 ")[:LONGEST_TAG] for name, text in tags.items()}
    # Some programs copy the time of writing into `date`.
    if given.get("date", "")[:10] == given.get("creation_time", "")[:10]:
        given.pop("date", None)
    texts = {}
    for field, tag_names in TAGS.items():
        for text in (given.get(name, "") for name in reversed(tag_names)):
            text = _tag_date(text) if field in DATE_FIELDS else text
            if text and not BOILERPLATE.fullmatch(text):
                texts[field] = text
    named, tagged = date_in_name(as_text(path.stem)), read_date(texts.get("broadcast", ""))
    # A person chose the name, so a tag may only make its date more precise.
    if named and not (tagged and _within(tagged, named)):
        texts["broadcast"] = str(named)
    return texts


def date_in_name(name: str) -> Period | None:
    name = SERIAL.sub(" ", name.lower())
    for pattern in DATES_IN_NAMES:
        end = "" if "(?=" in pattern else r"(?!\d)"
        for found in re.finditer(rf"(?<!\d){pattern}{end}", name):
            if period := _sure_date(found[0]):
                return period
    return None


def _tag_date(text: str) -> str:
    return str(_sure_date(text) or "")


def _sure_date(text: str) -> Period | None:
    """With nobody to ask whether the day or the month comes first, only the year is kept."""
    with suppress(DateError):
        try:
            period = read_date(text)
        except AmbiguousDateError:
            either = read_date(text, "day-first")
            period = either and Period.of(either.first.year)
        if period and period.first <= date.today():
            return period
    return None
