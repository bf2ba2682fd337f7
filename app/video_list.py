"""The page that lists the videos, with their state and errors."""

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from app.paging import Page
from app.services import services
from catalog.videos import FILTERS, holdings, list_videos

blueprint = Blueprint("video_list", __name__)

PAGE_SIZE = 50


@blueprint.get("/videos")
def page() -> ResponseReturnValue:
    only = request.args.get("only", "all")
    if only not in FILTERS:
        abort(400, f"the filters are {', '.join(FILTERS)}")
    paging = Page.requested(PAGE_SIZE)
    with services().archive.reading() as connection:
        held = holdings(connection)
        last = paging.last(held.counts[only])
        if paging.number > last:
            return redirect(paging.url(last))
        videos = list_videos(connection, only, paging.offset, paging.size)
    return render_template("videos.html", videos=videos, holdings=held, only=only, paging=paging)
