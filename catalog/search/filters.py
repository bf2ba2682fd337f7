"""The filters and the orders. The command line, the page and the API all read these tables."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, select

from catalog.description.dates import Period, read_date
from catalog.description.tables import descriptions, names
from catalog.description.terms import key
from catalog.review.rights import changed_videos, rights_are
from catalog.review.verdicts import verdict_is
from catalog.tables import shots, spans

Condition = ColumnElement[bool]


@dataclass
class Circumstances:
    """What a filter may need beside the clip."""

    connection: Connection
    topic: str

    @cached_property
    def changed(self) -> set[int]:
        return changed_videos(self.connection)


@dataclass(frozen=True)
class Filter:
    name: str
    """The parameter. The command's option has dashes for its underscores."""
    label: str
    kind: str
    """A key of READERS, or "choice"."""
    help: str
    videos: Callable[[Any], Select[int]] | None = None
    """For a value, the videos that pass."""
    clips: Callable[[Any, Any, Circumstances], Condition] | None = None
    """Or else, for a value, a condition on a clip's columns."""
    choices: tuple[str, ...] = ()

    def read(self, text: str) -> object:
        """A ValueError's message continues "TEXT ..."."""
        if not self.choices:
            return READERS[self.kind](text)
        if text.lower() not in self.choices:
            raise ValueError(f"is not one of {', '.join(self.choices)}")
        return text.lower()


def _date(text: str) -> Period:
    period = read_date(text)
    if period is None:
        raise ValueError("is not a date")
    return period


def _number(text: str, most: float, meaning: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= most:
        raise ValueError(f"is not {meaning}")
    return number


def _share(text: str) -> float:
    scale = 100 if text.endswith("%") else 1
    return _number(text.removesuffix("%"), scale, "a share such as 0.3 or 30%") / scale


READERS: dict[str, Callable[[str], object]] = {
    "date": _date,
    "name": key,
    "seconds": lambda text: _number(text, 1e9, "a number of seconds"),
    "share": _share,
}
_days = descriptions.c


def _dated(condition: Condition) -> Select[int]:
    return select(_days.video_id).where(condition).correlate(None)


def dated_within(period: Period) -> Select[int]:
    """The videos whose broadcast or event touches a period."""
    first, last = period.first.isoformat(), period.last.isoformat()
    broadcast = (_days.broadcast_last >= first) & (_days.broadcast_first <= last)
    return _dated(broadcast | (_days.event_last >= first) & (_days.event_first <= last))


def _named(field: str) -> Callable[[str], Select[int]]:
    return lambda terms: select(names.c.video_id).filter_by(field=field, terms=terms)


def water_share(clip: Any) -> ColumnElement[float]:
    """Of the shot that the clip's thumbnail shows, by the masks that the player draws."""
    shown = (spans.c.video_id == clip.video_id) & (spans.c.span == clip.span)
    share = select(shots.c.water_share).select_from(spans.join(shots)).where(shown)
    return share.correlate_except(spans, shots).scalar_subquery()


def _rights(status: Any, clip: Any, given: Circumstances) -> Condition:
    return rights_are(status, clip.video_id, clip.start, clip.end, date.today(), given.changed)


def _verdict(verdict: Any, clip: Any, given: Circumstances) -> Condition:
    return verdict_is(verdict, given.topic, clip.video_id, clip.start, clip.end)


ROUNDING = 1e-6
FILTERS = {each.name: each for each in (
    Filter("broadcast_from", "Broadcast from", "date", "In or after this day, month or year.",
           lambda period: _dated(_days.broadcast_first >= period.first.isoformat())),
    Filter("broadcast_to", "Broadcast to", "date", "In or before this day, month or year.",
           lambda period: _dated(_days.broadcast_last <= period.last.isoformat())),
    Filter("event_from", "Event from", "date", "The event lasted to this date, or beyond.",
           lambda period: _dated(_days.event_last >= period.first.isoformat())),
    Filter("event_to", "Event to", "date", "The event had begun by this date.",
           lambda period: _dated(_days.event_first <= period.last.isoformat())),
    Filter("programme", "Programme", "name", "Of this programme.", _named("programme")),
    Filter("channel", "Channel", "name", "Of this channel.", _named("channel")),
    Filter("min_duration", "Shortest", "seconds", "Clips at least this long.",
           clips=lambda seconds, clip, _: clip.end - clip.start >= seconds - ROUNDING),
    Filter("max_duration", "Longest", "seconds", "Clips at most this long.",
           clips=lambda seconds, clip, _: clip.end - clip.start <= seconds + ROUNDING),
    Filter("min_water", "Least water", "share", "Water covers at least this: 0.3 or 30%.",
           clips=lambda share, clip, _: water_share(clip) >= share),
    Filter("max_water", "Most water", "share", "Water covers at most this.",
           clips=lambda share, clip, _: water_share(clip) <= share),
    Filter("rights", "Rights", "choice", "The strictest right over the clip.",
           clips=_rights, choices=("cleared", "restricted", "unknown")),
    Filter("verdict", "Verdict", "choice", "For this query. Without it, all but the rejected.",
           clips=_verdict, choices=("confirmed", "rejected", "none")),
)}  # fmt: skip


def _day(clip: Any) -> ColumnElement[str]:
    day = select(func.coalesce(_days.broadcast_first, _days.event_first))
    return day.where(_days.video_id == clip.video_id).scalar_subquery()


@dataclass(frozen=True)
class Sort:
    label: str
    order: Callable[[Any], list[Any]]


SORTS = {
    "rank": Sort("Best first", lambda clip: [clip.score.desc(), clip.video_id, clip.span]),
    "newest": Sort(
        "Newest first", lambda clip: [_day(clip).desc().nulls_last(), clip.video_id, clip.start]
    ),
    "oldest": Sort(
        "Oldest first", lambda clip: [_day(clip).nulls_last(), clip.video_id, clip.start]
    ),
}
