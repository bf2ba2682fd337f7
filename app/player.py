"""The player's page, and the media and data that it loads. Media is found by id, never by path."""

import base64
import math
from dataclasses import asdict

import numpy as np
from flask import Blueprint, Response, abort, jsonify, render_template, request, send_file, url_for
from numpy.typing import NDArray
from sqlalchemy import Connection

from app.chart import draw_chart
from app.display import percent, tier
from app.preview_cache import source_problem
from app.services import services
from catalog import timeline
from catalog.timeline import StoredSpan, Timeline
from catalog.videos import Video, find_video

NUMBER = f"int(max={2**31 - 1})"
blueprint = Blueprint("player", __name__, url_prefix=f"/videos/<{NUMBER}:video_id>")

PART_SECONDS = 15
"""A longer clip plays as consecutive parts, so that it starts as soon as a short one."""
LONGEST_PART = PART_SECONDS + 1
MOST_KEY_FRAMES = 48


def _video(connection: Connection, video_id: int) -> Video:
    video = find_video(connection, video_id)
    if video is None:
        abort(404, "the archive has no such video")
    if not video.shots:
        abort(404, f"this video has not been indexed: {video.error or 'it is pending'}")
    return video


def _requested_range(video: Video, longest: float = math.inf) -> tuple[float, float]:
    duration = video.duration or 0.0
    try:
        start = float(request.args.get("start", 0))
        end = min(float(request.args.get("end", duration)), duration)
    except ValueError:
        abort(400, "start and end are seconds from the first frame")
    if not 0 <= start < end:
        abort(400, f"start and end must be in order, within the video's {duration:.2f} seconds")
    if end - start > longest:
        abort(400, f"a part is at most {longest} seconds long")
    return start, end


def part_edges(start: float, end: float, frame_times: NDArray[np.float64]) -> list[float]:
    """Even parts that meet where a frame begins, unless one frame is held for long there."""
    even = np.linspace(start, end, math.ceil((end - start) / PART_SECONDS) + 1)[1:-1]
    showing = frame_times[np.searchsorted(frame_times, even, "right") - 1]
    snapped = np.where(abs(even - showing) < LONGEST_PART - PART_SECONDS, showing, even)
    return [start, *snapped.tolist(), end]


@blueprint.get("")
def page(video_id: int) -> str:
    with services().archive.reading() as connection:
        video = _video(connection, video_id)
        start, end = _requested_range(video)
        shown = Timeline(connection, video_id, start, end)
        spans, frames = shown.spans(), shown.frames()
        floods = Timeline(connection, video_id, 0, math.inf).flood_clips()
    likeliest = sorted(spans, key=lambda span: -span.flood)[:MOST_KEY_FRAMES]
    return render_template(
        "player.html",
        video=video,
        start=start,
        end=end,
        edges=part_edges(start, end, frames[0]),
        chart=draw_chart(start, end, *frames, spans),
        best=likeliest[0],
        key_frames=sorted(likeliest, key=lambda span: span.start),
        span_count=len(spans),
        floods=floods,
        problem=source_problem(video),
        rank=request.args.get("rank", 0, type=int),
        total=request.args.get("of", 0, type=int),
    )


@blueprint.get("/part")
def part(video_id: int) -> Response:
    """All that the player shows beside one preview. Timecodes are worked out only here."""
    with services().archive.reading() as connection:
        video = _video(connection, video_id)
        start, end = _requested_range(video, LONGEST_PART)
        shown = Timeline(connection, video_id, start, end)
        spans, masks, times = shown.spans(), shown.masks(), shown.frames()[0].tolist()
    return jsonify(
        preview=url_for(".preview", video_id=video_id, start=start, end=end),
        frames=[{"start": time, "timecode": video.timecode.at(time)} for time in times],
        spans=[_span_for_display(span) for span in spans],
        masks=[
            {"start": mask.start, "end": mask.end, "png": base64.b64encode(mask.png).decode()}
            for mask in masks
        ],
    )


def _span_for_display(span: StoredSpan) -> dict[str, object]:
    scores = {"flood": span.flood, **asdict(span.evidence)}
    return {
        "span": span.span,
        "start": span.start,
        "tier": tier(span.flood),
        "scores": {
            name: {"value": value, "text": percent(value)} for name, value in scores.items()
        },
        "mask_evidence": span.mask_evidence,
    }


@blueprint.get("/preview.mp4")
def preview(video_id: int) -> Response:
    with services().archive.reading() as connection:
        video = _video(connection, video_id)
    file = services().previews.preview(video, *_requested_range(video, LONGEST_PART))
    return send_file(file, "video/mp4", etag=file.stem)


@blueprint.get(f"/thumbnails/<{NUMBER}:span>.jpg")
def thumbnail(video_id: int, span: int) -> Response:
    with services().archive.reading() as connection:
        jpeg = timeline.thumbnail(connection, video_id, span)
    if jpeg is None:
        abort(404, "the archive has no such thumbnail")
    response = Response(jpeg, mimetype="image/jpeg")
    # Indexing again puts another picture at the same address.
    response.cache_control.no_cache = True
    response.add_etag()
    response.make_conditional(request)
    return response
