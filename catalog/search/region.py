"""Where pictures are worth a look. Rare words beside a picture part narrow that a good deal."""

from collections.abc import Iterable

from catalog.search.mentions import MOST_HINTS, Mentions
from catalog.search.walk import Walk
from catalog.search.word_matches import Sought
from catalog.search_index.span_sets import keys_in
from catalog.vector_index.asking import Scope
from catalog.vector_index.hits import union

MOST_SINGLE_SPANS = 60_000
"""Words that are said more often than this soon meet the best pictures."""


def region_of(walk: Walk, wanted: list[Sought], in_place: Iterable[list[Sought]]) -> Scope:
    """A clip has a span with each wanted word. Words `in_place` of a picture must not be taken
    for all the evidence where the picture is there too, so their spans are looked at as well."""
    if not wanted or (videos := walk.scope(even_all=True)) is None:
        return Scope(walk.scope())
    mentions = Mentions(walk.connection, videos)
    needed = [sought.rarest for sought in wanted[:MOST_HINTS]]
    rarest = min(
        needed, key=lambda s: (len(mentions.catalogued(s)), len(mentions.timed(s, "spans")))
    )
    having = mentions.catalogued(rarest) | mentions.timed(rarest, "spans").keys()
    words = [rarest, *(each[0].rarest for each in in_place if each)]
    whole = having & set[int]().union(*map(mentions.catalogued, words))
    partly = having - whole
    sets = [{i: mentions.timed(each, "spans").get(i, 0) for i in partly} for each in words]
    if sum(spans.bit_count() for each in sets for spans in each.values()) > MOST_SINGLE_SPANS:
        return Scope(having)
    return Scope(whole, spans=union(*map(keys_in, sets)))
