"""Finds the spans whose key frame shows a text, or looks like another picture."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, func, select

from catalog import packing
from catalog.clips import HIT
from catalog.names import as_text
from catalog.search.errors import MatcherUnavailableError, SearchError
from catalog.search.likeness import Moment, Picture, fingerprint
from catalog.tables import spans, vectors, videos
from catalog.vector_index.asking import EVERYTHING, Cosine, Floats, Scope, Scores
from catalog.vector_index.hits import NO_KEYS, Found, Keys, are_in
from catalog.vector_index.roster import stored_encoders
from catalog.vector_index.searching import VectorIndex

Loaded = TypeVar("Loaded")

ALIKE = 0.75
"""The cosine from which two pictures count as alike."""
LEAST_ALIKE = 0.6
NEAR_THE_BEST = 0.06
"""A photo is far from every frame under logos and tickers, so the bar gives way down to
LEAST_ALIKE, but only for those that are about as close as the closest."""
ONLY_DISTANT = "No picture is much like that one, so only the nearest were taken."
MOST_ALIKE = 2000
LEAST_ODDS = 0.2
"""Of a phrase with a flood word, against those of the flood word alone."""


class Matcher(Protocol):
    """Compares a text with key frames."""

    @property
    def identity(self) -> str:
        """The model that it is. Only vectors stored under the same identity are handed to it."""

    def match(self, text: str, vectors: Floats) -> Scores:
        """For each of the (n, d) vectors, the probability that its picture shows the text."""

    def logit(self, text: str) -> tuple[Floats, float]:
        """`match` is the sigmoid of a vector's product with this direction, plus this offset."""


class Embedder(Protocol):
    @property
    def identity(self) -> str: ...

    def embed(self, picture: NDArray[np.uint8]) -> NDArray[np.float32]:
        """The unit vector of an RGB picture."""


def no_embedder() -> Embedder:
    raise RuntimeError("this server has no picture encoder")


@dataclass(frozen=True)
class TextMatch:
    matcher: Matcher
    text: str
    least: float = HIT

    @property
    def direction(self) -> Floats:
        return self.matcher.logit(self.text)[0]

    def of_products(self, products: Scores) -> Scores:
        logits = products.astype(np.float64) + self.matcher.logit(self.text)[1]
        probabilities: Scores = (1 + np.tanh(logits / 2)) / 2
        return probabilities

    def of_vectors(self, vectors: Floats) -> Scores:
        return self.matcher.match(self.text, vectors)


class PictureSearch:
    """Safe to share between threads. Each model is loaded by the first search that needs it."""

    def __init__(
        self,
        load_matcher: Callable[[], Matcher],
        load_embedder: Callable[[], Embedder],
        archive_folder: Path | None = None,
    ) -> None:
        self._matcher = _once(load_matcher, "pictures cannot be searched by text")
        self._embedder = _once(load_embedder, "pictures cannot be compared")
        self._embedding = threading.Lock()
        self._index = VectorIndex(archive_folder)

    def showing(
        self,
        connection: Connection,
        text: str,
        scope: Scope = EVERYTHING,
        beside: str | None = None,
    ) -> Found:
        """A text `beside` is matched with the hits while their vectors are at hand."""
        if not any(stored_encoders(connection)):
            return Found()
        matcher = self._matcher()
        second = TextMatch(matcher, beside) if beside else None
        measure = TextMatch(matcher, text)
        return self._index.best(connection, matcher.identity, measure, scope, second)

    def unsearched(self, connection: Connection) -> list[str]:
        """Notes on the videos that `showing` leaves out."""
        encoded = any(stored_encoders(connection))
        return _notes(connection, self._matcher().identity if encoded else "")

    def like(
        self, connection: Connection, like: Moment | Picture, scope: Scope = EVERYTHING
    ) -> tuple[Found, list[str]]:
        if isinstance(like, Moment):
            identity, vector, own = _stored_vector(connection, like)
        else:
            same = (e for e in stored_encoders(connection) if fingerprint(e) == like.encoder)
            identity, vector, own = next(same, ""), like.vector, NO_KEYS
            if not identity:
                return Found(), _notes(connection, "")
            if _dimensions(connection, identity) != len(vector):
                raise SearchError("`like` is damaged: upload the picture again")

        def others(least: float, among: Scope, wanted: int) -> Found:
            among = replace(among, wanted=wanted + len(own))
            found = self._index.best(connection, identity, Cosine(vector, least), among)
            hits = found.rows[~are_in(found.rows["key"], own)]
            kept = Found.best_of(
                hits, wanted if found.more else MOST_ALIKE, among.floods_only, True
            )
            return kept if kept.more else replace(found, rows=hits)

        # The bar is set by the whole archive, so a filter only ever takes results away.
        best = others(LEAST_ALIKE, EVERYTHING, 1).hits.scores.max(initial=0)
        bar = max(LEAST_ALIKE, min(ALIKE, best - NEAR_THE_BEST))
        alike = others(bar, scope, min(scope.wanted or MOST_ALIKE, MOST_ALIKE))
        distant = alike and best < ALIKE
        return alike, _notes(connection, identity) + ([ONLY_DISTANT] if distant else [])

    def picture(self, pixels: NDArray[np.uint8]) -> Picture:
        embedder = self._embedder()
        with self._embedding:
            return Picture.of_vector(embedder.identity, embedder.embed(pixels))


def beyond(found: Found) -> Found:
    """The hits that the rest of the phrase accounts for, given the flood word `beside` it.

    Most floods pass for "flood helicopter" on the strength of its first word, while "aerial" alone
    finds few aerial floods. So the phrase is matched whole, and must lose little by the rest.
    """
    match, alone = found.rows["score"], found.rows["beside"]
    holds_up = match * (1 - alone) >= LEAST_ODDS * alone * (1 - match)
    return replace(found, rows=found.rows.take(np.flatnonzero(holds_up)))


def _once(load: Callable[[], Loaded], consequence: str) -> Callable[[], Loaded]:
    """A failure is not kept, so the next search tries again."""

    lock = threading.Lock()

    @lru_cache(1)
    def loaded() -> Loaded:
        try:
            return load()
        except Exception as error:
            raise MatcherUnavailableError(f"{consequence}: {as_text(str(error))}") from error

    def locked() -> Loaded:
        with lock:
            return loaded()

    return locked


def _stored_vector(connection: Connection, moment: Moment) -> tuple[str, NDArray[np.float32], Keys]:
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
    own = np.array(sorted(moment.video_id << 32 | span for span in shot), np.int64)
    return row.encoder, packing.unpack_vectors([row.vector])[0], own


def _dimensions(connection: Connection, identity: str) -> int:
    analysed = select(videos.c.id).where(videos.c.encoder == identity, videos.c.shot_count > 0)
    one = select(vectors.c.vector).where(vectors.c.video_id == analysed.limit(1).scalar_subquery())
    return packing.unpack_vectors([connection.scalar(one.limit(1)) or b""]).size


def _notes(connection: Connection, identity: str) -> list[str]:
    def count(which: ColumnElement[bool]) -> int:
        return connection.scalar(select(func.count()).where(which, videos.c.shot_count > 0)) or 0

    # Two ranges of an SQL index, where `!=` would visit every video.
    others = count(videos.c.encoder < identity) + count(videos.c.encoder > identity)
    causes = {
        "classic scores answer only flood words. Run `floodreel index` without `--classic` "
        "to search pictures for anything else.": count(videos.c.encoder.is_(None)),
        "indexed with another picture encoder. Run `floodreel index` again to bring the archive "
        "up to date.": others,
    }
    return [
        f"{_videos_were(n)} not searched by picture: {cause}" for cause, n in causes.items() if n
    ]


def _videos_were(count: int) -> str:
    return "1 video was" if count == 1 else f"{count:,} videos were"
