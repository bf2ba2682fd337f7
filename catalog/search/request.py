"""A whole search, as the address bar, the API and the command line give it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from catalog.description.words import tidy
from catalog.search.errors import FilterError, SearchError
from catalog.search.filters import FILTERS, SORTS
from catalog.search.likeness import Moment, Picture, fingerprint, read_likeness
from catalog.search.query import LONGEST_QUERY, Query, without_clearance

PARAMETERS = ("q", "like", *FILTERS, "sort", "airings")


@dataclass(frozen=True)
class SearchRequest:
    params: dict[str, str] = field(default_factory=dict)
    """Those that were given and are not empty. They make the same request again."""
    filters: dict[str, object] = field(default_factory=dict)
    like: Moment | Picture | None = None

    @classmethod
    def from_params(cls, given: Mapping[str, str | None]) -> Self:
        """Other keys are ignored. Raises SearchError."""
        Query.read(given.get("q") or "")
        params = {name: text for name in PARAMETERS if (text := tidy(given.get(name) or ""))}
        # Escaping bytes that are not text can lengthen it.
        Query.read(params.get("q", ""))
        if (rest := without_clearance(params.get("q", ""))) is not None:
            return cls.from_params({**params, "q": rest, "rights": "cleared"})
        if params.get("sort", "rank") not in SORTS:
            raise SearchError(f"`sort` must be one of {', '.join(SORTS)}")
        if params.get("sort") == "rank":
            del params["sort"]
        if params.get("airings", "all") != "all":
            raise SearchError("`airings` must be all, or left out")
        filters = {name: _read(name, params[name]) for name in FILTERS if name in params}
        return cls(params, filters, read_likeness(params["like"]) if "like" in params else None)

    @property
    def text(self) -> str:
        return self.params.get("q", "")

    @property
    def sort(self) -> str:
        return self.params.get("sort", "rank")

    @property
    def all_airings(self) -> bool:
        return "airings" in self.params

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.like or self.filters)

    @property
    def topic(self) -> str:
        """What verdicts are kept under. Filters and the order play no part."""
        like = f"like:{fingerprint(str(self.like))} " if self.like else ""
        return (like + Query.read(self.text).topic)[:LONGEST_QUERY].strip()


def _read(name: str, text: str) -> object:
    if len(text) > LONGEST_QUERY:
        raise FilterError(name, f"`{name}` may have {LONGEST_QUERY} characters at most")
    try:
        return FILTERS[name].read(text)
    except ValueError as error:
        raise FilterError(name, f'`{name}`: "{text}" {error}') from error
