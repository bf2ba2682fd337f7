"""Keeps what a file says apart from what was imported, so that neither overwrites the other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Literal, Self

from sqlalchemy import Connection, select

from catalog.description.dates import Period, read_date
from catalog.description.tables import descriptions, names, statements
from catalog.description.terms import key
from catalog.description.words import set_catalogue_words, tidy

Origin = Literal["file", "import"]
DATE_FIELDS = ("broadcast", "event")
IDS_AT_ONCE = 10_000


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


def state(connection: Connection, video_id: int, origin: Origin, texts: Mapping[str, str]) -> None:
    """Replaces what `origin` said of these fields. An empty text takes it back."""
    own = {"video_id": video_id, "origin": origin}
    connection.execute(statements.delete().filter_by(**own).where(statements.c.field.in_(texts)))
    rows = [own | {"field": f, "value": tidy(text)} for f, text in texts.items() if text.strip()]
    if rows:
        connection.execute(statements.insert(), rows)
    _derive(connection, video_id, description_of(connection, [video_id])[video_id])


def _derive(connection: Connection, video_id: int, described: Description) -> None:
    for table in (descriptions, names):
        connection.execute(table.delete().where(table.c.video_id == video_id))
    days = {
        f"{field}_{edge}": day.isoformat()
        for field in DATE_FIELDS
        if (period := getattr(described, field))
        for edge, day in vars(period).items()
    }
    connection.execute(descriptions.insert(), {"video_id": video_id, **days})
    named = [("place", place.strip()) for place in re.split("[,;/|()、]", described.place or "")]
    named += [("programme", described.programme or ""), ("channel", described.channel or "")]
    distinct = {(key(name), field): name for field, name in named if key(name)}
    if distinct:
        rows = [{"terms": t, "field": field, "name": name} for (t, field), name in distinct.items()]
        connection.execute(names.insert().values(video_id=video_id), rows)
    texts = {field: text for field, text in vars(described).items() if isinstance(text, str)}
    set_catalogue_words(connection, video_id, texts)


def known_names(connection: Connection, field: str, most: int = 300) -> list[str]:
    """The programmes or channels, for a form to suggest."""
    distinct = select(names.c.name).filter_by(field=field).distinct().order_by(names.c.name)
    return list(connection.scalars(distinct.limit(most)))
