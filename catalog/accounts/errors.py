"""Why a change to the accounts is refused."""


class AccountError(Exception):
    """The message says why, in words for the user."""


class NotFoundError(AccountError):
    pass


class NameTakenError(AccountError):
    pass
