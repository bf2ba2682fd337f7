"""Runs the steps of a search in order."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, event

from catalog.archive import Archive
from catalog.clips import HIT
from catalog.review.rights import changed_videos
from catalog.search.clip_arrays import find_times, keys_of, settle, spans_at, videos_of
from catalog.search.details import details_of, key_frames
from catalog.search.errors import MatcherUnavailableError
from catalog.search.flood_clips import FloodClips
from catalog.search.folding import Folding
from catalog.search.histogram import histogram_of
from catalog.search.known_names import KnownNames
from catalog.search.listing import Listing
from catalog.search.matching_clips import MatchingClips
from catalog.search.pace import Pace
from catalog.search.pictures import Embedder, Matcher, PictureSearch, no_embedder
from catalog.search.plan import Plan
from catalog.search.query import Query
from catalog.search.request import SearchRequest
from catalog.search.results import Results, as_clips
from catalog.search.sieve import Sieve

COUNTED = 1000
"""Clips are counted this far, or to the end of the page if that is further."""
FILES_LOOKED_AT = 50
"""Besides those of the page. Each costs a request to its share."""


class Search:
    """Safe to share between threads. The loaders are called only when a search needs them."""

    def __init__(
        self,
        archive: Archive,
        load_matcher: Callable[[], Matcher],
        load_embedder: Callable[[], Embedder] | None = None,
    ) -> None:
        self._archive = archive
        self._pictures = PictureSearch(load_matcher, load_embedder or no_embedder, archive.folder)
        # Kept, so that the next page leaves the same files out.
        self._changed: frozenset[int] = frozenset()

    def like_picture(self, pixels: NDArray[np.uint8]) -> str:
        """The value of `like` that finds clips resembling an RGB picture."""
        return str(self._pictures.picture(pixels))

    def find(
        self,
        request: SearchRequest | str,
        offset: int = 0,
        limit: int | None = None,
        explain: bool = False,
        count_all: bool = False,
    ) -> Results:
        """`explain` adds each clip's details and the histogram."""
        if isinstance(request, str):
            request = SearchRequest.from_params({"q": request})
        page = slice(offset, None if limit is None else offset + limit)
        counted = sys.maxsize if count_all or limit is None else max(COUNTED, page.stop)
        with self._archive.reading() as connection:
            if connection.dialect.name == "postgresql":
                event.listen(connection, "before_cursor_execute", _in_binary)
            query = Query.read(request.text, KnownNames(connection))
            # Ruling things out of nothing leaves nothing.
            if not (query.asks_for_something or request.like or request.filters):
                notes = []
                with suppress(MatcherUnavailableError):
                    notes = self._pictures.unsearched(connection) if query.uses_pictures else []
                return Results(request, query, [], 0, 0, notes)
            plan, listing = self._list(connection, request, query, page, min(counted, sys.maxsize))
            found, shown = listing.clips, listing.clips[page].copy()
            if plan.sights.failure and not len(found):
                raise plan.sights.failure
            find_times(connection, shown)
            settle(connection, shown)
            scrubbed = key_frames(shown) if explain else []
            spans = spans_at(connection, keys_of(shown).tolist() + scrubbed)
            results = Results(
                request,
                query,
                as_clips(connection, query, shown, offset, spans),
                len(found),
                int((found["score"] < HIT).sum()),
                plan.sights.notes,
                total_exact=listing.complete,
                folded=listing.folded,
            )
            if not explain:
                return results
            return replace(
                results,
                details=details_of(connection, query, shown, plan.sights.seen, spans),
                histogram=histogram_of(connection, found if listing.complete else found[:COUNTED]),
            )

    def _list(
        self,
        connection: Connection,
        request: SearchRequest,
        query: Query,
        page: slice,
        counted: int,
    ) -> tuple[Plan, Listing]:
        """SQL cannot see that a file with rights has changed. If one has, it begins again."""
        by_rights = "rights" in request.filters
        changed = changed_videos(connection, self._changed) if by_rights else set()
        while True:
            # One more than is counted tells whether there are more.
            plan = Plan.of(connection, request, query, self._pictures, Pace(counted + 1))
            sieve = Sieve(connection, request.filters, request.topic, changed)
            found = (FloodClips if query.uses_floods else MatchingClips)(plan, sieve)
            folding = None if request.all_airings else Folding(connection)
            listing = Listing.of(found, plan.pace, folding)
            if not by_rights:
                return plan, listing
            # Any changed file adds clips of unknown rights, where no look at the page would tell.
            every = counted == sys.maxsize or request.filters["rights"] == "unknown"
            others = islice(sieve.with_rights, None if every else FILES_LOOKED_AT)
            doubted = {*videos_of(listing.clips[page]), *others} - changed
            if not (newly := changed_videos(connection, doubted)):
                self._changed = frozenset(changed)
                return plan, listing
            changed |= newly


def _in_binary(_: Connection, cursor: Any, *__: object) -> None:
    """By default PostgreSQL spells packed columns out in hexadecimal."""
    from psycopg.pq import Format

    cursor.format = Format.BINARY
