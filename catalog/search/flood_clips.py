"""The clips of a query with a flood word, in order.

Videos are read by their best flood. A clip is given out as soon as no video that is still unread
can beat it.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from math import inf

import numpy as np

from catalog.clips import HIT, POSSIBLE
from catalog.description.terms import fold
from catalog.search.clip_arrays import NO_CLIPS, Clips, keys_of, some, spread, together
from catalog.search.common_words import is_everyday
from catalog.search.flood_spans import Floods, are_near, joined
from catalog.search.mentions import Mentions
from catalog.search.pace import LARGEST
from catalog.search.plan import Plan
from catalog.search.sights import Band
from catalog.search.walk import Outline
from catalog.vector_index.hits import are_in, union

Bound = tuple[float, float]
"""A rank and a flood probability that nothing still to come exceeds."""
ANYTHING: Bound = (inf, inf)
NOTHING_MORE: Bound = (-inf, -inf)
Source = Iterator[tuple[Clips, Bound]]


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
        self._by_words = HIT if any(self._weak.values()) else 1.0
        """The best match without a picture."""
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
        for outlines in plan.pictured().batches(plan.sort, plan.pace.sizes(6), floods=True):
            floods = Floods(plan.connection, outlines)
            yield self._clips(floods.spans(), floods.mentions, plan.sights.within(floods.videos))

    def _by_rank(self) -> Source:
        """Draws on whichever source may hold the best clip. Reading videos adds sources."""
        plan, first = self._plan, self._plan.sights.first
        sources: dict[Source, Bound] = {}
        for outlines in plan.walk.among(first.videos).batches("id", repeat(LARGEST), floods=True):
            sources[self._in_videos(outlines, 1.0)] = ANYTHING
        sources[self._reading(sources)] = self._bound(1.0, self._by_words)
        if first.floor is not None:
            sources[self._in_later_bands(first.floor)] = (first.floor, inf)
        while sources:
            ahead = max(sources, key=sources.__getitem__)
            clips, sources[ahead] = next(ahead, (NO_CLIPS, NOTHING_MORE))
            if sources[ahead] == NOTHING_MORE:
                del sources[ahead]
            yield clips, max(sources.values(), default=NOTHING_MORE)

    def _bound(self, flood: float, best_match: float) -> Bound:
        score = min(flood, best_match)
        return score + (self._named and score >= HIT), flood

    def _reading(self, sources: dict[Source, Bound]) -> Source:
        plan, pictured = self._plan, self._plan.sights.first.videos
        for outlines in plan.worded().batches("flood", plan.pace.sizes(1.2), floods=True):
            unread = [each for each in outlines if each.video_id not in pictured]
            sources[self._in_videos(unread, self._by_words)] = ANYTHING
            yield NO_CLIPS, self._bound(-outlines[-1].key, self._by_words)

    def _in_videos(self, outlines: list[Outline], best_match: float) -> Source:
        floods = Floods(self._plan.connection, outlines)
        for spans, next_best in floods.best_first(self._plan.pace.sizes(0.7, 4 * LARGEST)):
            clips = self._clips(spans, floods.mentions, self._plan.sights.first)
            yield clips, self._bound(next_best, best_match) if next_best else NOTHING_MORE

    def _in_later_bands(self, ceiling: float) -> Source:
        plan = self._plan
        for band in plan.sights.later():
            clips = NO_CLIPS
            for outlines in plan.walk.among(band.videos).batches("id", repeat(LARGEST), True):
                floods = Floods(plan.connection, outlines)
                clips = together(clips, self._clips(floods.spans(), floods.mentions, band, ceiling))
            ceiling = min(ceiling, band.floor or 0.0)
            yield clips, NOTHING_MORE if band.floor is None else (ceiling, inf)

    def _clips(
        self, spans: Clips, mentions: Mentions, band: Band, ceiling: float | None = None
    ) -> Clips:
        """A later band has a `ceiling` on its ranks, and leaves out what words alone have met."""
        plan = self._plan
        if plan.no_floods:
            spans = some(spans, spans["flood"] < HIT)
        for sought in plan.wanted:
            spans = some(spans, are_near(mentions, [sought], spans))
        for words in plan.unwanted:
            spans = some(spans, ~are_near(mentions, words, spans))
        if plan.sights.wanted:
            spans = self._with_sights(spans, mentions, band, ceiling is not None)
        if ceiling is not None:
            spans["rank"] = np.minimum(spans["rank"], ceiling)
        if not plan.sights.unwanted:
            return self._sieve(joined(spans))
        self._spans = together(self._spans, spans)
        return joined(spans)

    def _with_sights(self, spans: Clips, mentions: Mentions, band: Band, late: bool) -> Clips:
        worded, named = np.ones(len(spans), bool), np.full(len(spans), self._named)
        for sight in self._plan.sights.wanted:
            match = band.matches[sight].at(keys_of(spans))
            if sight and (words := self._plan.in_place_of.get(sight)):
                said = are_near(mentions, words, spans)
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

    def _without_pictures(self, found: Iterable[Clips]) -> Source:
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
                kept = ~are_in(keys[within], self._plan.sights.ruled_out(union(keys[within])))
                pieces = self._sieve(joined(some(spans, kept), clip[kept]))
                yield pieces, (clips[-1]["rank"], clips[-1]["flood"])
        yield NO_CLIPS, NOTHING_MORE


def _in_rank_order(batches: Source) -> Iterator[Clips]:
    waiting = NO_CLIPS
    for clips, (rank, flood) in batches:
        waiting = together(waiting, clips)
        ranks = waiting["rank"]
        safe = (ranks > rank) | (ranks == rank) & (waiting["flood"] > flood)
        ready, waiting = some(waiting, safe), some(waiting, ~safe)
        order = ready["start"], ready["video_id"], -ready["flood"], -ready["rank"]
        yield some(ready, np.lexsort(order))
