"""The clips of a query without a flood word, in order.

All matches of words have one score, so videos are read by id or by date until there are enough.
"""

from collections.abc import Callable, Iterator
from itertools import chain, repeat

import numpy as np

from catalog.clips import HIT
from catalog.search.clip_arrays import (
    NO_CLIPS,
    Clips,
    keys_of,
    runs_as_clips,
    some,
    spread,
    together,
)
from catalog.search.flood_spans import Floods
from catalog.search.mentions import Mentions, hints
from catalog.search.pace import CLIPS_AT_ONCE, CLIPS_KEPT, LARGEST, SMALLEST
from catalog.search.plan import Plan
from catalog.search.sights import Band, Sight
from catalog.search.walk import Outline, Walk
from catalog.search_index.span_sets import between, ends_of_runs, keys_in, runs_before, sets_of
from catalog.vector_index.hits import Hits, union

CATALOGUED = 1.0
"""The score of a whole video that only words and dates were asked of."""
SPOKEN = 0.9

SpanSets = dict[int, int]
"""Some spans of each video."""


class MatchingClips:
    def __init__(self, plan: Plan, sieve: Callable[[Clips], Clips]) -> None:
        self._plan, self._sieve = plan, sieve

    def __iter__(self) -> Iterator[Clips]:
        sizes = self._plan.pace.sizes(CLIPS_KEPT, CLIPS_AT_ONCE)
        for rest in self._with_pictures() if self._plan.sights.wanted else self._by_words():
            while len(rest):
                clips, rest = np.split(rest, [next(sizes)])
                yield self._sieve(clips)

    def _batches(self, walk: Walk, clips_from_each: float) -> Iterator["_Batch"]:
        plan = self._plan
        order = "id" if plan.sort == "rank" else plan.sort
        for outlines in walk.batches(order, plan.pace.sizes(clips_from_each)):
            yield _Batch(plan, outlines)

    def _by_words(self) -> Iterator[Clips]:
        plan = self._plan
        # What pictures rule out is dear to find, so those videos are read a few at a time.
        whole, timed = (20, 20) if plan.sights.unwanted else (1, 4 if plan.wanted else 1)
        # So is a phrase of common words.
        timed = 20 if any(sought.phrase for sought in plan.wanted) else timed
        if plan.sort != "rank":
            for batch in self._batches(plan.walk, timed):
                yield from batch.worded(whole=True, timed=True)
            return
        for batch in self._batches(plan.walk.near(hints(plan.wanted, catalogued=True)), whole):
            yield from batch.worded(whole=True, timed=False)
        for batch in self._batches(plan.walk, timed) if plan.wanted else ():
            yield from batch.worded(whole=False, timed=True)

    def _with_pictures(self) -> Iterator[Clips]:
        plan, sights = self._plan, self._plan.sights
        if plan.sort != "rank":
            for batch in self._batches(plan.pictured(), 8):
                band = sights.within(batch.videos)
                clips = together(
                    NO_CLIPS, *batch.shown(band), *batch.half_shown(_hit_sets(band.matches))
                )
                order = [batch.videos[video_id] for video_id in clips["video_id"].tolist()]
                yield some(clips, np.lexsort((clips["first"], np.array(order, int))))
            return
        for band in chain([sights.first], sights.later()):
            batches = plan.walk.among(band.videos).batches("id", repeat(LARGEST))
            shown = (clips for outlines in batches for clips in _Batch(plan, outlines).shown(band))
            clips = together(NO_CLIPS, *shown)
            yield some(clips, np.argsort(-clips["score"], kind="stable"))
        if plan.in_place_of:
            hits = _hit_sets({sight: sights.seen[sight] for sight in sights.wanted})
            for batch in self._batches(plan.worded() if len(hits) == 1 else plan.pictured(), 8):
                yield from batch.half_shown(hits)


class _Batch:
    """Each method gives clips in the order of the videos, and then of time."""

    def __init__(self, plan: Plan, outlines: list[Outline]) -> None:
        self._plan, self._outlines = plan, outlines
        self.videos = {each.video_id: place for place, each in enumerate(outlines)}
        self._mentions = Mentions(plan.connection, self.videos)

    def worded(self, whole: bool, timed: bool) -> Iterator[Clips]:
        """The videos whose catalogue has all the words, and the times in others that have any."""
        wanted = self._plan.wanted
        catalogued = set(self.videos).intersection(*map(self._mentions.catalogued, wanted))
        said = [self._mentions.timed(sought, "spans") for sought in wanted if timed]
        sets: SpanSets = {}
        for each in said:
            sets |= {video_id: sets.get(video_id, 0) | spans for video_id, spans in each.items()}
        entire: dict[tuple[int, int, int], int] = {}
        for video_id in catalogued:
            _, _, span_count, shown, _ = self._outlines[self.videos[video_id]]
            sets[video_id] = between(0, span_count - 1) * whole
            entire |= {(video_id, 0, span_count - 1): shown} if whole else {}
        for clips in self._runs(sets, SPOKEN, sure=len(wanted) == 1 or not timed):
            if entire:
                clips["score"][np.isin(clips["video_id"], list(catalogued))] = CATALOGUED
                extents = clips[["video_id", "first", "last"]].tolist()
                clips["span"] = [entire.get(extent, extent[1]) for extent in extents]
            yield clips

    def shown(self, band: Band) -> Iterator[Clips]:
        """Where the pictures meet every sight. Words that agree raise the score."""
        keys = band.places[np.isin(band.places >> 32, list(self.videos))]
        scores = np.ones(len(keys))
        for sight, matches in band.matches.items():
            match = matches.at(keys)
            keys, scores, match = keys[match > 0], scores[match > 0], match[match > 0]
            if words := self._plan.in_place_of.get(sight):
                match = np.where(self._mentions.are_at(words, keys), (1 + match) / 2, match)
            scores = np.minimum(scores, match)
        for clips in self._runs(sets_of(keys), HIT):
            first, lengths = keys.searchsorted(keys_of(clips)), clips["last"] - clips["first"] + 1
            within, run = spread(first, first + lengths)
            clips["score"] = np.maximum.reduceat(scores[within], lengths.cumsum() - lengths)
            best = np.flatnonzero(scores[within] == clips["score"][run])
            clips["span"] += within[best[np.diff(run[best], prepend=-1) != 0]] - first
            yield clips

    def half_shown(self, hits: dict[Sight, SpanSets]) -> Iterator[Clips]:
        """Where words have to stand in for some sight. A title must not swallow what is shown."""
        met = {each.video_id: between(0, each.span_count - 1) for each in self._outlines}
        shown = dict(met)
        for sight, its_hits in hits.items():
            said = (
                self._mentions.spans(words) if (words := self._plan.in_place_of.get(sight)) else {}
            )
            for video_id in met:
                met[video_id] &= its_hits.get(video_id, 0) | said.get(video_id, 0)
                shown[video_id] &= its_hits.get(video_id, 0)
        return self._runs({i: met[i] & ~shown[i] for i in met}, HIT)

    def _runs(self, sets: SpanSets, score: float, sure: bool = False) -> Iterator[Clips]:
        """What a minus rules out is cut away. Each has the wanted words, as is `sure` or tested."""
        sets = {video_id: sets[video_id] for video_id in self.videos if sets.get(video_id)}
        if not sets:
            return
        out, taken, count = self._ruled_out(sets), [], 0
        few = len(sets) < len(self.videos) / 2
        mentions = Mentions(self._plan.connection, sets) if few else self._mentions
        with_the_words, enough = self._test_of_words(mentions, sure), self._enough()
        for video_id, spans in sets.items():
            if spans := with_the_words(video_id, spans & ~out.get(video_id, 0)):
                taken.append((video_id, spans, self._outlines[self.videos[video_id]].packed))
                count += (spans & ~(spans << 1)).bit_count()
            if count >= enough:
                yield runs_as_clips(taken, score)
                taken, count, enough = [], 0, self._enough()
        if taken:
            yield runs_as_clips(taken, score)

    def _enough(self) -> float:
        return min(self._plan.pace.lacking / CLIPS_KEPT + SMALLEST, LARGEST)

    def _test_of_words(self, mentions: Mentions, sure: bool) -> Callable[[int, int], int]:
        """Keeps the runs of a video's spans that have every wanted word, and no unwanted list."""
        plan = self._plan
        wanted = [mentions.spans([sought]) for sought in plan.wanted if not sure]
        unwanted = [[mentions.spans([sought]) for sought in words] for words in plan.unwanted]
        cut_out = [
            (mentions.timed(words[0], "spans"), mentions.spans(words)) for words in plan.unwanted
        ]

        def ends_with(words: list[SpanSets], video_id: int, spans: int, ends: int) -> int:
            for each in words:
                ends &= ends_of_runs(spans, each.get(video_id, 0))
            return ends

        def kept(video_id: int, spans: int) -> int:
            for timed, with_the_others in cut_out:
                spans &= ~(timed.get(video_id, 0) & with_the_others.get(video_id, 0))
            every = spans << 1 & ~spans
            ends = ends_with(wanted, video_id, spans, every)
            for words in unwanted:
                ends &= ~ends_with(words, video_id, spans, ends)
            return spans if ends == every else runs_before(spans, ends)

        return kept

    def _ruled_out(self, sets: SpanSets) -> SpanSets:
        plan = self._plan
        out = [plan.sights.ruled_out(keys_in(sets))] if plan.sights.unwanted else []
        if plan.no_floods:
            for outlines in plan.walk.among(sets).batches("id", repeat(LARGEST), floods=True):
                spans = Floods(plan.connection, outlines).spans()
                out.append(keys_of(spans)[spans["flood"] >= HIT])
        return sets_of(union(*out)) if out else {}


def _hit_sets(matches: dict[Sight, Hits]) -> dict[Sight, SpanSets]:
    return {sight: sets_of(hits.keys) for sight, hits in matches.items()}
