"""Keeps `airings` in step with the proven pairs, as videos come and go."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from catalog import records
from catalog.airings.grouping import Copy, Shot, group
from catalog.airings.lookup import IDS_AT_ONCE, rows_among, unfile_keys
from catalog.airings.tables import airings, copies, fingerprints

SETTLED = 32
"""A footage with more airings is not worked out anew for each that comes or goes."""
# Over half, so that any two that join a settled footage have pictures in common.
JOINING_SHARE = 0.6

_SHOT = fingerprints.c["video_id", "shot", "start", "end"]
_ITS_AIRING = (airings.c.video_id == fingerprints.c.video_id) & (
    airings.c.shot == fingerprints.c.shot
)


def store_fingerprints(
    connection: Connection, video_id: int, shots: Sequence[records.Shot]
) -> None:
    """They wait there to be matched."""
    rows = [
        {"shot": number, "start": shot.start, "end": shot.end, "fingerprint": shot.fingerprint}
        for number, shot in enumerate(shots)
        if shot.fingerprint
    ]
    if rows:
        connection.execute(fingerprints.insert().values(video_id=video_id), rows)


def store_copies(connection: Connection, found: Collection[Copy]) -> None:
    """The `one` of each is a shot that has just been matched."""
    if not found:
        return
    rows = [side._asdict() for copy in found for side in (copy, copy.mirrored())]
    connection.execute(copies.insert(), rows)
    settled = _settled(connection, (copy.other for copy in found))
    by_shot = defaultdict(list)
    for copy in found:
        by_shot[copy.one].append(copy)
    joining = {
        one: row for one, own in by_shot.items() if (row := _place_among(settled, own)) is not None
    }
    for shot in rows_among(
        connection, select(fingerprints.c.id, *_SHOT), fingerprints.c.id, joining
    ):
        connection.execute(airings.insert(), Shot(*shot[1:])._asdict() | joining[shot.id])
    _regroup(connection, by_shot.keys() - joining.keys())


def forget_airings(connection: Connection, video_id: int) -> None:
    """Called before the video's results are deleted or replaced."""
    own = select(fingerprints.c.id).filter_by(video_id=video_id)
    pairs = connection.execute(select(copies.c["one", "other"]).where(copies.c.one.in_(own))).all()
    settled = _settled(connection, (one for one, _ in pairs))
    if pairs:
        mirror = copies.delete().filter_by(one=bindparam("a"), other=bindparam("b"))
        connection.execute(mirror, [{"a": other, "b": one} for one, other in pairs])
        connection.execute(copies.delete().where(copies.c.one.in_(own)))
    unfile_keys(connection, video_id)
    connection.execute(airings.delete().filter_by(video_id=video_id))
    connection.execute(fingerprints.delete().filter_by(video_id=video_id))
    _regroup(connection, {other for one, other in pairs if one not in settled})


def _settled(connection: Connection, ids: Iterable[int]) -> dict[int, Row[Any]]:
    """The airings of those fingerprints whose footage is settled."""
    others = airings.alias()
    beyond = (
        select(others.c.shot).where(others.c.footage == airings.c.footage).offset(SETTLED).limit(1)
    )
    listed = select(fingerprints.c.id, airings).join(airings, _ITS_AIRING)
    rows = rows_among(
        connection, listed.where(beyond.scalar_subquery().is_not(None)), fingerprints.c.id, ids
    )
    return {row.id: row for row in rows}


def _place_among(settled: dict[int, Row[Any]], own: list[Copy]) -> dict[str, float] | None:
    """Where a shot joins a settled footage, if it is a copy of nothing else."""
    if any(copy.other not in settled for copy in own):
        return None
    for copy in sorted(own, key=lambda copy: copy.start - copy.end):
        other = settled[copy.other]
        origin = other.origin - copy.shift
        shown = min(copy.end, origin + other.common) - max(copy.start, origin)
        if shown >= JOINING_SHARE * other.common:
            return {"footage": other.footage, "origin": origin, "common": other.common}
    return None


def _regroup(connection: Connection, ids: Collection[int]) -> None:
    """Works out anew every footage that a chain of pairs leads to from these fingerprints."""
    shots: dict[int, Shot] = {}
    seeds = sorted(ids)
    for first in range(0, len(seeds), IDS_AT_ONCE):
        some = fingerprints.c.id.in_(seeds[first : first + IDS_AT_ONCE])
        reached = select(fingerprints.c.id).where(some).cte(recursive=True)
        reached = reached.union(select(copies.c.other).where(copies.c.one == reached.c.id))
        related = select(fingerprints.c.id, *_SHOT).where(fingerprints.c.id.in_(select(reached)))
        shots |= {row.id: Shot(*row[1:]) for row in connection.execute(related)}
    if not shots:
        return
    pairs = [Copy(*row) for row in rows_among(connection, select(copies), copies.c.one, shots)]
    rows = []
    for footage in group(shots, pairs):
        name, common = _name(shots[n] for n in footage.zeros), footage.end - footage.start
        for number, zero in footage.zeros.items():
            place = {
                "footage": name,
                "origin": round(zero + footage.start, 6),
                "common": round(common, 6),
            }
            rows.append(shots[number]._asdict() | place)
    earlier = airings.delete().filter_by(video_id=bindparam("v"), shot=bindparam("s"))
    connection.execute(earlier, [{"v": shot.video_id, "s": shot.shot} for shot in shots.values()])
    if rows:
        connection.execute(airings.insert(), rows)


def _name(shots: Iterable[Shot]) -> int:
    """Made from the members, as a counter would depend on the order of arrival."""
    return (
        int.from_bytes(hashlib.blake2b(repr(sorted(shots)).encode(), digest_size=8).digest()) >> 1
    )
