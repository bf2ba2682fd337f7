"""All the SQL of search that only SQLite understands."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import (
    DDL,
    ColumnElement,
    Double,
    Integer,
    Select,
    cast,
    column,
    event,
    func,
    select,
    table,
)

from catalog.clips import Run
from catalog.description.tables import words

_word_index = table("word_index", column("rowid", Integer), column("terms"))
# Migration 0004 makes the same, with the triggers that keep it in step.
_CREATE = (
    "CREATE VIRTUAL TABLE word_index USING fts5"
    "(terms, content='words', content_rowid='id', tokenize='ascii', columnsize=0)"
)
event.listen(words, "after_create", DDL(_CREATE))  # type: ignore[no-untyped-call]


def holding_any(phrases: Iterable[Sequence[str]]) -> Select[int]:
    """The ids of the `words` that hold one of these runs of terms. No term holds a quote."""
    expression = " OR ".join(f'"{" ".join(phrase)}"' for phrase in phrases)
    return select(_word_index.c.rowid).where(_word_index.c.terms.match(expression))


def as_rows(runs: Iterable[Run]) -> Select[int, int, float, float, float]:
    """Hands clips that were worked out in Python to SQL, as one parameter."""
    each = func.json_each(json.dumps(list(runs))).table_valued("value")
    kinds = (Integer, Integer, Double, Double, Double)
    cells: Iterable[ColumnElement[Any]] = (
        cast(func.json_extract(each.c.value, f"$[{place}]"), kind).label(name)
        for place, (name, kind) in enumerate(zip(Run._fields, kinds, strict=True))
    )
    # Materialised, or each use of a column would parse its JSON again.
    return select(select(*cells).cte().prefix_with("MATERIALIZED"))


def as_ids(ids: Iterable[int]) -> Select[int]:
    """Any number of them, as one parameter."""
    return select(func.json_each(json.dumps(sorted(ids))).table_valued("value").c.value)
