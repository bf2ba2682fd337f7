"""Answers a request with ranked clips.

text -> parts (query, known_names) -> candidates -> trimming -> filters -> a page (results, details)
"""

from catalog.search.engine import Search
from catalog.search.errors import MatcherUnavailableError, QueryTooLongError, SearchError
from catalog.search.pictures import Embedder, Matcher
from catalog.search.query import LONGEST_QUERY, Query
from catalog.search.request import SearchRequest
from catalog.search.results import Clip, Results

__all__ = [
    "LONGEST_QUERY",
    "Clip",
    "Embedder",
    "Matcher",
    "MatcherUnavailableError",
    "Query",
    "QueryTooLongError",
    "Results",
    "Search",
    "SearchError",
    "SearchRequest",
]
