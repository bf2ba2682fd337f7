"""Keeps what a file says apart from what was imported, so that neither overwrites the other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Literal, Self

from sqlalchemy import Connection, Select, bindparam, func, select

from catalog.description.dates import Period, read_date
from catalog.description.tables import add_rows, delete_rows, descriptions, names, statements
from catalog.description.terms import key
from catalog.description.words import set_catalogue_words, tidy
from catalog.search_index import outlines

Origin = Literal["file", "import"]
DATE_FIELDS = ("broadcast", "event")
IDS_AT_ONCE = 10_000
LONGEST_NAME = 2000
"""In bytes. PostgreSQL cannot index a much longer one. It is still found as words."""


@dataclass(frozen=True)
class Description:
    title: str | None = None
    description: str | None = None
    place: str | None = None
    keywords: str | None = None
    programme: str | None = None
    channel: str | None = None
    broadcast: Period | None = None
    """As text it is ISO 8601, as precise as it is known: 2002, 2002-08 or 2002-08-13."""
    event: Period | None = None

    @classmethod
    def of_texts(cls, texts: Mapping[str, str]) -> Self:
        dates = {name: read_date(texts[name]) for name in DATE_FIELDS if name in texts}
        return cls(**{**texts, **dates})  # type: ignore[arg-type]

    def as_texts(self) -> dict[str, str | None]:
        return {name: value and str(value) for name, value in vars(self).items()}


FIELDS = tuple(field.name for field in fields(Description))


def description_of(connection: Connection, video_ids: Iterable[int]) -> dict[int, Description]:
    """One for every id, empty where nothing is known."""
    wanted = list(set(video_ids))
    texts: dict[int, dict[str, str]] = defaultdict(dict)
    # What was imported comes last, and so outranks the file's own.
    ranked = select(statements).order_by(statements.c.origin == "import")
    for first in range(0, len(wanted), IDS_AT_ONCE):
        some = statements.c.video_id.in_(wanted[first : first + IDS_AT_ONCE])
        for row in connection.execute(ranked.where(some)):
            texts[row.video_id][row.field] = row.value
    return {video_id: Description.of_texts(texts[video_id]) for video_id in wanted}


def state(connection: Connection, origin: Origin, said: Mapping[int, Mapping[str, str]]) -> None:
    """Replaces what `origin` said of these fields of these videos. An empty text takes it back."""
    rows = [
        {"video_id": video_id, "origin": origin, "field": field, "value": tidy(text)}
        for video_id, texts in said.items()
        for field, text in texts.items()
    ]
    if not rows:
        return
    same = (column == bindparam(column.name) for column in statements.primary_key)
    connection.execute(statements.delete().where(*same), rows)
    add_rows(connection, statements, [row for row in rows if row["value"]])
    described = description_of(connection, said)
    for table, rows_of in ((descriptions, _days), (names, _names)):
        delete_rows(connection, table, described)
        derived = [{"video_id": i, **row} for i, each in described.items() for row in rows_of(each)]
        add_rows(connection, table, derived)
    set_catalogue_words(connection, {i: _worded(each) for i, each in described.items()})
    periods = {i: each.broadcast or each.event for i, each in described.items()}
    days = {i: each.first.isoformat() if each else None for i, each in periods.items()}
    outlines.redate_outlines(connection, days)


def imported_texts(connection: Connection, video_id: int) -> dict[str, str]:
    imported = select(statements).filter_by(video_id=video_id, origin="import")
    return {row.field: row.value for row in connection.execute(imported.order_by("field"))}


def add_imported(connection: Connection, video_id: int, texts: Mapping[str, str]) -> None:
    """Only fills the fields that no import has."""
    known = imported_texts(connection, video_id)
    state(connection, "import", {video_id: {f: t for f, t in texts.items() if f not in known}})


def _days(described: Description) -> list[dict[str, str | None]]:
    periods = {field: getattr(described, field) for field in DATE_FIELDS}
    return [
        {
            f"{field}_{edge}": period and getattr(period, edge).isoformat()
            for field, period in periods.items()
            for edge in ("first", "last")
        }
    ]


def _names(described: Description) -> list[dict[str, str]]:
    named = [("place", place.strip()) for place in re.split("[,;/|()、]", described.place or "")]
    named += [("programme", described.programme or ""), ("channel", described.channel or "")]
    distinct = {(key(name), field): name for field, name in named}
    return [
        {"terms": terms, "field": field, "name": name}
        for (terms, field), name in distinct.items()
        if terms and max(len(terms.encode()), len(name.encode())) <= LONGEST_NAME
    ]


def _worded(described: Description) -> dict[str, str]:
    return {field: text for field, text in vars(described).items() if isinstance(text, str)}


def _distinct_names() -> Select[str]:
    """Skips from each name to the next, where DISTINCT would read a row for every video."""
    least = select(func.min(names.c.name).label("name")).where(names.c.field == bindparam("field"))
    found = least.cte(recursive=True)
    following = least.where(names.c.name > found.c.name).scalar_subquery()
    found = found.union_all(select(following).where(found.c.name.is_not(None)))
    return select(found.c.name).where(found.c.name.is_not(None)).limit(bindparam("most"))


_DISTINCT_NAMES = _distinct_names()


def known_names(connection: Connection, field: str, most: int = 300) -> list[str]:
    """The programmes or channels, for a form to suggest."""
    return list(connection.scalars(_DISTINCT_NAMES, {"field": field, "most": most}))
