"""The clips of a query without a flood word, in order.

All matches of words have one score, so videos are read by id or by date until there are enough.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain, repeat
from operator import or_

import numpy as np

from catalog.clips import HIT
from catalog.search.clip_arrays import NO_CLIPS, Clips, runs_as_clips, some, together
from catalog.search.mentions import Mentions, hints
from catalog.search.pace import CLIPS_AT_ONCE, CLIPS_KEPT, LARGEST, SMALLEST
from catalog.search.pictures import Place
from catalog.search.plan import Plan
from catalog.search.sights import Band, Matches, Sight
from catalog.search.walk import Outline, Walk
from catalog.search.word_matches import Sought
from catalog.search_index.span_sets import between, runs_of
from catalog.search_index.tables import FLOOD_SPAN

CATALOGUED = 1.0
"""The score of a whole video that only words and dates were asked of."""
SPOKEN = 0.9
PLACES_FOR_A_SCAN = 20
"""Scanning a video's pictures costs as much as looking this many up."""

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
        sets = {}
        for video_id, _, span_count, _, _ in self._outlines:
            if video_id in catalogued:
                sets[video_id] = between(0, span_count - 1) * whole
            else:
                sets[video_id] = reduce(or_, [each.get(video_id, 0) for each in said], 0)
        entire = {
            (each.video_id, 0, each.span_count - 1): each.shown
            for each in self._outlines
            if whole and each.video_id in catalogued
        }
        for clips in self._runs(sets, SPOKEN):
            if entire:
                clips["score"][np.isin(clips["video_id"], list(catalogued))] = CATALOGUED
                extents = clips[["video_id", "first", "last"]].tolist()
                clips["span"] = [entire.get(extent, extent[1]) for extent in extents]
            yield clips

    def shown(self, band: Band) -> Iterator[Clips]:
        """Where the pictures meet every sight. Words that agree raise the score."""
        scores = {place: 1.0 for place in band.places if place[0] in self.videos}
        for sight, matches in band.matches.items():
            scores = {place: score for place, score in scores.items() if place in matches}
            said = self._said(sight, {video_id for video_id, _ in scores})
            for place, score in scores.items():
                agrees = said.get(place[0], 0) >> place[1] & 1
                scores[place] = min(score, (1 + matches[place]) / 2 if agrees else matches[place])
        for clips in self._runs(_span_sets(scores), HIT):
            extents = clips[["video_id", "first", "last"]].tolist()
            runs = [[scores[i, span] for span in range(a, b + 1)] for i, a, b in extents]
            clips["score"] = [max(run) for run in runs]
            clips["span"] += [run.index(max(run)) for run in runs]
            yield clips

    def half_shown(self, hits: dict[Sight, SpanSets]) -> Iterator[Clips]:
        """Where words have to stand in for some sight. A title must not swallow what is shown."""
        met = {each.video_id: between(0, each.span_count - 1) for each in self._outlines}
        shown = dict(met)
        for sight, its_hits in hits.items():
            said = self._said(sight, self.videos)
            for video_id in met:
                met[video_id] &= its_hits.get(video_id, 0) | said.get(video_id, 0)
                shown[video_id] &= its_hits.get(video_id, 0)
        return self._runs({i: met[i] & ~shown[i] for i in met}, HIT)

    def _said(self, sight: Sight, video_ids: Iterable[int]) -> SpanSets:
        words = self._plan.in_place_of.get(sight)
        return {i: self._mentions.spans(words, i) for i in video_ids} if words else {}

    def _runs(self, sets: SpanSets, score: float) -> Iterator[Clips]:
        """What a minus rules out is cut away, and each has the words that are wanted."""
        sets = {video_id: sets[video_id] for video_id in self.videos if sets.get(video_id)}
        out, taken, count = self._ruled_out(sets), [], 0
        for video_id, spans in sets.items():
            if spans := self._with_the_words(video_id, spans & ~out.get(video_id, 0)):
                taken.append((video_id, spans, self._outlines[self.videos[video_id]].packed))
                count += (spans & ~(spans << 1)).bit_count()
            if count >= self._plan.pace.lacking / CLIPS_KEPT + SMALLEST or count >= LARGEST:
                yield runs_as_clips(taken, score)
                taken, count = [], 0
        if taken:
            yield runs_as_clips(taken, score)

    def _with_the_words(self, video_id: int, spans: int) -> int:
        plan, mentions = self._plan, self._mentions
        for first_word, *others in plan.unwanted:
            timed = mentions.timed(first_word, "spans").get(video_id, 0)
            spans &= ~(timed & mentions.spans(others, video_id))
        # No run needs a test if each span has every wanted word, and lacks one of each list.
        if not spans & ~mentions.spans(plan.wanted, video_id) and not any(
            spans & mentions.spans(words[:1], video_id) for words in plan.unwanted
        ):
            return spans
        runs = (between(first, last) for first, last in runs_of(spans))
        return sum(run for run in runs if self._has_the_words(video_id, run))

    def _has_the_words(self, video_id: int, run: int) -> bool:
        def has(words: Iterable[Sought]) -> bool:
            return all(self._mentions.spans([sought], video_id) & run for sought in words)

        return has(self._plan.wanted) and not any(map(has, self._plan.unwanted))

    def _ruled_out(self, sets: SpanSets) -> SpanSets:
        plan, out = self._plan, set[Place]()
        if sets and plan.sights.unwanted:
            if sum(spans.bit_count() for spans in sets.values()) > PLACES_FOR_A_SCAN * len(sets):
                out |= plan.sights.ruled_out_in(list(sets))
            else:
                runs = ((i, range(a, b + 1)) for i in sets for a, b in runs_of(sets[i]))
                out |= plan.sights.ruled_out_at([(i, span) for i, run in runs for span in run])
        if plan.no_floods:
            for outlines in plan.walk.among(sets).batches("id", repeat(LARGEST), floods=True):
                for each in outlines:
                    stored = np.frombuffer(each.packed, FLOOD_SPAN)
                    floods = stored["span"][stored["flood"] >= HIT].tolist()
                    out.update(zip(repeat(each.video_id), floods))
        return _span_sets(out)


def _span_sets(places: Iterable[Place]) -> SpanSets:
    sets: SpanSets = defaultdict(int)
    for video_id, span in places:
        sets[video_id] |= 1 << span
    return sets


def _hit_sets(matches: dict[Sight, Matches]) -> dict[Sight, SpanSets]:
    return {sight: _span_sets(each) for sight, each in matches.items()}
