"""The clips of a query with a flood word, in order.

Videos are read by their best flood. A clip is given out as soon as no video that is still unread
can beat it.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catalog.clips import HIT, POSSIBLE
from catalog.description.terms import fold
from catalog.search.clip_arrays import CLIP, NO_CLIPS, Clips, Flags, keys_of, some, spread, together
from catalog.search.common_words import is_everyday
from catalog.search.mentions import Mentions
from catalog.search.pace import LARGEST
from catalog.search.plan import Plan
from catalog.search.sights import Band, Matches
from catalog.search.walk import Outline
from catalog.search.word_matches import Sought
from catalog.search_index.span_sets import between
from catalog.search_index.tables import FLOOD_SPAN

Bound = tuple[float, float]
"""A rank and a flood probability that nothing still to come exceeds."""
NOTHING_MORE: Bound = (-inf, -inf)


class FloodClips:
    def __init__(self, plan: Plan, sieve: Callable[[Clips], Clips]) -> None:
        self._plan, self._sieve = plan, sieve
        # Words about a picture are weaker evidence than the picture. Words about a name are not.
        self._weak = {
            part: all(map(is_everyday, fold(part.text).split()))
            for part in plan.in_place_of
            if part
        }
        self._named = not all(self._weak.values())
        self._spans = NO_CLIPS

    def __iter__(self) -> Iterator[Clips]:
        ranked = self._plan.sort == "rank"
        found = _in_rank_order(self._by_rank()) if ranked else self._by_date()
        if not self._plan.sights.unwanted:
            return found
        rest = self._without_pictures(found)
        return _in_rank_order(rest) if ranked else (clips for clips, _ in rest)

    def _by_date(self) -> Iterator[Clips]:
        plan = self._plan
        for batch in plan.pictured().batches(plan.sort, plan.pace.sizes(6), floods=True):
            yield self._clips(batch, plan.sights.within([each.video_id for each in batch]))

    def _by_rank(self) -> Iterator[tuple[Clips, Bound]]:
        """Reads on in the videos or in the pictures, whichever may hold the better clip."""
        first = self._plan.sights.first
        sources = [self._in_videos(first), self._in_later_bands(first)]
        bounds = [(inf, inf), NOTHING_MORE if first.floor is None else (first.floor, inf)]
        while max(bounds) > NOTHING_MORE:
            ahead = bounds.index(max(bounds))
            clips, bounds[ahead] = next(sources[ahead], (NO_CLIPS, NOTHING_MORE))
            yield clips, max(bounds)

    def _in_videos(self, first: Band) -> Iterator[tuple[Clips, Bound]]:
        plan, pictured = self._plan, first.videos
        for batch in plan.walk.among(pictured).batches("id", repeat(LARGEST), floods=True):
            yield self._clips(batch, first), (inf, inf)
        best = HIT if any(self._weak.values()) else 1.0
        for batch in plan.worded().batches("flood", plan.pace.sizes(1.2), floods=True):
            flood = -batch[-1].key
            score = min(flood, best)
            unread = [each for each in batch if each.video_id not in pictured]
            yield self._clips(unread, first), (score + (self._named and score >= HIT), flood)

    def _in_later_bands(self, first: Band) -> Iterator[tuple[Clips, Bound]]:
        ceiling = first.floor or 0.0
        for band in self._plan.sights.later():
            batches = self._plan.walk.among(band.videos).batches("id", repeat(LARGEST), floods=True)
            clips = together(NO_CLIPS, *(self._clips(each, band, ceiling) for each in batches))
            ceiling = min(ceiling, band.floor or 0.0)
            yield clips, NOTHING_MORE if band.floor is None else (ceiling, inf)

    def _clips(self, batch: list[Outline], band: Band, ceiling: float | None = None) -> Clips:
        """A later band has a `ceiling` on its ranks, and leaves out what words alone have met."""
        plan, spans = self._plan, _flood_spans(batch)
        mentions = Mentions(plan.connection, (each.video_id for each in batch))
        if plan.no_floods:
            spans = some(spans, spans["flood"] < HIT)
        for sought in plan.wanted:
            spans = some(spans, _near(mentions, [sought], spans))
        for words in plan.unwanted:
            spans = some(spans, ~_near(mentions, words, spans))
        if plan.sights.wanted:
            spans = self._with_sights(spans, mentions, band, ceiling is not None)
        if ceiling is not None:
            spans["rank"] = np.minimum(spans["rank"], ceiling)
        if not plan.sights.unwanted:
            return self._sieve(_joined(spans))
        self._spans = together(self._spans, spans)
        return _joined(spans)

    def _with_sights(self, spans: Clips, mentions: Mentions, band: Band, late: bool) -> Clips:
        worded, named = np.ones(len(spans), bool), np.full(len(spans), self._named)
        for sight in self._plan.sights.wanted:
            match = _matches_at(band.matches[sight], spans)
            if sight and (words := self._plan.in_place_of.get(sight)):
                said = _near(mentions, words, spans)
                match[said] = (1 + match[said]) / 2 if self._weak[sight] else 1
                worded &= said
                named &= said | self._weak[sight]
            else:
                worded[:] = False
            # The weaker of the two, so that a possible flood stays below HIT however it matches.
            spans["score"] = np.minimum(spans["score"], match)
        # Any flood may pass for "flood Grimma", so those whose words say so come first.
        spans["rank"] = spans["score"] + (named & (spans["score"] >= HIT))
        return some(spans, (spans["score"] >= POSSIBLE) & ~(worded & late))

    def _without_pictures(self, found: Iterable[Clips]) -> Iterator[tuple[Clips, Bound]]:
        """Looks only at the spans of the clips that may yet be listed."""
        sizes = self._plan.pace.sizes(1)
        for rest in found:
            order = keys_of(self._spans).argsort()
            keys = keys_of(self._spans)[order]
            while len(rest):
                clips, rest = np.split(rest, [next(sizes)])
                first = keys.searchsorted(keys_of(clips, "first"))
                within, clip = spread(first, first + clips["last"] - clips["first"] + 1)
                spans = some(self._spans, order[within])
                places = spans[["video_id", "span"]].tolist()
                out = self._plan.sights.ruled_out_at(places)
                kept = np.array([place not in out for place in places])
                pieces = self._sieve(_joined(some(spans, kept), clip[kept]))
                yield pieces, (clips[-1]["rank"], clips[-1]["flood"])
        yield NO_CLIPS, NOTHING_MORE


def _flood_spans(batch: list[Outline]) -> Clips:
    """Each as a clip of its own."""
    packed = [each.packed for each in batch]
    stored = np.frombuffer(b"".join(packed), FLOOD_SPAN)
    spans = np.zeros(len(stored), CLIP)
    for name in ("start", "end", "flood", "water", "span", "near_first", "near_last", "in_story"):
        spans[name] = stored[name]
    counts = np.fromiter(map(len, packed), np.int64) // FLOOD_SPAN.itemsize
    spans["video_id"] = np.array([each.video_id for each in batch], np.int64).repeat(counts)
    spans["score"] = spans["rank"] = stored["flood"]
    spans["first_shot"] = stored["shot"]
    return spans


def _near(mentions: Mentions, all_sought: list[Sought], spans: Clips) -> Flags:
    """Whether the story of each span, or else its clip, or its catalogue has all these words."""
    starts = _changes(keys_of(spans, "near_first"), spans["near_last"], spans["in_story"])
    firsts = some(spans, starts)
    videos, stories = firsts["video_id"].tolist(), firsts["in_story"].tolist()
    near = list(map(between, firsts["near_first"].tolist(), firsts["near_last"].tolist()))
    found = np.ones(len(firsts), bool)
    for sought in all_sought if near else ():
        whole = mentions.catalogued(sought)
        timed = {s: mentions.timed(sought, "cores" if s else "spans") for s in set(stories)}
        found &= [
            video in whole or timed[in_story].get(video, 0) & its_spans != 0
            for video, in_story, its_spans in zip(videos, stories, near, strict=True)
        ]
    return found.take(starts.cumsum() - 1)


def _matches_at(matches: Matches, spans: Clips) -> NDArray[np.float64]:
    places = zip(spans["video_id"].tolist(), spans["span"].tolist(), strict=True)
    return np.fromiter(map(matches.get, places, repeat(0.0)), np.float64)


def _changes(*columns: NDArray[Any]) -> Flags:
    """The first row, and each that differs from the one before."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def _joined(spans: Clips, *apart: NDArray[Any]) -> Clips:
    """`join_spans` on an array. Spans that differ in a column of `apart` stay apart too."""
    if not len(spans):
        return spans
    tiers = spans["score"] >= HIT, spans["rank"] > 1
    starts = _changes(keys_of(spans) - np.arange(len(spans)), *tiers, *apart)
    first, run = np.flatnonzero(starts), starts.cumsum() - 1
    last = np.append(first[1:], len(spans)) - 1
    leading = np.ones(len(spans), bool)
    for name in ("score", "flood"):
        values = np.where(leading, spans[name], -inf)
        leading &= values == np.maximum.reduceat(values, first)[run]
    candidates = np.flatnonzero(leading)
    clips = some(spans, candidates[_changes(run[candidates])])
    clips["start"], clips["end"] = spans["start"][first], spans["end"][last]
    clips["first"], clips["last"] = spans["span"][first], spans["span"][last]
    clips["first_shot"], clips["last_shot"] = spans["first_shot"][first], spans["first_shot"][last]
    return clips


def _in_rank_order(batches: Iterable[tuple[Clips, Bound]]) -> Iterator[Clips]:
    waiting = NO_CLIPS
    for clips, (rank, flood) in batches:
        waiting = together(waiting, clips)
        ranks = waiting["rank"]
        safe = (ranks > rank) | (ranks == rank) & (waiting["flood"] > flood)
        ready, waiting = some(waiting, safe), some(waiting, ~safe)
        order = ready["start"], ready["video_id"], -ready["flood"], -ready["rank"]
        yield some(ready, np.lexsort(order))
