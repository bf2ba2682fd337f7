"""Limits how often a password may be guessed."""

from collections.abc import Callable
from typing import Any

from flask import Response, g, request
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address

from app.accounts.identity import author
from catalog.accounts.users import LONGEST_NAME, normal_name

REFUSAL = "too many wrong passwords. Wait a few minutes, then try again"

limiter = Limiter(get_remote_address, storage_uri="memory://", strategy="moving-window")


def _name() -> str:
    tried = request.form.get("name", "") if request.endpoint == "login.submit" else author()
    return f"name:{normal_name(tried or '')[:LONGEST_NAME]}"


def _name_and_address() -> str:
    return f"{get_remote_address()} {_name()}"


LIMITS = {
    # The tightest is for one name at one address, so that a guesser does not lock its owner out.
    "5 per 5 minutes": _name_and_address,
    "30 per 5 minutes": get_remote_address,
    "100 per hour": _name,
}


def count_failure() -> None:
    g.wrong_password = True


def _failed(_: Response) -> bool:
    return "wrong_password" in g


def limited(view: Callable[..., Any]) -> Callable[..., Any]:
    """Answers 429 once `count_failure` has been called too often, in any view that has this."""
    for limit, key in LIMITS.items():
        view = limiter.shared_limit(
            limit,
            "passwords",
            key_func=key,
            deduct_when=_failed,
            error_message=REFUSAL,
        )(view)
    return view
