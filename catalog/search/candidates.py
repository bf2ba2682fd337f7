"""The clips that a query's parts allow, as SQL that filters can narrow.

Floods, words and dates are answered by indexes. Only a query that has to look at single spans,
because it asks about pictures or cuts something out of a video, is joined into clips in Python.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    and_,
    case,
    func,
    literal,
    select,
    tuple_,
    union_all,
)

from catalog.clips import CLASSIC_POSSIBLE, HIT, POSSIBLE, Run, join_spans
from catalog.description.terms import fold
from catalog.search.common_words import is_everyday
from catalog.search.filters import FILTERS, dated_within
from catalog.search.pictures import Hits, Place
from catalog.search.query import Part, Query
from catalog.search.sqlite import as_ids, as_rows
from catalog.search.word_matches import Sought, sought_by
from catalog.tables import clips, spans, videos

Clips = Select[int, int, float, float, float]
"""Has the columns of a Run."""

CATALOGUED = 1.0
"""The score of a whole video that only words and dates were asked of."""
SPOKEN = 0.9
STORED_FLOODS = select(clips)
SPANS = select(*spans.c["video_id", "span", "start", "end", "flood"])
# Adding nothing keeps the planner from walking the index of all clips by rank.
_LIKELIEST = (
    select(clips.c.span).where(clips.c.video_id == videos.c.id).order_by((clips.c.score + 0).desc())
)
WHOLE_VIDEOS = select(
    videos.c.id.label("video_id"),
    func.coalesce(_LIKELIEST.limit(1).scalar_subquery(), videos.c.shot_count // 2).label("span"),
    literal(0.0).label("start"),
    videos.c.duration.label("end"),
    literal(CATALOGUED).label("score"),
).where(videos.c.shot_count > 0)
"""Each is shown by its likeliest flood, or else by a span near its middle."""


class Candidates:
    def __init__(
        self,
        connection: Connection,
        query: Query,
        filters: Mapping[str, object],
        seen: Mapping[Part, Hits],
        alike: Hits | None,
    ) -> None:
        """`seen` has the picture hits of each part that asks for pictures."""
        self._connection = connection
        self._query = query
        self._filters = filters
        self._seen = seen
        self._alike = alike
        self._floods = query.uses_floods
        # A part that no picture shows is left to its words.
        self._in_words = [
            part
            for part in query.parts
            if part.kind == "words" or (part.kind == "both" and not seen.get(part))
        ]
        self._in_pictures = [
            part for part in query.parts if part.uses_pictures and part not in self._in_words
        ]
        self._wanted = [
            sought for part in self._in_words if not part.excluded for sought in sought_by(part)
        ]
        # Its clips are made from where it is found, so nothing is left to check.
        self._one_word = len(self._wanted) == len(query.parts) == 1 and alike is None

    def select(self) -> Clips:
        unfiltered = self._unfiltered()
        found = unfiltered.subquery()
        clip = found.c
        conditions = self._of_videos(clip.video_id)
        if unfiltered is STORED_FLOODS:
            place = tuple_(clip.video_id, clip.span)
            conditions += (place.in_(sought.flood_clips()) for sought in self._wanted)
        elif not self._one_word:
            conditions += (sought.during(clip) for sought in self._wanted)
        for part in self._query.parts:
            if part.excluded and part.kind in ("words", "both"):
                conditions.append(~and_(*(sought.during(clip) for sought in sought_by(part))))
        return select(found).where(*conditions)

    def _of_videos(self, video_id: ColumnElement[int]) -> list[ColumnElement[bool]]:
        conditions = [
            video_id.in_(passing(value))
            for name, value in self._filters.items()
            if (passing := FILTERS[name].videos)
        ]
        for part in self._query.parts:
            if part.kind == "date" and part.period:
                dated = video_id.in_(dated_within(part.period))
                conditions.append(~dated if part.excluded else dated)
        return list(conditions)

    def _unfiltered(self) -> Any:
        unwanted = self._unwanted()
        shown = [self._shown(part) for part in self._in_pictures if not part.excluded]
        if self._alike is not None:
            shown.append(self._alike)
        if shown:
            return self._joined(self._agreed(shown), unwanted)
        if self._floods:
            if not unwanted:
                return STORED_FLOODS
            return self._joined(self._spans(SPANS), unwanted)
        whole = self._videos_with_all(whole=True)
        spoken = {
            place: run._replace(score=SPOKEN)
            for sought in self._wanted
            for place, run in self._spans(sought.spans(timed_only=True)).items()
            if whole is not None and run.video_id not in whole
        }
        cut = {video_id for video_id, _ in unwanted if whole is None or video_id in whole}
        rest = self._spans(SPANS, spans.c.video_id.in_(as_ids(cut))) if cut else {}
        pieces = {place: run._replace(score=CATALOGUED) for place, run in rest.items()}
        untouched = WHOLE_VIDEOS.where(videos.c.id.not_in(as_ids(cut)), *_among(videos.c.id, whole))
        return union_all(untouched, self._joined(spoken | pieces, unwanted))

    def _videos_with_all(self, whole: bool) -> set[int] | None:
        """Of the words that are wanted, anywhere or in the catalogue. None if none are wanted."""
        each = (self._connection.scalars(s.videos(whole).distinct()) for s in self._wanted)
        return set.intersection(*map(set, each)) if self._wanted else None

    @cached_property
    def _worded(self) -> set[int] | None:
        return None if self._one_word else self._videos_with_all(whole=False)

    def _unwanted(self) -> set[Place]:
        """The spans that a minus rules out, where it does not simply rule out whole clips."""
        unwanted: set[Place] = set()
        for part in self._query.parts:
            if not part.excluded:
                continue
            unwanted.update(self._seen.get(part, ()))
            if part.kind == "flood":
                unwanted.update(self._spans(SPANS, spans.c.flood >= HIT))
            elif part.kind in ("words", "both") and not self._floods:
                unwanted.update(self._said(sought_by(part), timed_only=True))
        return unwanted

    def _shown(self, part: Part) -> Hits:
        """The spans that show a part, or whose words have it."""
        seen = self._seen.get(part, {})
        if part.kind == "pictures":
            return seen
        # Words about a picture are weaker evidence than the picture. Words about a name are not.
        weak = not self._floods or all(map(is_everyday, fold(part.text).split()))
        said = self._said(sought_by(part))
        hits = {place: (run, HIT if weak else 1.0) for place, run in said.items()}
        for place, (run, match) in seen.items():
            hits[place] = (run, max((1 + match) / 2, hits[place][1]) if place in said else match)
        return hits

    def _said(self, all_sought: list[Sought], timed_only: bool = False) -> dict[Place, Run]:
        first, *others = all_sought
        return self._spans(first.spans(timed_only), *(each.during(spans.c) for each in others))

    def _agreed(self, shown: list[Hits]) -> dict[Place, Run]:
        agreed = {}
        for place in set(shown[0]).intersection(*shown[1:]):
            run, match = shown[0][place][0], min(hits[place][1] for hits in shown)
            # The weaker of the two, so that a possible flood stays below HIT however it matches.
            score = min(run.score, match) if self._floods else match
            if score >= POSSIBLE:
                agreed[place] = run._replace(score=score)
        return agreed

    def _spans(self, some: Clips, *conditions: ColumnElement[bool]) -> dict[Place, Run]:
        """Less those that the rest of the request would rule out anyway."""
        some = some.where(*conditions, *self._of_videos(spans.c.video_id))
        some = some.where(*_among(spans.c.video_id, self._worded))
        if self._floods:
            floor = case((spans.c.picture.is_(None), CLASSIC_POSSIBLE), else_=POSSIBLE)
            some = some.where(spans.c.flood >= floor)
        return {(row[0], row[1]): Run(*row) for row in self._connection.execute(some)}

    def _joined(self, scored: Mapping[Place, Run], unwanted: set[Place]) -> Clips:
        kept = [scored[place] for place in sorted(scored.keys() - unwanted)]
        if self._floods:
            return as_rows(join_spans(kept))
        # A title that matches must not swallow the shots that show the thing.
        shown = join_spans(run for run in kept if run.score > HIT)
        return as_rows([*shown, *join_spans(run for run in kept if run.score <= HIT)])


def _among(video_id: ColumnElement[int], ids: set[int] | None) -> list[ColumnElement[bool]]:
    return [] if ids is None else [video_id.in_(as_ids(ids))]
