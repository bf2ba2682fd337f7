"""Why a search cannot be answered."""


class SearchError(Exception):
    """The request makes no sense. The message names the parameter."""


class QueryTooLongError(SearchError):
    pass


class MatcherUnavailableError(Exception):
    """Pictures cannot be searched. Floods, words and dates still can."""
