"""Runs the steps of a search in order."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from catalog.archive import Archive
from catalog.clips import HIT, Run
from catalog.description.tables import descriptions
from catalog.search import trimming
from catalog.search.candidates import Candidates, Clips
from catalog.search.details import details_of
from catalog.search.errors import MatcherUnavailableError
from catalog.search.filters import FILTERS, SORTS, Circumstances
from catalog.search.histogram import Histogram
from catalog.search.known_names import KnownNames
from catalog.search.pictures import Embedder, Hits, Matcher, PictureSearch, beyond, no_embedder
from catalog.search.query import Part, Query
from catalog.search.request import SearchRequest
from catalog.search.results import Results, as_clips


class Search:
    """Safe to share between threads. The loaders are called only when a search needs them."""

    def __init__(
        self,
        archive: Archive,
        load_matcher: Callable[[], Matcher],
        load_embedder: Callable[[], Embedder] | None = None,
    ) -> None:
        self._archive = archive
        self._pictures = PictureSearch(load_matcher, load_embedder or no_embedder)

    def like_picture(self, pixels: NDArray[np.uint8]) -> str:
        """The value of `like` that finds clips resembling an RGB picture."""
        return str(self._pictures.picture(pixels))

    def find(
        self,
        request: SearchRequest | str,
        offset: int = 0,
        limit: int | None = None,
        explain: bool = False,
    ) -> Results:
        """`explain` adds each clip's details and the histogram."""
        if isinstance(request, str):
            request = SearchRequest.from_params({"q": request})
        with self._archive.reading() as connection:
            query = Query.read(request.text, KnownNames(connection))
            seen, notes, failure = self._seen(connection, query)
            # Ruling things out of nothing leaves nothing.
            if not (query.asks_for_something or request.like or request.filters):
                return Results(request, query, [], 0, 0, notes)
            alike = None
            if request.like:
                alike, like_notes = self._pictures.like(connection, request.like)
                notes = list(dict.fromkeys(notes + like_notes))
            found = Candidates(connection, query, request.filters, seen, alike).select()
            found = _filtered(found, request, Circumstances(connection, request.topic))
            total, possible, histogram = _count(connection, found, explain)
            if failure and not total:
                raise failure
            wanted = range(total)[offset:][:limit]
            ordered = found.order_by(*SORTS[request.sort].order(found.selected_columns))
            page = ordered.offset(wanted.start).limit(len(wanted))
            runs = [Run(*row) for row in connection.execute(page)] if wanted else []
            clips = as_clips(connection, query, runs, offset)
            results = Results(request, query, clips, total, possible, notes, histogram=histogram)
            if not explain:
                return results
            return replace(results, details=details_of(connection, query, runs, seen, alike))

    def _seen(
        self, connection: Connection, query: Query
    ) -> tuple[dict[Part, Hits], list[str], MatcherUnavailableError | None]:
        """Without the matcher, the words may still answer. If they do not, that is an error."""
        parts = [part for part in query.parts if part.uses_pictures]
        if not parts:
            return {}, [], None
        texts = [*map(query.scene, parts), *filter(None, [query.flood_word])]
        try:
            hits, notes = self._pictures.showing(connection, texts)
        except MatcherUnavailableError as error:
            needed = any(not part.excluded for part in parts)
            return {}, [f"Only words were searched, as {error}"], error if needed else None
        if query.flood_word:
            hits = [beyond(each, hits[-1]) for each in hits[:-1]]
        return dict(zip(parts, hits, strict=True)), notes, None


def _filtered(found: Clips, request: SearchRequest, given: Circumstances) -> Clips:
    filters = dict(request.filters)
    found = trimming.by_verdicts(found, given, rejected=filters.get("verdict") == "rejected")
    if filters.get("rights") == "cleared":
        del filters["rights"]
        found = trimming.to_cleared(found, given)
    for name, value in filters.items():
        if passes := FILTERS[name].clips:
            found = found.where(passes(value, found.selected_columns, given))
    return found


def _count(
    connection: Connection, found: Clips, by_date: bool
) -> tuple[int, int, Histogram | None]:
    """All the clips, the merely possible ones and the histogram, in one pass."""
    clip = found.subquery().c
    counted = select(func.count().label("hits"), func.count().filter(clip.score < HIT).label("low"))
    if not by_date:
        total, possible = connection.execute(counted).one()
        return total, possible, None
    video = counted.add_columns(clip.video_id).group_by(clip.video_id).subquery()
    days = descriptions.c["broadcast_first", "broadcast_last"]
    rows = connection.execute(
        select(*days, func.sum(video.c.hits), func.sum(video.c.low))
        .select_from(video.outerjoin(descriptions, descriptions.c.video_id == video.c.video_id))
        .group_by(*days)
    ).all()
    histogram = Histogram.of_counts((row[0], row[1], int(row[2])) for row in rows)
    return int(sum(row[2] for row in rows)), int(sum(row[3] for row in rows)), histogram
