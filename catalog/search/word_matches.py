"""The words that a part of a query looks for, and where they stand in a text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from catalog.description.terms import fold, placed_terms, terms
from catalog.search.common_words import is_everyday, is_linking
from catalog.search.query import Part

Phrase = tuple[str, ...]
SHORTEST_STEM = 4


@dataclass(frozen=True)
class Sought:
    """A word in each of the forms that count, or else one phrase."""

    forms: tuple[Phrase, ...]

    @property
    def phrase(self) -> Phrase | None:
        return self.forms[0] if len(self.forms[0]) > 1 else None

    @property
    def needs(self) -> list[list[str]]:
        """A text has one term of each list. The longest come first, as likely to be rare."""
        if self.phrase:
            return [[term] for term in sorted(dict.fromkeys(self.phrase), key=len, reverse=True)]
        return [[term for (term,) in self.forms]]

    @property
    def rarest(self) -> "Sought":
        """One word that is wherever this is."""
        return Sought(tuple((term,) for term in self.needs[0]))

    def is_in(self, folded: str) -> bool:
        return any(f" {' '.join(form)} " in f" {folded} " for form in self.forms)

    def marks(self, text: str) -> Iterator[tuple[int, int]]:
        """Where it stands in a text."""
        placed = list(placed_terms(text))
        plain = tuple(each.term for each in placed)
        for form in self.forms:
            # A phrase may begin in the caption before, or run on into the next.
            for first in range(1 - len(form), len(plain)):
                start = max(first, 0)
                here = plain[start : first + len(form)]
                if here and here == form[start - first :][: len(here)]:
                    yield placed[start].start, placed[start + len(here) - 1].end
        # A name that was heard or read as two words.
        for one, other in pairwise(placed):
            if (one.term + other.term,) in self.forms:
                yield one.start, other.end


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
