"""Finds where a part's words are said, noted or catalogued."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, false, func, or_, select, true

from catalog.description.tables import BRIEF, FOREVER, words
from catalog.description.terms import fold, placed_terms, terms
from catalog.description.words import NEXT, NEXT_TERMS
from catalog.review.ranges import SLACK, overlapping
from catalog.search.common_words import is_everyday, is_linking
from catalog.search.query import Part
from catalog.search.sqlite import holding_any
from catalog.tables import clips, spans

Phrase = tuple[str, ...]
LAST_SPAN = 2**31 - 1
SHORTEST_STEM = 4


@dataclass(frozen=True)
class Sought:
    """A word or phrase, in each of the forms that count."""

    forms: tuple[Phrase, ...]

    def _ids(self) -> Select[int]:
        split = [
            (*form[:place], *(NEXT + term for term in form[place:]))
            for form in self.forms
            for place in range(max(1, len(form) - NEXT_TERMS), len(form))
        ]
        return holding_any([*self.forms, *split])

    def videos(self, whole: bool = False) -> Select[int]:
        """Those that have it anywhere, or else in their catalogue data."""
        having = select(words.c.video_id).where(words.c.id.in_(self._ids())).correlate(None)
        return having.where(words.c.end == FOREVER) if whole else having

    def at_time_of(self, clip: Any) -> list[Select[Any]]:
        """The rows of `words` that have it during a clip: the lasting ones, and the brief ones."""
        # Adding nothing makes the planner look a clip's few words up by time, not every hit by id.
        rows = select(words).where(
            words.c.video_id == clip.video_id,
            overlapping(words.c, clip.start, clip.end),
            (words.c.id + 0).in_(self._ids()),
        )
        return [
            rows.where(words.c.lasting == true()),
            rows.where(words.c.lasting == false(), words.c.start >= clip.start - BRIEF),
        ]

    def during(self, clip: Any) -> ColumnElement[bool]:
        """A condition on the columns of an enclosing query."""
        found = (
            rows.with_only_columns(words.c.id).correlate_except(words).exists()
            for rows in self.at_time_of(clip)
        )
        return and_(clip.video_id.in_(self.videos()), or_(*found))

    def flood_clips(self) -> Select[int, int]:
        """The stored flood clips that it overlaps. A video has few, so the word leads."""
        floods = clips.alias()
        meeting = (floods.c.video_id == words.c.video_id + 0) & overlapping(
            floods.c, words.c.start, words.c.end
        )
        found = select(floods.c.video_id, floods.c.span).join_from(words, floods, meeting)
        return found.where(words.c.id.in_(self._ids())).correlate(None)

    def spans(self, timed_only: bool = False) -> Select[int, int, float, float, float]:
        """The spans that it overlaps, some more than once, with their flood probability."""
        held = select(*words.c["video_id", "start", "end"]).where(words.c.id.in_(self._ids()))
        if timed_only:
            held = held.where(words.c.end < FOREVER)
        places = held.cte().prefix_with("MATERIALIZED")

        def span_at(time: ColumnElement[float]) -> ColumnElement[int]:
            later = spans.alias()
            first = select(later.c.span).where(later.c.video_id == places.c.video_id)
            first = first.where(later.c.end > time).order_by(later.c.end).limit(1)
            return func.coalesce(first.correlate(places).scalar_subquery(), LAST_SPAN)

        under = spans.c.span.between(span_at(places.c.start + SLACK), span_at(places.c.end - SLACK))
        return select(*spans.c["video_id", "span", "start", "end", "flood"]).join_from(
            places, spans, (spans.c.video_id == places.c.video_id) & under
        )

    def marks(self, text: str) -> Iterator[tuple[int, int]]:
        """Where it stands in a text."""
        placed = list(placed_terms(text))
        plain = tuple(each.term for each in placed)
        for first in range(len(plain)):
            for form in self.forms:
                # A phrase may run on into the next caption.
                here = plain[first : first + len(form)]
                if here == form[: len(here)]:
                    yield placed[first].start, placed[first + len(here) - 1].end


def sought_by(part: Part) -> list[Sought]:
    """All must be found for the part's words to match."""
    typed = fold(part.text).split()
    telling = [word for word in typed if not is_linking(word)]
    # "At night" describes a picture, and "Election night" does not.
    idiom = len(telling) < len(typed) and all(map(is_everyday, typed))
    if part.exact or idiom:
        return [Sought((tuple(terms(part.text)),))]
    return [Sought(_forms(word)) for word in dict.fromkeys(telling)]


def _forms(word: str) -> tuple[Phrase, ...]:
    """With and without the plural ending that English, French and Spanish share."""
    forms = [word]
    if word.isascii() and word.isalpha():
        forms += [word + "s"] * (len(word) >= SHORTEST_STEM - 1 and word != "new")
        forms += [word[:-1]] * (
            word.endswith("s") and len(word) >= SHORTEST_STEM and word != "news"
        )
    return tuple(tuple(terms(form)) for form in forms)
