"""Clips by the thousand, as rows of an array. Only those of the page become objects."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, bindparam, literal_column, select

from catalog.description.tables import FOREVER
from catalog.review.ranges import SLACK
from catalog.tables import shots, spans
from catalog.value_lists import as_list, as_pairs, listed, paired

Clips = NDArray[np.void]
Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

CLIP = np.dtype(
    [
        # NaN until they are looked up.
        *((name, "f8") for name in ("start", "end", "water")),
        # Clips go by `rank`, and then by the `flood` of their best span.
        *((name, "f8") for name in ("score", "rank", "flood")),
        ("video_id", "i8"),
        # Its best span, and the extent of its spans and its shots.
        *((name, "i4") for name in ("span", "first", "last", "first_shot", "last_shot")),
        # The spans in which words count for it.
        *((name, "i4") for name in ("near_first", "near_last")),
        ("in_story", "?"),
        # Its times have been trimmed, and its spans are still those of the whole.
        ("cut", "?"),
        # Its times are only bounds.
        ("bounded", "?"),
    ],
    align=True,
)
NO_CLIPS = np.zeros(0, CLIP)
# Copying field by field is ten times slower.
_OPAQUE = np.dtype((np.void, CLIP.itemsize))


def some(clips: Clips, chosen: Flags | NDArray[np.integer[Any]]) -> Clips:
    return clips.view(_OPAQUE)[chosen].view(CLIP)


def together(*parts: Clips) -> Clips:
    return np.concatenate([part.view(_OPAQUE) for part in parts]).view(CLIP)


def videos_of(clips: Clips) -> list[int]:
    video_ids: list[int] = np.unique(clips["video_id"]).tolist()
    return video_ids


def keys_of(clips: Clips, number: str = "span") -> Numbers:
    """A video's id and a number within it, as one number."""
    keys: Numbers = clips["video_id"] << 32 | clips[number]
    return keys


def at_key(table: Any, key: ColumnElement[int]) -> tuple[ColumnElement[bool], ColumnElement[int]]:
    """`keys_of` undone in SQL: the condition on the table's video, and the number within it."""
    video_id = key.op(">>")(literal_column("32"))
    return table.c.video_id == video_id, key.op("&")(literal_column(str(2**32 - 1)))


def spread(first: Numbers, after: Numbers) -> tuple[Numbers, Numbers]:
    """Every number of each range, and the range that it is from."""
    lengths = after - first
    source = np.repeat(np.arange(len(first)), lengths)
    return np.arange(len(source)) + (after - lengths.cumsum())[source], source


def _edges() -> Any:
    table, key, last_span = paired("stretches")
    first, last = spans.alias(), spans.alias()
    of_video, first_span = at_key(first, key)
    return (
        select(key, first.c.start, last.c.end)
        .select_from(table)
        .join(first, of_video & (first.c.span == first_span))
        .join(last, at_key(last, key)[0] & (last.c.span == last_span))
    )


def _spans_at() -> Any:
    keys = listed("keys").subquery()
    of_video, span = at_key(spans, keys.c[0])
    return (
        select(spans, shots.c.water_share.label("shot_water"))
        .select_from(keys)
        .join(spans, of_video & (spans.c.span == span))
        .join(shots)
    )


_EDGES, _SPANS_AT = _edges(), _spans_at()
_WITHIN = (
    select(spans.c.span, spans.c.flood)
    .where(spans.c.video_id == bindparam("video"), spans.c.start < bindparam("end"))
    .where(spans.c.span.between(bindparam("first"), bindparam("last")))
    .where(spans.c.end > bindparam("start"))
    .order_by(spans.c.span)
)


def runs_as_clips(videos: Sequence[tuple[int, int, bytes]], score: float) -> Clips:
    """From each video's id, a set of its spans, and its `cuts`. Each is shown by its first span."""
    # The sets are laid end to end, each with a gap after it.
    lengths = [spans.bit_length() // 8 + 1 for _, spans, _ in videos]
    sets = b"".join(
        [each[1].to_bytes(n, "little") for each, n in zip(videos, lengths, strict=True)]
    )
    packed = b"".join(
        [each[2][:n].ljust(n, b"\0") for each, n in zip(videos, lengths, strict=True)]
    )
    bits = np.unpackbits(np.frombuffer(b"\0" + sets, np.uint8), bitorder="little")[7:]
    edges = np.flatnonzero(bits[1:] != bits[:-1])
    first, last, starts = edges[::2], edges[1::2] - 1, 8 * np.cumsum([0, *lengths])
    video, cuts = starts.searchsorted(first, "right") - 1, np.frombuffer(packed, np.uint8)
    before = np.append(0, np.bitwise_count(cuts).cumsum(dtype=np.int64))
    clips = np.zeros(len(first), CLIP)
    clips["video_id"], clips["score"] = np.array([each[0] for each in videos])[video], score
    for name, bit in (("first", first), ("last", last)):
        clips[name] = bit - starts[video]
        in_its_byte = np.bitwise_count(cuts[bit >> 3] & (2 << (bit & 7)) - 1)
        clips[f"{name}_shot"] = before[bit >> 3] + in_its_byte - before[starts[video] >> 3]
    clips["span"] = clips["first"]
    clips["near_first"], clips["near_last"] = clips["first"], clips["last"]
    clips["start"] = clips["end"] = clips["water"] = np.nan
    return clips


def find_times(connection: Connection, clips: Clips, only: Flags | bool = True) -> None:
    lacking = np.flatnonzero(np.isnan(clips["start"]) & only)
    if not len(lacking):
        return
    # No two of them begin at the same span.
    lacking = lacking[keys_of(clips, "first")[lacking].argsort()]
    keys, lasts = keys_of(clips, "first")[lacking].tolist(), clips["last"][lacking].tolist()
    rows = connection.execute(_EDGES, {"stretches": as_pairs(zip(keys, lasts, strict=True))})
    found, starts, ends = columns_of(rows.all())
    clips["start"][lacking], clips["end"][lacking] = starts[found.argsort()], ends[found.argsort()]


def bound_times(connection: Connection, clips: Clips, edges: Iterable[tuple[int, float]]) -> None:
    """Enough to compare them with ranges, given each edge of those as its span's key and its time.

    Only a clip with an edge in it is looked up. Any other gets the times of the edges around it.
    """
    keys, times = columns_of(sorted([(-1, 0.0), *edges, (2**63 - 1, 0.0)]))
    after = keys.searchsorted(keys_of(clips, "first"))
    find_times(connection, clips, keys[after] <= keys_of(clips, "last"))
    clips["bounded"] = bounded = np.isnan(clips["start"])
    for name, edge, otherwise in (("start", after - 1, -FOREVER), ("end", after, FOREVER)):
        own = keys[edge] >> 32 == clips["video_id"]
        clips[name][bounded] = np.where(own, times[edge], otherwise)[bounded]


def without_bounds(clips: Clips) -> Clips:
    bounded = clips["bounded"].copy()
    clips["start"][bounded] = clips["end"][bounded] = np.nan
    clips["bounded"] = False
    return clips


def columns_of(rows: Sequence[Sequence[Any]]) -> list[NDArray[Any]]:
    return [np.array(column) for column in zip(*rows, strict=True)]


def spans_at(connection: Connection, keys: Iterable[int]) -> dict[int, Any]:
    """Rows of `spans`, with the `shot_water` of their shots."""
    rows = connection.execute(_SPANS_AT, {"keys": as_list(set(keys))}).all()
    return {row[0] << 32 | row[1]: row for row in rows}


def settle(connection: Connection, clips: Clips) -> None:
    """Finds the spans of those that were cut. One that lost its best gets its likeliest flood."""
    for index in np.flatnonzero(clips["cut"]):
        clip = clips[index]
        extent = {name: clip[name].item() for name in ("first", "last")}
        times = {"start": float(clip["start"]) + SLACK, "end": float(clip["end"]) - SLACK}
        rows = connection.execute(_WITHIN, {"video": int(clip["video_id"]), **extent, **times})
        floods = {row.span: row.flood for row in rows}
        clip["first"], clip["last"], clip["cut"] = min(floods), max(floods), False
        if int(clip["span"]) not in floods:
            clip["span"], clip["water"] = max(floods, key=floods.__getitem__), np.nan


def durations(connection: Connection, clips: Clips) -> NDArray[np.float64]:
    find_times(connection, clips)
    seconds: NDArray[np.float64] = clips["end"] - clips["start"]
    return seconds


def water_shares(connection: Connection, clips: Clips) -> NDArray[np.float64]:
    """Of the shot that each clip's thumbnail shows, by the masks that the player draws."""
    settle(connection, clips)
    unknown = np.isnan(clips["water"])
    if keys := keys_of(clips)[unknown].tolist():
        rows = spans_at(connection, keys)
        clips["water"][unknown] = [rows[key][-1] for key in keys]
    return clips["water"]
