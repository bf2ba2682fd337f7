"""Finds the spans whose key frame shows a text, or looks like another picture."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from catalog import packing
from catalog.clips import HIT, Run
from catalog.names import as_text
from catalog.search.errors import MatcherUnavailableError, SearchError
from catalog.search.likeness import Moment, Picture, fingerprint
from catalog.search.span_vectors import SpanVectors, current_stamp
from catalog.tables import spans, vectors, videos

Place = tuple[int, int]
"""A video's id and a span's number."""
Hits = dict[Place, tuple[Run, float]]
"""Each span, scored by its flood probability, and how well it matches."""
Loaded = TypeVar("Loaded")

ALIKE = 0.75
"""The cosine from which two pictures count as alike."""
LEAST_ALIKE = 0.6
NEAR_THE_BEST = 0.06
"""A photo is far from every frame under logos and tickers, so the bar gives way down to
LEAST_ALIKE, but only for those that are about as close as the closest."""
ONLY_DISTANT = "No picture is much like that one, so only the nearest were taken."
MOST_ALIKE = 2000
TEXTS_KEPT = 16
LEAST_ODDS = 0.2
"""Of a phrase with a flood word, against those of the flood word alone."""


class Matcher(Protocol):
    """Compares a text with key frames."""

    @property
    def identity(self) -> str:
        """The model that it is. Only vectors stored under the same identity are handed to it."""

    def match(self, text: str, vectors: NDArray[np.float32]) -> NDArray[np.floating[Any]]:
        """For each of the (n, d) vectors, the probability that its picture shows the text."""


class Embedder(Protocol):
    @property
    def identity(self) -> str: ...

    def embed(self, picture: NDArray[np.uint8]) -> NDArray[np.float32]:
        """The unit vector of an RGB picture."""


def no_embedder() -> Embedder:
    raise RuntimeError("this server has no picture encoder")


class PictureSearch:
    """Safe to share between threads. Each model is loaded by the first search that needs it."""

    def __init__(
        self, load_matcher: Callable[[], Matcher], load_embedder: Callable[[], Embedder]
    ) -> None:
        self._matcher = _once(load_matcher, "pictures cannot be searched by text")
        self._embedder = _once(load_embedder, "pictures cannot be compared")
        self._vectors: SpanVectors | None = None
        self._lock = threading.Lock()
        # Paging, filtering and exporting repeat a query's texts.
        self._matching = lru_cache(TEXTS_KEPT)(self._match)

    def showing(self, connection: Connection, texts: list[str]) -> tuple[list[Hits], list[str]]:
        """The hits of each text, and notes on the videos that were left out."""
        encoders = _encoders(connection)
        if not encoders.keys() - {None}:
            return [{} for _ in texts], _notes(encoders, None)
        with self._lock:
            identity = self._matcher().identity
            self._current(connection, identity)
            return [self._matching(text) for text in texts], _notes(encoders, identity)

    def like(self, connection: Connection, like: Moment | Picture) -> tuple[Hits, list[str]]:
        encoders = _encoders(connection)
        identity: str | None
        if isinstance(like, Moment):
            identity, vector, own = _stored_vector(connection, like)
        else:
            same = (each for each in encoders if each and fingerprint(each) == like.encoder)
            identity, vector, own = next(same, None), like.vector, set()
        if identity is None:
            return {}, _notes(encoders, "")
        with self._lock:
            known = self._current(connection, identity)
        if known.matrix.shape[1:] != vector.shape:
            raise SearchError("`like` is damaged: upload the picture again")
        cosines = np.minimum(known.matrix @ vector, 1)
        close = np.flatnonzero(cosines >= LEAST_ALIKE)
        hits = _hits(known, cosines, close[np.argsort(-cosines[close])[:MOST_ALIKE]])
        others = {place: hit for place, hit in hits.items() if place not in own}
        bar = min(ALIKE, max((cosine for _, cosine in others.values()), default=0) - NEAR_THE_BEST)
        alike = {place: hit for place, hit in others.items() if hit[1] >= bar}
        distant = alike and all(cosine < ALIKE for _, cosine in alike.values())
        return alike, _notes(encoders, identity) + ([ONLY_DISTANT] if distant else [])

    def picture(self, pixels: NDArray[np.uint8]) -> Picture:
        with self._lock:
            embedder = self._embedder()
            return Picture.of_vector(embedder.identity, embedder.embed(pixels))

    def _current(self, connection: Connection, identity: str) -> SpanVectors:
        if self._vectors is None or self._vectors.stamp != current_stamp(connection, identity):
            # Let go of the old matrix before the new one is read.
            self._vectors = None
            self._matching.cache_clear()
            self._vectors = SpanVectors.read(connection, identity)
        return self._vectors

    def _match(self, text: str) -> Hits:
        if self._vectors is None or not self._vectors.spans:
            return {}
        matches = self._matcher().match(text, self._vectors.matrix)
        return _hits(self._vectors, matches, np.flatnonzero(matches >= HIT))


def beyond(phrase: Hits, flood_word: Hits) -> Hits:
    """The hits that the rest of the phrase accounts for.

    Most floods pass for "flood helicopter" on the strength of its first word, while "aerial" alone
    finds few aerial floods. So the phrase is matched whole, and must lose little by the rest.
    """

    def holds_up(match: float, place: Place) -> bool:
        alone = flood_word[place][1] if place in flood_word else 0
        return match * (1 - alone) >= LEAST_ODDS * alone * (1 - match)

    return {place: hit for place, hit in phrase.items() if holds_up(hit[1], place)}


def _once(load: Callable[[], Loaded], consequence: str) -> Callable[[], Loaded]:
    """A failure is not kept, so the next search tries again."""

    @lru_cache(1)
    def loaded() -> Loaded:
        try:
            return load()
        except Exception as error:
            raise MatcherUnavailableError(f"{consequence}: {as_text(str(error))}") from error

    return loaded


def _hits(known: SpanVectors, matches: NDArray[Any], chosen: NDArray[np.intp]) -> Hits:
    runs = (known.spans[index] for index in chosen.tolist())
    scored = zip(runs, matches[chosen].tolist(), strict=True)
    return {(run.video_id, run.span): (run, match) for run, match in scored}


def _stored_vector(
    connection: Connection, moment: Moment
) -> tuple[str, NDArray[np.float32], set[Place]]:
    """Also the spans of the moment's own shot, which are no news to whoever asks."""
    its_own = spans.c.video_id == moment.video_id
    row = connection.execute(
        select(videos.c.encoder, spans.c.shot, vectors.c.vector)
        .select_from(spans.outerjoin(vectors).join(videos, videos.c.id == spans.c.video_id))
        .where(its_own, spans.c.end > moment.seconds)
        .order_by(spans.c.end)
        .limit(1)
    ).first()
    if row is None:
        raise SearchError("`like` names a moment that the archive does not have")
    if row.vector is None:
        raise SearchError(
            "this video has only classic scores, so its pictures cannot be compared. "
            "Run `floodreel index` without `--classic`"
        )
    shot = connection.scalars(select(spans.c.span).where(its_own, spans.c.shot == row.shot))
    own = {(moment.video_id, span) for span in shot}
    return row.encoder, packing.unpack_vectors([row.vector])[0], own


def _encoders(connection: Connection) -> dict[str | None, int]:
    counted = select(videos.c.encoder, func.count()).where(videos.c.shot_count > 0)
    return {row[0]: row[1] for row in connection.execute(counted.group_by("encoder"))}


def _notes(encoders: dict[str | None, int], identity: str | None) -> list[str]:
    causes = {
        "classic scores answer only flood words. Run `floodreel index` without `--classic` "
        "to search pictures for anything else.": encoders.get(None, 0),
        "indexed with another picture encoder. Run `floodreel index` again to bring the archive "
        "up to date.": sum(n for each, n in encoders.items() if each not in (None, identity)),
    }
    return [
        f"{_videos_were(n)} not searched by picture: {cause}" for cause, n in causes.items() if n
    ]


def _videos_were(count: int) -> str:
    return "1 video was" if count == 1 else f"{count:,} videos were"
