"""The search page and its exports."""

import re

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.paging import Page
from app.services import services
from catalog.exports import FORMATS
from catalog.flood_words import fold
from catalog.search import Clip, Results
from catalog.videos import Holdings, holdings

blueprint = Blueprint("results", __name__)

PAGE_SIZE = 24


def _holdings() -> Holdings:
    with services().archive.reading() as connection:
        return holdings(connection)


@blueprint.app_template_global()
def clip_url(clip: Clip, results: Results) -> str:
    """Names a time range, so the link outlives indexing the video again."""
    return url_for(
        "player.page",
        video_id=clip.video.id,
        start=clip.start,
        end=clip.end,
        q=results.query.text,
        rank=clip.rank,
        of=results.total,
    )


@blueprint.app_template_global()
def results_url(text: str, rank: int) -> str:
    number = (rank - 1) // PAGE_SIZE + 1
    return url_for("results.page", q=text, page=number, _anchor=f"clip-{rank}")


@blueprint.get("/")
def page() -> ResponseReturnValue:
    text = request.args.get("q", "")
    if not text.strip():
        return render_template("home.html", holdings=_holdings())
    paging = Page.requested(PAGE_SIZE)
    results = services().search.find(text, paging.offset, paging.size)
    if not results.total:
        return render_template("no_results.html", results=results, holdings=_holdings())
    if not results.clips:
        return redirect(paging.url(paging.last(results.total)))
    return render_template("results.html", results=results, paging=paging, formats=FORMATS)


@blueprint.get("/results/<int(min=1):rank>")
def at_rank(rank: int) -> ResponseReturnValue:
    text = request.args.get("q", "")
    results = services().search.find(text, rank - 1, 1)
    if not results.clips:
        return redirect(url_for(".page", q=text))
    return redirect(clip_url(results.clips[0], results))


@blueprint.get("/export/<format_name>")
def export(format_name: str) -> Response:
    if format_name not in FORMATS:
        abort(404, f"the export formats are {', '.join(FORMATS)}")
    chosen = FORMATS[format_name]
    results = services().search.find(request.args.get("q", ""))
    stem = "-".join(["floodreel", *re.findall("[a-z0-9]+", fold(results.query.text))])[:60]
    return Response(
        chosen.write(results.clips).encode(chosen.download_encoding),
        mimetype=chosen.media_type,
        headers={"Content-Disposition": f'attachment; filename="{stem}.{chosen.suffix}"'},
    )
