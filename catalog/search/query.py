"""Reads the text of a query into parts, which combine with AND."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile, groupby
from typing import Literal, Self

from catalog.description.dates import ISO, DateError, Period, read_date
from catalog.description.terms import fold
from catalog.description.words import tidy
from catalog.flood_words import FILLER, FLOOD, split_flood_words
from catalog.search.common_words import is_linking
from catalog.search.errors import QueryTooLongError

LONGEST_QUERY = 500
MOST_PICTURE_PARTS = 8
Kind = Literal["flood", "words", "date", "pictures", "both"]
READINGS: dict[Kind, str] = {
    "flood": "flood detector",
    "words": "words",
    "date": "date",
    "pictures": "pictures",
    "both": "pictures or words",
}

QUOTES = '"“”„«»「」'
PIECE = re.compile(
    rf"(?P<minus>[-\u2212])?(?:(?P<kind>words|pictures|both):(?=\S))?"
    rf"(?:[{QUOTES}](?P<quoted>[^{QUOTES}]*)[{QUOTES}]|(?P<bare>\S+))"
)
DATE = re.compile(rf"{ISO}(?:/{ISO})?|\d{{4}}[-\u2013]\d{{4}}|\d{{3}}0s|\d\d?[./]\d\d?[./]\d{{4}}")
# "Cleared" alone may be said of a road.
CLEARANCE = re.compile(
    r"(?<!\S)(?<!\bnot )(?<!\bno )(?<!\bnot yet )"
    r"(?:(?:rights[ -])?cleared for (?:re-?use|use|broadcast)|rights[ -]cleared)[,.;]?(?!\S)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Part:
    kind: Kind
    text: str
    excluded: bool = False
    exact: bool = False
    """Its words must stand together and as typed."""
    stated: bool = False
    """The query says how to read it, with quotes or a prefix."""
    scene: str = ""
    """The whole phrase that it stood in, with any flood word."""

    @property
    def period(self) -> Period | None:
        bare = self.text.strip(",.;()")
        if DATE.fullmatch(bare):
            with suppress(DateError):
                return read_date(bare)
        return None

    @property
    def uses_pictures(self) -> bool:
        return self.kind in ("pictures", "both")

    @property
    def readings(self) -> list[Kind]:
        """Every way in which it could be read."""
        if split_flood_words(self.text) == (True, False):
            return ["flood", "words", "pictures"]
        return ["date", "words"] if self.period else ["words", "pictures", "both"]

    def read_as(self, kind: Kind) -> Self:
        return replace(self, kind=kind, stated=kind not in ("flood", "date"), exact=kind == "words")

    def __str__(self) -> str:
        """As it would be typed."""
        text = re.sub(f"[{QUOTES}]", "", self.text)
        if not self.stated:
            return "-" * self.excluded + (text.replace(" ", "-") if self.excluded else text)
        prefix = "" if self.kind == "words" and self.exact else f"{self.kind}:"
        quoted = not prefix or " " in text
        return "-" * self.excluded + prefix + (f'"{text}"' if quoted else text)


@dataclass(frozen=True)
class Word:
    """A word typed without quotes, minus or prefix."""

    typed: str
    rest: str
    """Folded, and without any flood word."""
    flood: bool

    @property
    def says_more(self) -> bool:
        return not all(map(is_linking, self.rest.split()))

    @property
    def beside_flood(self) -> str:
        return self.rest if self.flood else self.typed


NameFinder = Callable[[Sequence[Word], int], int]
"""How many words, from this place on, are a name."""


@dataclass(frozen=True)
class Query:
    text: str
    parts: tuple[Part, ...]

    @classmethod
    def read(cls, text: str, name_at: NameFinder = lambda words, place: 0) -> Self:
        if len(text) > LONGEST_QUERY:
            raise QueryTooLongError(
                f"the query has {len(text):,} characters; the limit is {LONGEST_QUERY}"
            )
        text = tidy(text)
        parts: list[Part] = []
        for plain, pieces in groupby(_pieces(text), lambda piece: isinstance(piece, str)):
            if plain:
                parts += _plain_parts(_words([str(piece) for piece in pieces]), name_at)
            else:
                parts += (piece for piece in pieces if isinstance(piece, Part))
        if not parts and fold(text):
            parts = [Part("both", text, scene=text)]
        parts = list(dict.fromkeys(parts))
        # Each text costs the encoder a tenth of a second.
        for place in [n for n, part in enumerate(parts) if part.uses_pictures][MOST_PICTURE_PARTS:]:
            parts[place] = replace(parts[place], kind="words")
        return cls(text, tuple(parts))

    @property
    def flood_word(self) -> str | None:
        return next((p.text for p in self.parts if p.kind == "flood" and not p.excluded), None)

    @property
    def uses_floods(self) -> bool:
        return self.flood_word is not None

    def scene(self, part: Part) -> str:
        """What the pictures are compared with. In a search for floods, it always names one."""
        lacking = self.flood_word and not split_flood_words(part.scene)[0]
        return f"{self.flood_word} {part.scene}" if lacking else part.scene

    @property
    def uses_pictures(self) -> bool:
        return any(part.uses_pictures for part in self.parts)

    @property
    def asks_for_something(self) -> bool:
        return not all(part.excluded for part in self.parts)

    @property
    def topic(self) -> str:
        """The same however the query is spelled, however its parts are read, and wherever
        its dates stand."""
        named = ["flood"] if self.uses_floods else []
        for part in sorted(self.parts, key=lambda part: part.period is not None):
            if part.kind != "flood" or part.excluded:
                named.append("-" * part.excluded + fold(part.text))
        # The word in a caption says nothing about the detector, whose verdicts are trained on.
        topic = " ".join(named)
        return '"flood"' if topic == "flood" and not self.uses_floods else topic

    @property
    def reading(self) -> str:
        said = (f"{'not ' * p.excluded}{p.text} ({READINGS[p.kind]})" for p in self.parts)
        return " and ".join(said)

    def changed(self, part: Part, kind: Kind | None) -> str:
        """The text of a query in which a part is read another way, or left out."""
        kept = (each if each != part else kind and part.read_as(kind) for each in self.parts)
        return " ".join(str(each) for each in kept if each)


def without_clearance(text: str) -> str | None:
    """The rest of a query that asks for cleared rights in words, or None if it does not."""
    quoted = [found.span() for found in PIECE.finditer(text) if found["quoted"] is not None]
    for found in CLEARANCE.finditer(text):
        if not any(start <= found.start() < end for start, end in quoted):
            return (text[: found.start()] + text[found.end() :]).strip(" ,;")
    return None


def _pieces(text: str) -> Iterator[Part | str]:
    for found in PIECE.finditer(text):
        quoted = found["quoted"] is not None
        body = found["quoted"].strip() if quoted else found["bare"]
        if not fold(body):
            continue
        part = Part("both", body, excluded=bool(found["minus"]), scene=body)
        if found["kind"] or quoted:
            kind: Kind = found["kind"] or "words"  # type: ignore[assignment]
            yield replace(part, kind=kind, stated=True, exact=quoted and kind == "words")
        elif part.period:
            yield replace(part, kind="date", text=body.strip(",.;()"))
        elif part.excluded and "flood" in part.readings:
            yield replace(part, kind="flood")
        else:
            yield part if part.excluded else body


def _words(typed: list[str]) -> list[Word]:
    # Flood words are found in the whole run, since "flash flood" is one and "flood light" is none.
    folded = [fold(word) for word in typed]
    blanked = FLOOD.sub(lambda found: " " * len(found[0]), " ".join(folded))
    words, start = [], 0
    for word, plain in zip(typed, folded, strict=True):
        rest = blanked[start : start + len(plain)]
        words.append(Word(word, " ".join(rest.split()), rest != plain))
        start += len(plain) + 1
    return words


def _plain_parts(words: list[Word], name_at: NameFinder) -> Iterator[Part]:
    """Names are taken out. What lies between them stays one phrase."""
    phrase_start = place = 0
    while place < len(words):
        length = name_at(words, place) if words[place].rest else 0
        if length:
            name = words[place : place + length]
            floods = [replace(word, rest="") for word in name if word.flood]
            yield from _phrase_parts([*words[phrase_start:place], *floods])
            text = " ".join(word.beside_flood for word in name).strip(",.;")
            yield Part("words", text, exact=length > 1)
            phrase_start = place + length
        place += length or 1
    yield from _phrase_parts(words[phrase_start:])


def _phrase_parts(words: list[Word]) -> Iterator[Part]:
    while words and not (words[-1].flood or words[-1].says_more):
        words = words[:-1]
    floods = [word for word in words if word.flood]
    if floods:
        named = (_flood_word(word) for word in floods)
        yield Part("flood", " ".join(named).strip(",.;"))
    if any(word.says_more for word in words):
        rest = dropwhile(lambda word: re.fullmatch(f"{FILLER}|", word.rest), words)
        text = " ".join(word.beside_flood for word in rest if word.rest).strip(",.;")
        yield Part("both", text, scene=" ".join(word.typed for word in words))


def _flood_word(word: Word) -> str:
    found = FLOOD.search(fold(word.typed))
    return found[0] if found and word.rest else word.typed
