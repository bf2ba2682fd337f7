"""Which videos have an encoder's vectors, and in what state each is."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, func, select

from catalog.tables import removals, videos

# The serial alone would not do: another database, or a restored one, gives out the same numbers.
_STATES = select(*videos.c["id", "serial", "encoder", "content", "shot_count", "detectors"])
_CHANGED = _STATES.where(videos.c.serial >= bindparam("serial"))
_REMOVED = select(*removals.c["video", "serial"]).where(removals.c.serial >= bindparam("serial"))
_NEXT_ENCODER = (
    select(videos.c.encoder)
    .where(videos.c.shot_count > 0, videos.c.encoder > bindparam("after"))
    .order_by(videos.c.encoder)
    .limit(1)
)


@dataclass(frozen=True, eq=False)
class Roster:
    encoder: str
    ids: NDArray[np.int64]
    """In rising order."""
    marks: NDArray[np.int64]
    """Each stands for one state of its video's results."""
    recent: frozenset[tuple[Any, ...]]
    """The state of the video that was changed last, and the removals since."""

    @classmethod
    def read(cls, connection: Connection, encoder: str) -> Self:
        newest = select(func.coalesce(func.max(videos.c.serial), 0))
        recent = _events_from(connection, connection.scalar(newest) or 0)
        states = connection.execute(_STATES.where(videos.c.encoder == encoder)).all()
        nothing = np.empty(0, np.int64)
        return cls(encoder, nothing, nothing, frozenset(recent))._after(states)

    def caught_up(self, connection: Connection) -> Self | None:
        """Reads only what changed. None unless what the connection sees follows from this."""
        events = _events_from(connection, min((event[1] for event in self.recent), default=0))
        if not self.recent <= events:
            return None
        if events == self.recent:
            return self
        newest = max((event[1] for event in events if len(event) > 2), default=0)
        recent = frozenset(event for event in events if event[1] >= newest)
        return replace(self, recent=recent)._after(events)

    def _after(self, events: Collection[Sequence[Any]]) -> Self:
        kept = ~np.isin(self.ids, [event[0] for event in events])
        own = [event for event in events if len(event) > 2 and event[2] == self.encoder]
        ids = np.hstack([self.ids[kept], np.array([state[0] for state in own], np.int64)])
        marks = np.hstack([self.marks[kept], np.array([_mark(state) for state in own], np.int64)])
        order = np.argsort(ids, kind="stable")
        return replace(self, ids=ids[order], marks=marks[order])

    def marks_of(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """-1 for a video that is not listed."""
        if not len(self.ids):
            return np.full(len(ids), -1)
        positions = np.searchsorted(self.ids, ids).clip(max=len(self.ids) - 1)
        return np.where(self.ids[positions] == ids, self.marks[positions], -1)


def _mark(state: Sequence[Any]) -> int:
    return int(state[1]) % 2**31 << 32 | zlib.crc32(repr(tuple(state)).encode())


def _events_from(connection: Connection, serial: int) -> set[tuple[Any, ...]]:
    """The states of videos, and a pair of id and serial for each removal."""
    found = (connection.execute(each, {"serial": serial}) for each in (_CHANGED, _REMOVED))
    return {tuple(row) for rows in found for row in rows}


def stored_encoders(connection: Connection) -> Iterator[str]:
    """One step in an SQL index for each, where DISTINCT would visit every video."""
    encoder = ""
    while encoder := connection.scalar(_NEXT_ENCODER, {"after": encoder}) or "":
        yield encoder
