"""Reads PBCore 2: one description document, or a collection of them."""

import io
import re
from collections import defaultdict
from itertools import islice
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from catalog.description.importing.entries import (
    MOST_ENTRIES,
    TOO_MANY,
    Catalogue,
    CatalogueError,
    Entry,
)
from catalog.description.words import tidy

PROGRAMME_TITLES = ("series", "program", "programme")
# Other types of date, such as "digitized" and "revised", say nothing of what is shown.
DATE_TYPES = {
    "broadcast": (
        "broadcast",
        "air",
        "aired",
        "issued",
        "published",
        "distributed",
        "released",
        "",
    ),
    "event": ("event", "content", "recorded", "temporal", "created"),
}
CHANNEL_ROLES = ("broadcaster", "network", "channel", "distributor", "publisher", "")
RECORD_END = re.compile(rb"</(?:[\w.-]+:)?pbcoreDescriptionDocument\s*>")


def read_pbcore(data: bytes) -> Catalogue:
    # Counting records takes a small part of the time that parsing them does.
    if any(islice(RECORD_END.finditer(data), MOST_ENTRIES, None)):
        raise CatalogueError(TOO_MANY)
    catalogue = Catalogue()
    try:
        for _, element in iterparse(io.BytesIO(data.lstrip())):
            element.tag = element.tag.rpartition("}")[2]
            if element.tag == "pbcoreDescriptionDocument":
                catalogue.add(_entry(element, f"record {len(catalogue.entries) + 1}"))
                element.clear()
    except DefusedXmlException as error:
        raise CatalogueError("declares XML entities, which are not read") from error
    except (ParseError, LookupError, ValueError) as error:
        raise CatalogueError(f"is not well-formed XML: {error}") from error
    if not catalogue.entries:
        raise CatalogueError("is XML, but has no pbcoreDescriptionDocument")
    return catalogue


def _texts(parent: Element, path: str) -> list[str]:
    return [text for element in parent.iterfind(path) if (text := tidy(element.text or ""))]


def _typed(document: Element, tag: str, attribute: str) -> dict[str, list[str]]:
    """By their type: an attribute, or a child beside the text."""
    found = defaultdict(list)
    for element in document.iterfind(tag):
        kind = element.get(attribute) or element.findtext(attribute) or ""
        for text in (
            _texts(element, "coverage") + _texts(element, "publisher") + _texts(element, ".")
        ):
            found[kind.strip().lower()].append(text)
    return found


def _first(found: dict[str, list[str]], kinds: tuple[str, ...]) -> str:
    return next((found[kind][0] for kind in kinds if found.get(kind)), "")


def _entry(document: Element, where: str) -> Entry:
    titles = _typed(document, "pbcoreTitle", "titleType")
    coverage = _typed(document, "pbcoreCoverage", "coverageType")
    dates = _typed(document, "pbcoreAssetDate", "dateType")
    # Temporal coverage may be an era's name.
    dates["temporal"] = [text for text in coverage["temporal"] if text[:4].isdecimal()]
    programme = _first(titles, PROGRAMME_TITLES)
    own_titles = [text for texts in titles.values() for text in texts if text != programme]
    texts = {
        "title": "; ".join(own_titles) or programme,
        "description": "; ".join(_texts(document, "pbcoreDescription")),
        "place": "; ".join(coverage["spatial"] + coverage[""]),
        "keywords": "; ".join(_texts(document, "pbcoreSubject")),
        "programme": programme,
        "channel": _first(_typed(document, "pbcorePublisher", "publisherRole"), CHANNEL_ROLES),
        **{field: _first(dates, kinds) for field, kinds in DATE_TYPES.items()},
    }
    return Entry(
        where,
        {field: text for field, text in texts.items() if text},
        files=_texts(document, "pbcoreInstantiation/instantiationLocation"),
        reels=[],
        identifiers=_texts(document, "pbcoreInstantiation/instantiationIdentifier")
        + _texts(document, "pbcoreIdentifier"),
    )
