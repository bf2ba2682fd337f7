"""What the templates of the search page need worked out."""

from datetime import date

from flask import Blueprint, url_for
from markupsafe import Markup

from app.player import PART_SECONDS
from catalog.search import Clip
from catalog.search.likeness import Moment
from catalog.search.results import Details, Reason

blueprint = Blueprint("finding_cards", __name__)


@blueprint.app_template_filter()
def marked(reason: Reason) -> Markup:
    """Its text, escaped, with what matched in <mark>."""
    pieces, reached = [], 0
    for start, end in reason.marks:
        before, match = reason.text[reached:start], reason.text[start:end]
        pieces.append(Markup("{}<mark>{}</mark>").format(before, match))
        reached = end
    return Markup().join([*pieces, reason.text[reached:]])


@blueprint.app_template_filter()
def spelled_date(iso: object) -> str:
    """13 Aug 2002, Aug 2002 or 2002, which no country reads another way."""

    def spelled(text: str) -> str:
        day = date.fromisoformat((text + "-01-01")[:10])
        return {4: text, 7: f"{day:%b %Y}", 10: f"{day.day} {day:%b %Y}"}[len(text)]

    return " to ".join(map(spelled, str(iso).split("/")))


@blueprint.app_template_global()
def like_url(video_id: int, seconds: float) -> str:
    return url_for("results.page", like=str(Moment(video_id, seconds)))


@blueprint.app_template_global()
def scrubbing(clip: Clip, details: Details) -> dict[str, object]:
    """For scrub.js. A short clip has few key frames, so it also offers the player's own preview."""
    video_id, length = clip.video.id, clip.end - clip.start
    frames = [
        [(start - clip.start) / length, url_for("player.thumbnail", video_id=video_id, span=span)]
        for span, start in details.key_frames
    ]
    preview = url_for("player.preview", video_id=video_id, start=clip.start, end=clip.end)
    cheap = length <= PART_SECONDS and not clip.video.clock_breaks
    return {"frames": frames, "preview": preview if cheap else None}
