"""All the SQL of search that only SQLite understands."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import (
    DDL,
    JSON,
    ColumnElement,
    Integer,
    Select,
    Text,
    cast,
    column,
    event,
    func,
    or_,
    select,
    table,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from catalog.clips import Run
from catalog.description.tables import words

_word_index = table("word_index", column("rowid", Integer), column("terms"))
# Migration 0004 makes the same, with the triggers that keep it in step.
_CREATE = (
    "CREATE VIRTUAL TABLE word_index USING fts5"
    "(terms, content='words', content_rowid='id', tokenize='ascii', columnsize=0)"
)
event.listen(words, "after_create", DDL(_CREATE).execute_if(dialect="sqlite"))  # type: ignore[no-untyped-call]


class _Either(ColumnElement[Any]):
    inherit_cache = False

    def __init__(self, sqlite: Any, postgresql: Any) -> None:
        self.sqlite, self.postgresql = sqlite, postgresql


@compiles(_Either)
def _either(element: _Either, compiler: Any, **options: Any) -> str:
    return str(compiler.process(getattr(element, compiler.dialect.name), **options))


class json_each(FunctionElement[Any]):  # noqa: N801
    name = "json_each"
    inherit_cache = True


@compiles(json_each)
def _json_each(element: json_each, compiler: Any, **options: Any) -> str:
    listed = compiler.process(element.clauses, **options)
    if compiler.dialect.name == "sqlite":
        return f"json_each({listed})"
    return f"json_array_elements(CAST({listed} AS json))"


def holding_any(phrases: Iterable[Sequence[str]]) -> Select[int]:
    """The ids of the `words` that hold one of these runs of terms. No term holds a quote."""
    joined = [" ".join(phrase) for phrase in phrases]
    expression = " OR ".join(f'"{phrase}"' for phrase in joined)
    indexed = select(_word_index.c.rowid).where(_word_index.c.terms.match(expression))
    each = words.alias()
    padded = " " + each.c.terms + " "
    scanned = or_(*(func.strpos(padded, f" {phrase} ") > 0 for phrase in joined))
    return select(each.c.id).where(_Either(each.c.id.in_(indexed), scanned)).order_by(each.c.id)


def as_rows(runs: Iterable[Run]) -> Select[int, int, float, float, float]:
    """Hands clips that were worked out in Python to SQL, as one parameter."""
    each = json_each(json.dumps(list(runs))).table_valued(column("value", JSON))
    cells = (
        (each.c.value[n].as_integer() if n < 2 else each.c.value[n].as_float()).label(name)
        for n, name in enumerate(Run._fields)
    )
    # Materialised, or each use of a column would parse its JSON again.
    return select(select(*cells).cte().prefix_with("MATERIALIZED"))


def as_ids(ids: Iterable[int]) -> Select[int]:
    """Any number of them, as one parameter."""
    each = json_each(json.dumps(sorted(ids))).table_valued("value")
    return select(cast(cast(each.c.value, Text), Integer))
