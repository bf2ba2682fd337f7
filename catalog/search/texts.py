"""Reads the rows of `words` that the index points to."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import Connection, Row, Select, select

from catalog.description.tables import words
from catalog.value_lists import as_pairs, paired


def _at_times() -> Select[Any]:
    table, video_id, milliseconds = paired("times")
    start = words.c.start.between((milliseconds - 1) * 0.001, (milliseconds + 1) * 0.001)
    there = (words.c.video_id == video_id) & words.c.lasting.in_([False, True]) & start
    return select(words, milliseconds.label("at")).select_from(table).join(words, there)


_AT_TIMES = _at_times()


def texts_at(
    connection: Connection, times: Iterable[tuple[int, int]]
) -> Iterator[tuple[tuple[int, int], Row[Any]]]:
    """Those that begin at each video's millisecond. The catalogue's begin at 0."""
    for row in connection.execute(_AT_TIMES, {"times": as_pairs(set(times))}).all():
        yield (row.video_id, row.at), row
