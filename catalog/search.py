"""Answers a query with ranked clips."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from catalog.archive import Archive
from catalog.clips import HIT, POSSIBLE, Run, join_spans
from catalog.flood_words import split_flood_words
from catalog.names import as_text
from catalog.records import Evidence
from catalog.span_vectors import SpanVectors, current_stamp
from catalog.tables import clips, spans, videos
from catalog.videos import Video

LONGEST_QUERY = 500


class Matcher(Protocol):
    """Compares a text with key frames."""

    @property
    def identity(self) -> str:
        """The model that it is. Only vectors stored under the same identity are handed to it."""

    def match(self, text: str, vectors: NDArray[np.float32]) -> NDArray[np.floating[Any]]:
        """For each of the (n, d) vectors, the probability that its picture shows the text."""


class QueryTooLongError(Exception):
    pass


class MatcherUnavailableError(Exception):
    """Pictures cannot be matched with text. Flood searches still work."""


@dataclass(frozen=True)
class Query:
    text: str
    uses_floods: bool
    uses_pictures: bool

    @classmethod
    def read(cls, text: str) -> Self:
        if len(text) > LONGEST_QUERY:
            raise QueryTooLongError(
                f"the query has {len(text):,} characters; the limit is {LONGEST_QUERY}"
            )
        text = " ".join(as_text(text).split())
        return cls(text, *split_flood_words(text))


@dataclass(frozen=True)
class Clip:
    rank: int
    """From 1."""
    video: Video
    start: float
    end: float
    score: float
    tier: str
    """flood or possible; match when the query has no flood word."""
    span: int
    """Its best, to which `flood` and `evidence` belong."""
    flood: float
    evidence: Evidence

    @property
    def timecode_in(self) -> str:
        return self.video.timecode.at(self.start)

    @property
    def timecode_out(self) -> str:
        return self.video.timecode.at(self.end)


@dataclass(frozen=True)
class Results:
    query: Query
    clips: list[Clip]
    """The page that was asked for."""
    total: int
    possible: int
    """How many of the total are only possible floods. They rank last."""
    notes: list[str]
    """Which videos were not searched, and why."""


class Search:
    """Safe to share between threads. `load_matcher` is called only when a query needs it."""

    def __init__(self, archive: Archive, load_matcher: Callable[[], Matcher]) -> None:
        self._archive = archive
        self._load_matcher = load_matcher
        self._matcher: Matcher | None = None
        self._vectors: SpanVectors | None = None
        self._last_ranking: tuple[str, list[Run]] | None = None
        self._picture_lock = threading.Lock()

    def find(self, text: str, offset: int = 0, limit: int | None = None) -> Results:
        query = Query.read(text)
        if query.uses_pictures:
            with self._picture_lock:
                return self._find_pictures(query, offset, limit)
        if query.uses_floods:
            return self._find_floods(query, offset, limit)
        return Results(query, [], 0, 0, [])

    def _find_floods(self, query: Query, offset: int, limit: int | None) -> Results:
        with self._archive.reading() as connection:
            counting = select(func.count()).select_from(clips)
            total = connection.execute(counting).scalar_one()
            floods = connection.execute(counting.where(clips.c.score >= HIT)).scalar_one()
            wanted = range(total)[offset:][:limit]
            ranked = select(clips).order_by(clips.c.score.desc(), clips.c.video_id, clips.c.span)
            rows = connection.execute(ranked.offset(wanted.start).limit(len(wanted)))
            page = _describe(connection, query, [Run(*row) for row in rows], offset)
        return Results(query, page, total, total - floods, [])

    def _find_pictures(self, query: Query, offset: int, limit: int | None) -> Results:
        with self._archive.reading() as connection:
            counted = select(videos.c.encoder, func.count()).where(videos.c.shot_count > 0)
            encoders = {row[0]: row[1] for row in connection.execute(counted.group_by("encoder"))}
        classic = encoders.pop(None, 0)
        notes = [_classic_note(classic)] if classic else []
        if not encoders:
            return Results(query, [], 0, 0, notes)
        matcher = self._loaded_matcher()
        encoders.pop(matcher.identity, None)
        if encoders:
            notes.append(_other_encoder_note(sum(encoders.values())))
        with self._archive.reading() as connection:
            ranked = self._rank(connection, query, matcher)
            page = _describe(connection, query, ranked[offset:][:limit], offset)
        return Results(query, page, len(ranked), sum(run.score < HIT for run in ranked), notes)

    def _loaded_matcher(self) -> Matcher:
        if self._matcher is None:
            try:
                self._matcher = self._load_matcher()
            except Exception as error:
                raise MatcherUnavailableError(
                    f"pictures cannot be searched by text: {as_text(str(error))}"
                ) from error
        return self._matcher

    def _rank(self, connection: Connection, query: Query, matcher: Matcher) -> list[Run]:
        stamp = current_stamp(connection, matcher.identity)
        if self._vectors is None or self._vectors.stamp != stamp:
            # Let go of the old matrix before the new one is read.
            self._vectors = self._last_ranking = None
            self._vectors = SpanVectors.read(connection, matcher.identity)
        # Paging and exporting repeat the last query.
        if self._last_ranking is None or self._last_ranking[0] != query.text:
            self._last_ranking = (query.text, _matching_clips(query, matcher, self._vectors))
        return self._last_ranking[1]


def _matching_clips(query: Query, matcher: Matcher, vectors: SpanVectors) -> list[Run]:
    if not vectors.spans:
        return []
    matches = matcher.match(query.text, vectors.matrix)
    hits = []
    for index in np.flatnonzero(matches >= HIT):
        span, match = vectors.spans[index], float(matches[index])
        # The weaker of the two, so that a possible flood stays below HIT however well it matches.
        score = min(span.score, match) if query.uses_floods else match
        if score >= POSSIBLE:
            hits.append(span._replace(score=score))
    return sorted(join_spans(hits), key=lambda clip: -clip.score)


def _describe(connection: Connection, query: Query, runs: Sequence[Run], offset: int) -> list[Clip]:
    by_video: dict[int, dict[int, tuple[int, Run]]] = defaultdict(dict)
    for rank, run in enumerate(runs, offset + 1):
        by_video[run.video_id][run.span] = (rank, run)
    described = []
    for video_id, ranked in by_video.items():
        its_spans = (spans.c.video_id == video_id) & spans.c.span.in_(ranked)
        rows = connection.execute(select(videos, spans).join(spans).where(its_spans)).all()
        video = Video.of_row(rows[0])
        for row in rows:
            rank, run = ranked[row.span]
            tier = ("flood" if run.score >= HIT else "possible") if query.uses_floods else "match"
            evidence = Evidence(row.patch_score, row.water_share, row.picture)
            described.append(
                Clip(
                    rank, video, run.start, run.end, run.score, tier, run.span, row.flood, evidence
                )
            )
    return sorted(described, key=lambda clip: clip.rank)


def _videos_were(count: int) -> str:
    return "1 video was" if count == 1 else f"{count:,} videos were"


def _classic_note(count: int) -> str:
    return (
        f"{_videos_were(count)} not searched: classic scores answer only a flood word on its own. "
        "Run `floodreel index` without `--classic` to search for anything else."
    )


def _other_encoder_note(count: int) -> str:
    return (
        f"{_videos_were(count)} not searched: indexed with another picture encoder. "
        "Run `floodreel index` again to bring the archive up to date."
    )
