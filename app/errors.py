"""Turns failures into a page, or into plain text for the player and for programs."""

from flask import Blueprint, Response, render_template, request
from werkzeug.exceptions import HTTPException

from app.display import sentence
from app.preview_cache import PreviewUnavailableError
from catalog.archive import ArchiveError
from catalog.search import MatcherUnavailableError, QueryTooLongError

blueprint = Blueprint("errors", __name__)


def _explain(status: int, title: str, message: str, offer_floods: bool = False) -> Response:
    message = sentence(message)
    if "text/html" not in request.headers.get("Accept", ""):
        return Response(message, status, mimetype="text/plain")
    page = render_template("error.html", title=title, message=message, offer_floods=offer_floods)
    return Response(page, status)


@blueprint.app_errorhandler(HTTPException)
def http_error(error: HTTPException) -> Response:
    return _explain(error.code or 500, error.name, error.description or "")


@blueprint.app_errorhandler(QueryTooLongError)
def query_too_long(error: QueryTooLongError) -> Response:
    return _explain(400, "That query is too long", str(error))


@blueprint.app_errorhandler(MatcherUnavailableError)
def matcher_unavailable(error: MatcherUnavailableError) -> Response:
    return _explain(503, "Only floods can be searched for now", str(error), offer_floods=True)


@blueprint.app_errorhandler(ArchiveError)
def archive_unavailable(error: ArchiveError) -> Response:
    return _explain(503, "The archive cannot be read", str(error))


@blueprint.app_errorhandler(PreviewUnavailableError)
def preview_unavailable(error: PreviewUnavailableError) -> Response:
    return _explain(409, "This clip cannot be played", str(error))
