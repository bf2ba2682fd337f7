"""The videos, with their state and errors, as a page and in the API."""

from dataclasses import asdict

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from app.paging import Page
from app.services import services
from catalog.description import description_of
from catalog.video_records import shot_records, video_record
from catalog.videos import FILTERS, Video, find_video, holdings, list_videos

blueprint = Blueprint("video_list", __name__)

PAGE_SIZE = 50
ONE_VIDEO = f"/api/videos/<int(max={2**31 - 1}):video_id>"


def _filter() -> str:
    only = request.args.get("only", "all")
    if only not in FILTERS:
        abort(400, f"the filters are {', '.join(FILTERS)}")
    return only


def _video(connection: Connection, video_id: int) -> Video:
    return find_video(connection, video_id) or abort(404, f"there is no video {video_id}")


@blueprint.get("/videos")
def page() -> ResponseReturnValue:
    only, paging = _filter(), Page.requested(PAGE_SIZE)
    with services().archive.reading() as connection:
        held = holdings(connection)
        last = paging.last(held.counts[only])
        if paging.number > last:
            return redirect(paging.url(last))
        videos = list_videos(connection, only, paging.offset, paging.size)
        described = description_of(connection, [video.id for video in videos])
    return render_template(
        "videos.html", videos=videos, described=described, holdings=held, only=only, paging=paging
    )


@blueprint.get("/api/archive")
def totals() -> ResponseReturnValue:
    with services().archive.reading() as connection:
        return asdict(holdings(connection))


@blueprint.get("/api/videos")
def listing() -> ResponseReturnValue:
    only, paging = _filter(), Page.of_api()
    with services().archive.reading() as connection:
        total = holdings(connection).counts[only]
        videos = list_videos(connection, only, paging.offset, paging.size)
    return paging.reply(map(video_record, videos), total)


@blueprint.get(ONE_VIDEO)
def one(video_id: int) -> ResponseReturnValue:
    with services().archive.reading() as connection:
        return video_record(_video(connection, video_id))


@blueprint.get(f"{ONE_VIDEO}/shots")
def shots(video_id: int) -> ResponseReturnValue:
    paging = Page.of_api()
    with services().archive.reading() as connection:
        video = _video(connection, video_id)
        return paging.reply(
            shot_records(connection, video, paging.offset, paging.size), video.shots
        )
