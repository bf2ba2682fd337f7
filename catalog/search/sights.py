"""What the pictures say to a request. In a large archive the hits come in bands, best first.

The bands have fixed sizes, so every page of a search, and its export, list the same clips.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field

from sqlalchemy import Connection

from catalog.search.errors import MatcherUnavailableError
from catalog.search.likeness import Moment, Picture
from catalog.search.pictures import Hits, PictureSearch, Place, Scope, beyond
from catalog.search.query import Part, Query

Matches = dict[Place, float]
Sight = Part | None
"""None stands for the likeness."""

BANDS = (5000, 20_000, 80_000, None)
"""How many spans have been taken by the end of each."""


@dataclass
class Band:
    places: set[Place] = field(default_factory=set)
    """Each is a hit of some sight."""
    matches: dict[Sight, Matches] = field(default_factory=dict)
    """Complete for those places."""
    floor: float | None = None
    """Later bands have nothing better. None if there are no more."""

    @property
    def videos(self) -> set[int]:
        return {video_id for video_id, _ in self.places}


class Sights:
    def __init__(
        self,
        pictures: PictureSearch,
        connection: Connection,
        query: Query,
        like: Moment | Picture | None,
        scope: Callable[[], Collection[int] | None],
        whole_runs: bool,
    ) -> None:
        """With `whole_runs`, a band takes in the hits next to its own, at the price of looking."""
        self._whole_runs = whole_runs
        self._pictures, self._connection, self._query = pictures, connection, query
        self.notes: list[str] = []
        self.failure: MatcherUnavailableError | None = None
        """Without the matcher, the words may still answer. If they do not, that is an error."""
        self.wanted: list[Sight] = []
        """A part that no picture shows is left out of these, and to its words."""
        self.unwanted: list[Part] = []
        self.seen: dict[Sight, Matches] = defaultdict(dict)
        """Every match that a band has held."""
        self._videos = scope() if like or query.uses_pictures else None
        self._alike: Matches | None = None
        if like:
            alike, self.notes = pictures.like(connection, like, self._scope(None))
            self._alike = _matches(alike)
        try:
            found = self._sort_parts()
        except MatcherUnavailableError as error:
            parts = [part for part in query.parts if part.uses_pictures]
            self.notes.insert(0, f"Only words were searched, as {error}")
            self.failure = error if any(not part.excluded for part in parts) else None
            self.wanted = [p for p in parts if p.kind == "pictures" and not p.excluded]
            self.unwanted, found = [], dict.fromkeys(self.wanted, ({}, None))
        if self._alike is None:
            self.first = self._band(found)
        else:
            self.wanted.append(None)
            self.first = self._band({None: (self._alike, None)} | found)

    def later(self) -> Iterator[Band]:
        band, taken = self.first, set(self.first.places)
        for size in BANDS[1:]:
            if band.floor is None:
                return
            band = self._band(self._best(self._scope(size)), taken)
            taken |= band.places
            yield band

    def within(self, video_ids: Collection[int]) -> Band:
        """Has all the hits of these videos."""
        if self.first.floor is None:
            return self.first
        return self._band(self._best(Scope(video_ids, self._query.uses_floods)))

    def ruled_out_at(self, places: Collection[Place]) -> set[Place]:
        return {place for part in self.unwanted for place in self._at(part, places)}

    def ruled_out_in(self, video_ids: Collection[int]) -> set[Place]:
        scope = Scope(video_ids)
        return {place for part in self.unwanted for place in self._showing(part, scope)[0]}

    def _sort_parts(self) -> dict[Sight, tuple[Matches, float | None]]:
        found: dict[Sight, tuple[Matches, float | None]] = {}
        for part in self._query.parts:
            if part.uses_pictures and part.excluded:
                self.unwanted += [part] * self._is_shown(part)
            elif part.uses_pictures:
                leads = self._alike is None
                best = self._showing(part, self._scope(BANDS[0])) if leads else ({}, None)
                unknown = not leads or self._videos is not None
                shown = best != ({}, None) or (unknown and self._is_shown(part))
                if shown or part.kind == "pictures":
                    self.wanted.append(part)
                    found |= {part: best} if leads else {}
        return found

    def _is_shown(self, part: Part) -> bool:
        return self._showing(part, Scope(None, self._query.uses_floods, 1)) != ({}, None)

    def _scope(self, size: int | None) -> Scope:
        return Scope(self._videos, self._query.uses_floods, size)

    def _best(self, scope: Scope) -> dict[Sight, tuple[Matches, float | None]]:
        return {part: self._showing(part, scope) for part in self.wanted if part}

    def _band(
        self, found: dict[Sight, tuple[Matches, float | None]], taken: Iterable[Place] = ()
    ) -> Band:
        places = set[Place]().union(*(matches for matches, _ in found.values())).difference(taken)
        floors = [floor for _, floor in found.values() if floor is not None]
        band = Band(places, {}, max(floors, default=None))
        if floors and self._whole_runs:
            self._grow(places, found)
        for sight in self.wanted:
            matches, floor = found.get(sight, ({}, 1.0))
            if sight and floor is not None and len(self.wanted) > 1:
                matches = matches | self._at(sight, places - matches.keys())
            band.matches[sight] = {place: matches[place] for place in places & matches.keys()}
            self.seen[sight] |= band.matches[sight]
        return band

    def _grow(self, places: set[Place], found: dict[Sight, tuple[Matches, float | None]]) -> None:
        edge, tried = set(places), set(places)
        while edge := {(video, span + step) for video, span in edge for step in (-1, 1)} - tried:
            tried |= edge
            asked, edge = [place for place in edge if place[1] >= 0], set()
            for sight, (matches, _) in found.items():
                hits = self._at(sight, asked) if sight else {}
                matches |= hits
                edge |= hits.keys()
            places |= edge

    def _showing(self, part: Part, scope: Scope) -> tuple[Matches, float | None]:
        """The hits, and the rank of the worst if some were left out."""
        text, word = self._query.scene(part), self._query.flood_word
        (hits,), notes = self._pictures.showing(self._connection, [text], scope, word)
        self.notes = list(dict.fromkeys(self.notes + notes))
        ranks = (min(run.score if scope.floods_only else 1, match) for run, match in hits.values())
        return _matches(beyond(hits, hits.beside) if word else hits), min(
            ranks
        ) if hits.more else None

    def _at(self, part: Part, places: Iterable[Place]) -> Matches:
        hits = self._pictures.showing_at(self._connection, self._query.scene(part), places)
        if word := self._query.flood_word:
            hits = beyond(hits, self._pictures.showing_at(self._connection, word, hits))
        return _matches(hits)


def _matches(hits: Hits) -> Matches:
    return {place: match for place, (_, match) in hits.items()}
