"""Reads the videos that a request allows, in the order of its results, a batch at a time."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, Select, func, literal, select, tuple_

from catalog.search_index.tables import outlines
from catalog.value_lists import as_ids

ORDERS = {
    "id": outlines.c.video_id,
    "flood": outlines.c.by_flood,
    "newest": outlines.c.by_newest,
    "oldest": outlines.c.by_oldest,
}
FEW = 500
MOST_LISTED = 20_000
_LAST_ID = select(func.max(outlines.c.video_id))


class Outline(NamedTuple):
    video_id: int
    key: Any
    """Its place in the order."""
    span_count: int
    shown: int
    packed: bytes
    """Its `floods`, if the walk is of floods, and else its `cuts`."""


@dataclass(frozen=True)
class Walk:
    """A demand that few videos meet lists them. One that many meet is tested on the way."""

    connection: Connection
    few: int
    only: frozenset[int] | None = None
    conditions: tuple[ColumnElement[bool], ...] = ()

    @classmethod
    def of_all(cls, connection: Connection) -> Self:
        # If a tenth of the videos will do, a walk meets enough of them soon.
        tenth = (connection.scalar(_LAST_ID) or 0) // 10
        return cls(connection, min(max(FEW, tenth), MOST_LISTED))

    def listed(self, videos: Select[int], most: int | None = None) -> set[int] | None:
        """None if they are many."""
        most = most or self.few
        found = self.connection.scalars(videos.limit(most + 1)).all()
        return set(found) if len(found) <= most else None

    def among(self, video_ids: Iterable[int] | None) -> Self:
        if video_ids is None:
            return self
        chosen = frozenset(video_ids)
        return replace(self, only=chosen if self.only is None else self.only & chosen)

    def within(self, videos: Select[int]) -> Self:
        if (few := self.listed(videos)) is not None:
            return self.among(few)
        return self.where(_has(videos))

    def without(self, videos: Select[int]) -> Self:
        return self.where(~_has(videos))

    def near(self, hints: Iterable[Select[int]]) -> Self:
        """Leaves out other videos where that is quick. The caller still has to test each."""
        walk = self
        for videos in hints:
            if walk.only is not None and len(walk.only) < FEW // 10:
                break
            walk = walk.among(self.listed(videos))
        return walk

    def where(self, condition: ColumnElement[bool]) -> Self:
        return replace(self, conditions=(*self.conditions, condition))

    def scope(self, even_all: bool = False) -> Collection[int] | None:
        """The videos that it allows, unless they are all or too many."""
        if self.only is None and not self.conditions and not even_all:
            return None
        return self.listed(self._allowed(select(outlines.c.video_id)), MOST_LISTED)

    def batches(
        self, order: str, sizes: Iterable[int], floods: bool = False
    ) -> Iterator[list[Outline]]:
        """With `floods`, only the videos that have some."""
        if self.only is not None and not self.only:
            return
        key, video = ORDERS[order], outlines.c.video_id
        packed = outlines.c.floods if floods else outlines.c.cuts
        rest = every = self._allowed(
            select(video, key.label("key"), *outlines.c["span_count", "shown"], packed)
            .where(*[outlines.c.by_flood < 0] * floods)
            .order_by(*dict.fromkeys([key, video]))
        )
        for size in sizes:
            batch = list(map(Outline._make, self.connection.execute(rest.limit(size)).all()))
            if batch:
                yield batch
            if len(batch) < size:
                return
            last = batch[-1]
            later = tuple_(key, video) > tuple_(literal(last.key), literal(last.video_id))
            rest = every.where(video > last.video_id if key is video else later)

    def _allowed(self, videos: Select[Any]) -> Select[Any]:
        if self.only is not None:
            videos = videos.where(outlines.c.video_id.in_(as_ids(sorted(self.only))))
        return videos.where(*self.conditions)


def _has(videos: Select[int]) -> ColumnElement[bool]:
    return videos.where(videos.selected_columns[0] == outlines.c.video_id).exists()
