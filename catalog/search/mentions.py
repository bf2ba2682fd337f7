"""Reads from the index where words are said, noted or catalogued in some videos."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Row, Select, bindparam, select

from catalog.search.word_matches import Phrase, Sought
from catalog.search_index.postings import filed_as
from catalog.search_index.span_sets import EVERY_SPAN, between, keys_in, unpack
from catalog.search_index.tables import PLACE, POSITION, postings
from catalog.value_lists import as_list, listed
from catalog.vector_index.hits import Keys, are_in

Videos = NDArray[np.int64]
Places = NDArray[np.void]
MOST_HINTS = 6
# Reading on past a video that is not asked for costs about this much less than seeking one.
DENSE = 4


def hints(all_sought: Iterable[Sought], catalogued: bool = False) -> Iterator[Select[int]]:
    """A video that has all these words is in each of these selections."""
    needs = (need for sought in all_sought for need in sought.needs)
    timed = postings.c.timed.in_([False] if catalogued else [False, True])
    for need in islice(needs, MOST_HINTS):
        yield select(postings.c.video_id).where(postings.c.term.in_(map(filed_as, need)), timed)


@cache
def _reading(terms: int, columns: tuple[str, ...], dense: bool) -> Select[Any]:
    video = postings.c.video_id
    of_term = select(video, *postings.c[columns]).where(
        postings.c.term.in_([bindparam(f"term{number}") for number in range(terms)]),
        postings.c.timed == bindparam("timed"),
    )
    if dense:
        return of_term.where(video.between(bindparam("least"), bindparam("most")))
    return of_term.where(video.in_(listed("videos")))


class Mentions:
    """Each read is made when it is first needed, and kept."""

    def __init__(self, connection: Connection, video_ids: Iterable[int]) -> None:
        self._connection = connection
        self._videos = set(video_ids)
        self.catalogued = cache(self._catalogued)
        self.timed = cache(self._timed)
        self.places = cache(self._places)

    def spans(self, all_sought: Sequence[Sought]) -> dict[int, int]:
        """Those of each video that have all these words. One of the catalogue is in every span."""
        first, *others = all_sought
        common = self.timed(first, "spans") | dict.fromkeys(self.catalogued(first), EVERY_SPAN)
        if common and others:
            rest = self.spans(others)
            return {
                video_id: common[video_id] & rest[video_id] for video_id in common.keys() & rest
            }
        return common

    def are_at(self, all_sought: Iterable[Sought], keys: Keys) -> NDArray[np.bool_]:
        """`spans` for single ones."""
        found = np.ones(len(keys), bool)
        for sought in all_sought:
            if found.any():
                timed = are_in(keys, keys_in(self.timed(sought, "spans")))
                found &= timed | np.isin(keys >> 32, list(self.catalogued(sought)))
        return found

    def _places(self, sought: Sought, timed: bool = True) -> tuple[Videos, Places]:
        """The video and the place of every occurrence."""
        if sought.phrase:
            return self._of_phrase(sought.phrase, timed)
        rows = self._read(sought.needs[0], timed, "places")
        return _unpacked(rows, 1, PLACE)

    def _catalogued(self, sought: Sought) -> set[int]:
        if sought.phrase:
            return set(self.places(sought, timed=False)[0].tolist())
        return {row[0] for row in self._read(sought.needs[0], False, "spans")}

    def _timed(self, sought: Sought, column: str) -> dict[int, int]:
        """The spans of each video that it touches, by the `spans` or the `cores` of its texts."""
        found: dict[int, int] = defaultdict(int)
        if sought.phrase:
            videos, places = self.places(sought)
            edges = ("first", "last") if column == "spans" else ("core_first", "core_last")
            runs = map(between, *(places[edge].tolist() for edge in edges))
            for video_id, run in zip(videos.tolist(), runs, strict=True):
                found[video_id] |= run
        else:
            for video_id, packed in self._read(sought.needs[0], True, column):
                found[video_id] |= unpack(packed)
        return found

    def _of_phrase(self, phrase: Phrase, timed: bool) -> tuple[Videos, Places]:
        """A phrase is at the place of its longest term, should it run over two captions."""
        leading, *others = sorted(range(len(phrase)), key=lambda place: -len(phrase[place]))
        rows = self._read([phrase[leading]], timed, "positions", "places")
        (videos, positions), (_, places) = _unpacked(rows, 1, POSITION), _unpacked(rows, 2, PLACE)
        keys, kept = videos << 32 | positions, np.arange(len(videos))
        for other in others:
            among = set(np.unique(videos[kept]).tolist())
            rows = self._read([phrase[other]], timed, "positions", among=among)
            if not rows:
                return videos[:0], places[:0]
            there, theirs = _unpacked(sorted(rows, key=itemgetter(0)), 1, POSITION)
            there <<= 32
            there |= theirs
            asked = keys[kept] + (other - leading)
            kept = kept[there.take(there.searchsorted(asked), mode="clip") == asked]
        return videos[kept], places.take(kept)

    def _read(
        self, terms: list[str], timed: bool, *columns: str, among: set[int] | None = None
    ) -> list[Any]:
        among = self._videos if among is None else among
        if not among:
            return []
        least, most = min(among), max(among)
        # Only a short column is worth reading in vain.
        slack = DENSE if columns[0] in ("spans", "cores") else 1.25
        dense = most - least < slack * len(among)
        which = {"least": least, "most": most} if dense else {"videos": as_list(sorted(among))}
        asked = {f"term{number}": filed_as(term) for number, term in enumerate(terms)}
        reading = _reading(len(terms), columns, dense)
        rows = self._connection.execute(reading, {**asked, **which, "timed": timed}).all()
        return [row for row in rows if row[0] in among]


def _unpacked(
    rows: Sequence[Row[Any]], column: int, kind: np.dtype[Any]
) -> tuple[Videos, NDArray[Any]]:
    """The entries of a packed column, each with its video."""
    blobs = [row[column] for row in rows]
    counts = np.fromiter(map(len, blobs), np.int64) // kind.itemsize
    videos = np.array([row[0] for row in rows], np.int64).repeat(counts)
    return videos, np.frombuffer(b"".join(blobs), kind)
