"""Why a model cannot be had."""


class ModelUnavailableError(Exception):
    """The message gives the cause and the remedy."""
