"""Keeps other web sites from making a visitor's browser change the archive."""

from urllib.parse import urlsplit

from flask import Flask, abort, request
from flask_wtf.csrf import CSRFError, CSRFProtect

SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}

_protection = CSRFProtect()


def install(app: Flask) -> None:
    # A page may stay open all day. The Origin check below stands in for Flask-WTF's of Referer.
    app.config.update(
        WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None, WTF_CSRF_SSL_STRICT=False
    )
    _protection.init_app(app)


def needs_preflight() -> bool:
    """Whether a browser would ask leave before sending this for another site. None is given."""
    return (
        request.method != "POST"
        or request.mimetype == "application/json"
        or "X-Requested-With" in request.headers
    )


def check(by_program: bool) -> None:
    """Refuses what a browser says is from elsewhere, and asks all but programs for a CSRF token."""
    if _from_elsewhere():
        abort(403, "this request came from another web site")
    if by_program:
        return
    try:
        _protection.protect()
    except CSRFError:
        abort(
            403,
            "this page is out of date: load it again. A program sends an API token or, "
            "where there are no accounts, the header `X-Requested-With`",
        )


def _from_elsewhere() -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    try:
        return request.origin is not None and urlsplit(request.origin).netloc != request.host
    except ValueError:
        return True
