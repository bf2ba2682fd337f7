"""Sorts a request's parts by how each is answered."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from sqlalchemy import Connection

from catalog.search.filters import dated_within, video_demands
from catalog.search.mentions import hints
from catalog.search.pace import Pace
from catalog.search.pictures import PictureSearch
from catalog.search.query import Query
from catalog.search.region import region_of
from catalog.search.request import SearchRequest
from catalog.search.sights import Sight, Sights
from catalog.search.walk import Walk
from catalog.search.word_matches import Sought, sought_by


@dataclass(frozen=True)
class Plan:
    connection: Connection
    sort: str
    pace: Pace
    walk: Walk
    """The videos that the filters and dates allow."""
    sights: Sights
    wanted: list[Sought]
    """A clip must have all these words."""
    unwanted: list[list[Sought]]
    """And not all those of any of these lists."""
    in_place_of: dict[Sight, list[Sought]]
    """The words that will do for a sight, if any will."""
    no_floods: bool

    @classmethod
    def of(
        cls,
        connection: Connection,
        request: SearchRequest,
        query: Query,
        pictures: PictureSearch,
        pace: Pace,
    ) -> Self:
        asked = [part for part in query.parts if not part.excluded]
        barred = [part for part in query.parts if part.excluded]
        walk = Walk.of_all(connection)
        for videos in video_demands(request.filters, request.topic):
            walk = walk.within(videos)
        for part in query.parts:
            if part.kind == "date" and part.period:
                dated = dated_within(part.period)
                walk = walk.without(dated) if part.excluded else walk.within(dated)
        wanted = [sought for part in asked if part.kind == "words" for sought in sought_by(part)]
        walk = walk.near(hints(wanted))
        either = {part: sought_by(part) for part in asked if part.kind == "both"}
        # Words count for a whole story of floods, and a likeness says itself where to look.
        narrowing = [] if query.uses_floods or request.like else wanted
        region = partial(region_of, walk, narrowing, either.values())
        sights = Sights(pictures, connection, request, query, region)
        unseen = [s for part, words in either.items() if part not in sights.wanted for s in words]
        return cls(
            connection,
            request.sort,
            pace,
            walk.near(hints(unseen)),
            sights,
            wanted + unseen,
            [sought_by(part) for part in barred if part.kind in ("words", "both")],
            {part: words for part, words in either.items() if part in sights.wanted},
            any(part.kind == "flood" for part in barred),
        )

    def pictured(self) -> Walk:
        """Has every video in which the sights are met, by pictures or by words."""
        if not self.sights.wanted or self.sights.first.floor is not None:
            return self.walk
        worded = self.worded().only
        return self.walk if worded is None else self.walk.among(worded | self.sights.first.videos)

    def worded(self) -> Walk:
        """Has every video in which words alone meet the sights."""
        if len(self.in_place_of) < len(self.sights.wanted):
            return self.walk.among(())
        return self.walk.near(hints(s for words in self.in_place_of.values() for s in words))
