"""Tells the names in a query from the words that describe a picture."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from catalog.description.tables import names, words
from catalog.description.terms import Term, key, placed_terms
from catalog.search.common_words import GERMAN, PLACE_PREPOSITIONS, is_everyday, is_linking
from catalog.search.query import Word
from catalog.search.sqlite import holding_any

LONGEST_NAME = 6
SAMPLE = 12


class KnownNames:
    """A name is a place, programme or channel, or a word that the archive writes as a name."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __call__(self, query: Sequence[Word], place: int) -> int:
        return self._listed(query[place : place + LONGEST_NAME]) or self._written_as_name(
            query, place
        )

    def _listed(self, following: Sequence[Word]) -> int:
        lengths, said = {}, []
        for length, word in enumerate(following, 1):
            if not word.rest:
                break
            said += word.rest.split()
            if not all(map(is_everyday, said)):
                lengths[key(" ".join(said))] = length
        known = select(names.c.terms).where(names.c.terms.in_(lengths)).distinct()
        return max(map(lengths.__getitem__, self._connection.scalars(known)), default=0)

    def _written_as_name(self, query: Sequence[Word], place: int) -> bool:
        term = query[place].rest
        if is_everyday(term) or not term.isalpha() or key(term) != term:
            return False
        some = words.c.id.in_(holding_any([[term]]).limit(SAMPLE))
        uses = [
            use
            for row in self._connection.execute(select(words.c.field, words.c.text).where(some))
            for use in _uses(term, row.field, row.text)
        ]
        if not uses or uses.count("word") > len(uses) / 4:
            return False
        return "name" in uses or _typed_as_name(query, place)


def _uses(term: str, field: str, text: str) -> Iterator[str]:
    """word, name or unclear, for each time that the text has the term."""
    placed = list(placed_terms(text))

    def capital(each: Term) -> bool:
        return text[each.start].isupper()

    # A headline may capitalise every word, and German does every noun.
    capitals_tell = not any(each.term in GERMAN for each in placed) and any(
        each.term.isalpha() and not capital(each) and not is_linking(each.term) for each in placed
    )
    for before, each in zip([None, *placed], placed, strict=False):
        if each.term != term:
            continue
        if field == "place":
            yield "name"
        elif not capital(each):
            yield "word"
        elif before is None or text[before.end : each.start].strip(" ,"):
            yield "unclear"
        else:
            after_in = before.term in PLACE_PREPOSITIONS and not capital(before)
            yield "name" if capitals_tell or after_in else "unclear"


def _typed_as_name(query: Sequence[Word], place: int) -> bool:
    """With a capital that is neither the start of a phrase nor a habit of the typist."""
    others = [word for word in query if word is not query[place] and (word.flood or word.says_more)]
    opens_phrase = place == 0 and any(word.says_more for word in query[1:2])
    habit = bool(others) and all(word.typed[0].isupper() for word in others)
    alone = not others
    return query[place].typed[0].isupper() and not (opens_phrase or habit or alone)
