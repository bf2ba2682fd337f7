"""Leaves out the clips that only repeat the footage of one that is listed before them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, select

from catalog.airings.tables import airings
from catalog.search.clip_arrays import Clips, Flags, at_key, columns_of, find_times, keys_of, spread
from catalog.value_lists import as_pairs, paired

REPEATED = 0.8
"""This share of a clip must lie in shots that the other clip has too."""
SHOWN = 0.5
"""And as the other may be a trim, it must show more than this share of the very pictures."""
MOST_SHOTS = 100
"""A longer clip is a programme, which neither folds nor stands for others."""
COMPARED = 32
"""A clip is compared with the first so many that have a footage, as a sting may have thousands."""

_PART = np.dtype([("clip", "i8"), ("footage", "i8"), ("start", "f8"), ("end", "f8")])
"""What a clip, by its place in the list, shows of a footage, on the footage's own clock."""


def _aired_shots() -> Select[Any]:
    table, key, last_shot = paired("clips")
    of_video, first_shot = at_key(airings, key)
    return (
        select(key, *airings.c["footage", "start", "end", "origin"])
        .select_from(table)
        .join(airings, of_video & airings.c.shot.between(first_shot, last_shot))
    )


_AIRED_SHOTS = _aired_shots()


class Folding:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._parts = np.zeros(0, _PART)
        """Those of the clips so far, by footage and then by clip."""
        self._folded: set[int] = set()
        self._count = 0

    def repeats(self, clips: Clips) -> Flags:
        """For the next clips of the list."""
        before, repeats = self._count, np.zeros(len(clips), bool)
        parts = np.concatenate([self._parts, self._parts_of(clips)])
        parts = parts.take(np.lexsort((parts["start"], parts["clip"], parts["footage"])))
        firsts = parts["footage"].searchsorted(parts["footage"])
        self._parts = parts[np.arange(len(parts)) < firsts + COMPARED]
        self._count += len(clips)
        # Each new part, beside each earlier one of its footage.
        new = np.flatnonzero(parts["clip"] >= before)
        earlier, later = spread(firsts[new], np.minimum(new, firsts[new] + COMPARED))
        one, other = parts.take(new[later]), parts.take(earlier)
        shown = np.minimum(one["end"], other["end"]) - np.maximum(one["start"], other["start"])
        met = np.flatnonzero((shown > 0) & (other["clip"] < one["clip"]))
        # A clip that has a footage twice must not count twice.
        met = met[np.unique(later[met] << 32 | other["clip"][met], return_index=True)[1]]
        pairs, pair = np.unique(one["clip"][met] << 32 | other["clip"][met], return_inverse=True)
        seconds = (clips["end"] - clips["start"])[(pairs >> 32) - before]
        repeated = np.bincount(pair, (one["end"] - one["start"])[met]) >= REPEATED * seconds
        for key in pairs[repeated & (np.bincount(pair, shown[met]) > SHOWN * seconds)].tolist():
            clip, card = divmod(key, 2**32)
            if card not in self._folded:
                self._folded.add(clip)
                repeats[clip - before] = True
        return repeats

    def _parts_of(self, clips: Clips) -> NDArray[np.void]:
        short = np.flatnonzero(clips["last_shot"] - clips["first_shot"] < MOST_SHOTS)
        keys, lasts = keys_of(clips, "first_shot")[short], clips["last_shot"][short]
        # Of the clips that begin in one shot, the longest has the shots of all.
        order = np.lexsort((lasts, keys))
        asked = dict(zip(keys[order].tolist(), lasts[order].tolist(), strict=True))
        pairs = {"clips": as_pairs(asked.items())}
        rows = self._connection.execute(_AIRED_SHOTS, pairs).all() if asked else []
        if not rows:
            return self._parts[:0]
        found, footage, start, end, origin = columns_of(rows)
        by_key = found.argsort()
        at, clip = spread(*(found[by_key].searchsorted(keys, side) for side in ("left", "right")))
        at, clip = by_key[at], short[clip]
        find_times(self._connection, clips, np.isin(np.arange(len(clips)), clip))
        parts = np.zeros(len(at), _PART)
        parts["clip"], parts["footage"] = clip + self._count, footage[at]
        parts["start"] = np.maximum(start[at], clips["start"][clip]) - origin[at]
        parts["end"] = np.minimum(end[at], clips["end"][clip]) - origin[at]
        return parts[parts["end"] > parts["start"]]
