"""The flood spans of a batch of videos, each as a clip of its own until they are joined."""

from collections.abc import Iterator
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from catalog.clips import HIT
from catalog.search.clip_arrays import CLIP, Clips, Flags, keys_of, some
from catalog.search.mentions import Mentions
from catalog.search.walk import Outline
from catalog.search.word_matches import Sought
from catalog.search_index.span_sets import between
from catalog.search_index.tables import FLOOD_SPAN

_AS_STORED = ("start", "end", "flood", "water", "span", "near_first", "near_last", "in_story")


class Floods:
    def __init__(self, connection: Connection, outlines: list[Outline]) -> None:
        self.videos = [each.video_id for each in outlines]
        self.mentions = Mentions(connection, self.videos)
        packed = [each.packed for each in outlines]
        self._stored = np.frombuffer(b"".join(packed), FLOOD_SPAN)
        counts = np.fromiter(map(len, packed), np.int64) // FLOOD_SPAN.itemsize
        self._video_ids = np.array(self.videos, np.int64).repeat(counts)

    def spans(self, only: Flags | None = None) -> Clips:
        chosen = np.arange(len(self._stored)) if only is None else np.flatnonzero(only)
        stored, spans = self._stored.take(chosen), np.zeros(len(chosen), CLIP)
        for name in _AS_STORED:
            spans[name] = stored[name]
        spans["video_id"], spans["first_shot"] = self._video_ids[chosen], stored["shot"]
        spans["score"] = spans["rank"] = stored["flood"]
        return spans

    def best_first(self, sizes: Iterator[int]) -> Iterator[tuple[Clips, float]]:
        """The spans of so many clips at a time, and the best score of the rest, or 0."""
        if not len(self._stored):
            return
        flood = self._stored["flood"].copy()
        starts = _changes(
            self._video_ids, self._stored["span"] - np.arange(len(flood)), flood >= HIT
        )
        best, clip = np.maximum.reduceat(flood, np.flatnonzero(starts)), starts.cumsum() - 1
        while best.any():
            size = min(next(sizes), int(np.count_nonzero(best)))
            chosen = best >= np.partition(best, -size)[-size]
            best[chosen] = 0
            yield self.spans(chosen[clip]), best.max()


def are_near(mentions: Mentions, all_sought: list[Sought], spans: Clips) -> Flags:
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
    of_each: Flags = found[starts.cumsum() - 1]
    return of_each


def _changes(*columns: NDArray[Any]) -> Flags:
    """The first row, and each that differs from the one before."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def joined(spans: Clips, *apart: NDArray[Any]) -> Clips:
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
