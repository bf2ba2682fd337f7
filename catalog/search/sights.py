"""What the pictures say to a request. In a large archive the hits come in bands, best first.

The bands have fixed sizes, so every page of a search, and its export, list the same clips. A band
takes in the hits next to its own, so it has whole runs.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from catalog.search.errors import MatcherUnavailableError
from catalog.search.pictures import PictureSearch, beyond
from catalog.search.query import Part, Query
from catalog.search.request import SearchRequest
from catalog.vector_index.asking import Scope
from catalog.vector_index.hits import NO_KEYS, Found, Hits, Keys, are_in, union, without

Sight = Part | None
"""None stands for the likeness."""

BANDS = (10_000, 25_000, 100_000, None)
"""How many of the best spans have been taken by the end of each."""
SCORED_EXACTLY = 600
"""The index's own scores do for the rest."""


@dataclass
class Band:
    places: Keys = field(default_factory=NO_KEYS.copy)
    """Each is a hit of some sight."""
    matches: dict[Sight, Hits] = field(default_factory=dict)
    """Complete for those places."""
    floor: float | None = None
    """Later bands have nothing better. None if there are no more."""

    @cached_property
    def videos(self) -> set[int]:
        return set(union(self.places >> 32).tolist())


class Sights:
    def __init__(
        self,
        pictures: PictureSearch,
        connection: Connection,
        request: SearchRequest,
        query: Query,
        region: Callable[[], Scope],
    ) -> None:
        """Every clip that can be listed has a span in the `region`."""
        self._pictures, self._connection, self._query = pictures, connection, query
        self.notes: list[str] = []
        self.failure: MatcherUnavailableError | None = None
        """Without the matcher, the words may still answer. If they do not, that is an error."""
        self.wanted: list[Sight] = []
        """A part that no picture shows is left out of these, and to its words."""
        self.unwanted: list[Part] = []
        self.seen: dict[Sight, Hits] = defaultdict(Hits)
        """Every match that a band has held."""
        asks = request.like or any(p.uses_pictures and not p.excluded for p in query.parts)
        self._region = replace(region() if asks else Scope(), floods_only=query.uses_floods)
        alike = None
        if request.like:
            alike, self.notes = pictures.like(connection, request.like, self._region)
        # By date, the best are of no use unless they are all. If they are many, any video has some.
        ranked = request.sort == "rank"
        try:
            found = self._sort_parts(None if request.like else self._best(BANDS[not ranked]))
            if query.uses_pictures:
                self.notes = list(dict.fromkeys(self.notes + pictures.unsearched(connection)))
        except MatcherUnavailableError as error:
            parts = [part for part in query.parts if part.uses_pictures]
            self.notes.insert(0, f"Only words were searched, as {error}")
            self.failure = error if any(not part.excluded for part in parts) else None
            self.wanted = [p for p in parts if p.kind == "pictures" and not p.excluded]
            self.unwanted, found = [], dict.fromkeys(self.wanted, Found())
        if alike is not None:
            self.wanted.append(None)
            found[None] = replace(alike, floor=None, whole=True)
        floor = _floor(found)
        self.first = self._band(found) if ranked or floor is None else Band(floor=floor)

    def later(self) -> Iterator[Band]:
        band, taken = self.first, self.first.places
        for size in BANDS[1:]:
            if band.floor is None:
                return
            band = self._band(self._each(self._best(size)), taken)
            taken = union(taken, band.places)
            yield band

    def within(self, video_ids: Collection[int]) -> Band:
        """Has all the hits that count in these videos."""
        if self.first.floor is None:
            return self.first
        return self._band(self._each(replace(self._region.within(video_ids), exact=0)))

    def ruled_out(self, keys: Keys) -> Keys:
        return union(*(self._at(part, keys).keys for part in self.unwanted))

    def _sort_parts(self, scope: Scope | None) -> dict[Sight, Found]:
        """Without a scope, the likeness says where to look."""
        found: dict[Sight, Found] = {}
        for part in self._query.parts:
            if part.uses_pictures and part.excluded:
                self.unwanted += [part] * self._is_shown(part)
            elif part.uses_pictures:
                best = self._showing(part, scope) if scope else Found()
                unknown = scope is None or scope.videos is not None
                shown = len(best) or best.more or (unknown and self._is_shown(part))
                if shown or part.kind == "pictures":
                    self.wanted.append(part)
                    found |= {part: best} if scope else {}
        return found

    def _is_shown(self, part: Part) -> bool:
        best = self._showing(part, Scope(None, self._query.uses_floods, 1))
        return bool(len(best)) or best.more

    def _best(self, size: int | None) -> Scope:
        return replace(self._region, wanted=size, exact=SCORED_EXACTLY)

    def _each(self, scope: Scope) -> dict[Sight, Found]:
        return {part: self._showing(part, scope) for part in self.wanted if part}

    def _band(self, found: dict[Sight, Found], taken: Keys = NO_KEYS) -> Band:
        matches = {sight: found.get(sight, Found()).hits for sight in self.wanted}
        places = without(union(*(hits.keys for hits in matches.values())), taken)
        for sight, hits in matches.items():
            if sight and not (sight in found and found[sight].whole):
                matches[sight] |= self._at(sight, without(places, hits.keys), SCORED_EXACTLY)
        if len(self._region.spans) or not all(each.whole for each in found.values()):
            places = self._whole_runs(places, matches, taken)
        for sight, hits in matches.items():
            matches[sight] = hits.only(are_in(hits.keys, places))
            self.seen[sight] |= matches[sight]
        return Band(places, matches, _floor(found))

    def _whole_runs(self, places: Keys, matches: dict[Sight, Hits], taken: Keys) -> Keys:
        """Looks ever further past the ends of the runs, and adds the hits to `matches`."""
        hit, tried, reach = places, union(places, taken), 1
        while len(ends := without(union(places - 1, places + 1), tried)):
            asked = without(union(*(ends + step for step in range(1 - reach, reach))), tried)
            for sight in filter(None, list(matches)):
                hits = self._at(sight, asked)
                matches[sight], hit = matches[sight] | hits, union(hit, hits.keys)
            run = hit - np.arange(len(hit))
            places = hit[are_in(run, run[hit.searchsorted(places)])]
            tried, reach = union(tried, asked), 3 * reach
        return places

    def _showing(self, part: Part, scope: Scope) -> Found:
        text, word = self._query.scene(part), self._query.flood_word
        return beyond(self._pictures.showing(self._connection, text, scope, word))

    def _at(self, part: Part, keys: Keys, exact: int = 0) -> Hits:
        if not len(keys):
            return Hits()
        return self._showing(part, Scope((), self._query.uses_floods, None, keys, exact)).hits


def _floor(found: dict[Sight, Found]) -> float | None:
    return max((each.floor for each in found.values() if each.floor is not None), default=None)
