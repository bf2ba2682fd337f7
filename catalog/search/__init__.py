"""Answers a request with ranked clips.

text -> parts (query, known_names) -> plan (walk, mentions, sights)
     -> clips in order (flood_clips, matching_clips) -> sieve -> folding -> listing
     -> a page (results, details)

Each step draws on the one before only until the listing has enough.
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
