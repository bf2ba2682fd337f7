"""The clips of a query without a flood word, in order.

All matches of words have one score, so videos are read by id or by date until there are enough.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain, islice, repeat
from operator import or_

import numpy as np

from catalog.clips import HIT
from catalog.search.clip_arrays import Clips, Stretch, untimed
from catalog.search.mentions import Mentions, hints
from catalog.search.pace import CLIPS_AT_ONCE, LARGEST
from catalog.search.pictures import Place
from catalog.search.plan import Plan
from catalog.search.sights import Band, Matches, Sight
from catalog.search.walk import Outline, Walk
from catalog.search.word_matches import Sought
from catalog.search_index.span_sets import between, runs_of, unpack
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
        sizes = self._plan.pace.sizes(0.9, CLIPS_AT_ONCE)
        for each in self._with_pictures() if self._plan.sights.wanted else self._by_words():
            stretches = iter(each)
            for first in stretches:
                chunk = [first, *islice(stretches, next(sizes) - 1)]
                yield self._sieve(untimed(chunk))

    def _batches(self, walk: Walk, clips_from_each: float) -> Iterator["_Batch"]:
        plan = self._plan
        order = "id" if plan.sort == "rank" else plan.sort
        for outlines in walk.batches(order, plan.pace.sizes(clips_from_each)):
            yield _Batch(plan, outlines)

    def _by_words(self) -> Iterator[Iterable[Stretch]]:
        plan = self._plan
        # What pictures rule out is dear to find, so those videos are read a few at a time.
        each = 20 if plan.sights.unwanted else 8 if plan.wanted else 1
        if plan.sort != "rank":
            yield from (batch.worded(True, True) for batch in self._batches(plan.walk, each))
            return
        catalogued = plan.walk.near(hints(plan.wanted, catalogued=True))
        few = plan.sights.unwanted
        yield from (b.worded(True, False) for b in self._batches(catalogued, each if few else 1))
        if plan.wanted:
            yield from (batch.worded(False, True) for batch in self._batches(plan.walk, each))

    def _with_pictures(self) -> Iterator[Iterable[Stretch]]:
        plan, sights = self._plan, self._plan.sights
        if plan.sort != "rank":
            for batch in self._batches(plan.pictured(), 8):
                band = sights.within(batch.videos)
                found = chain(batch.shown(band), batch.half_shown(_hit_sets(band.matches)))
                yield sorted(found, key=lambda each: (batch.videos[each[0]], each[1]))
            return
        for band in chain([sights.first], sights.later()):
            batches = plan.walk.among(band.videos).batches("id", repeat(LARGEST))
            shown = [each for outlines in batches for each in _Batch(plan, outlines).shown(band)]
            yield sorted(shown, key=lambda each: -each[-1])
        if plan.in_place_of:
            hits = _hit_sets({sight: sights.seen[sight] for sight in sights.wanted})
            walk = plan.worded() if len(hits) == 1 else plan.pictured()
            yield from (batch.half_shown(hits) for batch in self._batches(walk, 8))


class _Batch:
    """Each method gives clips in the order of the videos, and then of time."""

    def __init__(self, plan: Plan, outlines: list[Outline]) -> None:
        self._plan, self._outlines = plan, outlines
        self.videos = {each.video_id: place for place, each in enumerate(outlines)}
        self._mentions = Mentions(plan.connection, self.videos)

    def worded(self, whole: bool, timed: bool) -> Iterator[Stretch]:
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
        for run in self._runs(sets):
            video_id, first, last = run[:3]
            if video_id not in catalogued:
                yield *run, first, SPOKEN
                continue
            outline = self._outlines[self.videos[video_id]]
            yield (
                *run,
                outline.shown if last - first + 1 == outline.span_count else first,
                CATALOGUED,
            )

    def shown(self, band: Band) -> Iterator[Stretch]:
        """Where the pictures meet every sight. Words that agree raise the score."""
        scores = {place: 1.0 for place in band.places if place[0] in self.videos}
        for sight, matches in band.matches.items():
            scores = {place: score for place, score in scores.items() if place in matches}
            said = self._said(sight, {video_id for video_id, _ in scores})
            for place, score in scores.items():
                agrees = said.get(place[0], 0) >> place[1] & 1
                scores[place] = min(score, (1 + matches[place]) / 2 if agrees else matches[place])
        for run in self._runs(_span_sets(scores)):
            video_id, first, last = run[:3]
            own = [scores[video_id, span] for span in range(first, last + 1)]
            yield *run, first + own.index(max(own)), max(own)

    def half_shown(self, hits: dict[Sight, SpanSets]) -> Iterator[Stretch]:
        """Where words have to stand in for some sight. A title must not swallow what is shown."""
        met = {each.video_id: between(0, each.span_count - 1) for each in self._outlines}
        shown = dict(met)
        for sight, its_hits in hits.items():
            said = self._said(sight, self.videos)
            for video_id in met:
                met[video_id] &= its_hits.get(video_id, 0) | said.get(video_id, 0)
                shown[video_id] &= its_hits.get(video_id, 0)
        for run in self._runs({i: met[i] & ~shown[i] for i in met}):
            yield *run, run[1], HIT

    def _said(self, sight: Sight, video_ids: Iterable[int]) -> SpanSets:
        words = self._plan.in_place_of.get(sight)
        return {i: self._mentions.spans(words, i) for i in video_ids} if words else {}

    def _runs(self, sets: SpanSets) -> Iterator[tuple[int, int, int, int, int]]:
        """Each is a video, a first and a last span, and their shots.

        What a minus rules out is cut away, and each has the words that are wanted.
        """
        plan, mentions = self._plan, self._mentions
        sets = {video_id: sets[video_id] for video_id in self.videos if sets.get(video_id)}
        out = self._ruled_out(sets)
        for video_id, spans in sets.items():
            spans &= ~out.get(video_id, 0)
            for first_word, *others in plan.unwanted:
                timed = mentions.timed(first_word, "spans").get(video_id, 0)
                spans &= ~(timed & mentions.spans(others, video_id))
            # None of the spans needs a test if each has every word, as with a single word.
            plain = not plan.unwanted and not spans & ~mentions.spans(plan.wanted, video_id)
            cuts = unpack(self._outlines[self.videos[video_id]].packed)
            for first, last in runs_of(spans):
                if plain or self._has_the_words(video_id, between(first, last)):
                    first_shot = (cuts & (2 << first) - 1).bit_count()
                    yield video_id, first, last, first_shot, (cuts & (2 << last) - 1).bit_count()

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
