"""Leaves out the clips that only repeat the footage of one that is listed before them."""

from collections import defaultdict
from typing import Any

import numpy as np
from sqlalchemy import Connection, Select, select

from catalog.airings.tables import airings
from catalog.search.clip_arrays import Clips, Flags, at_key, keys_of
from catalog.value_lists import as_pairs, paired

REPEATED = 0.8
"""This share of a clip must lie in shots that the other clip has too."""
SHOWN = 0.5
"""And as the other may be a trim, it must show more than this share of the very pictures."""
MOST_SHOTS = 100
"""A longer clip is a programme, which neither folds nor stands for others."""

Part = tuple[int, float, float]
"""A footage, and a start and an end on its own clock."""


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
        self._shown: dict[int, list[tuple[int, float, float]]] = defaultdict(list)
        """For each footage: a card, and the start and end of what it shows."""
        self._cards = 0

    def repeats(self, clips: Clips) -> Flags:
        """For the next clips of the list."""
        repeats = np.zeros(len(clips), bool)
        keys = keys_of(clips, "first_shot").tolist()
        short = (clips["last_shot"] - clips["first_shot"] < MOST_SHOTS).tolist()
        last: dict[int, int] = {}
        for key, shot, folds in zip(keys, clips["last_shot"].tolist(), short, strict=True):
            if folds and shot >= last.get(key, 0):
                last[key] = shot
        shots = defaultdict(list)
        asked = {"clips": as_pairs(last.items())}
        for key, *shot in self._connection.execute(_AIRED_SHOTS, asked).all() if last else ():
            shots[key].append(shot)
        times = zip(keys, short, clips["start"].tolist(), clips["end"].tolist(), strict=True)
        for index, (key, folds, start, end) in enumerate(times):
            if folds and key in shots:
                parts = [
                    (footage, max(start, begins) - origin, min(end, ends) - origin)
                    for footage, begins, ends, origin in shots[key]
                    if begins < end and ends > start
                ]
                repeats[index] = not self._is_new(parts, end - start)
        return repeats

    def _is_new(self, parts: list[Part], duration: float) -> bool:
        """If it is, it becomes a card."""
        repeated: dict[int, float] = defaultdict(float)
        shown: dict[int, float] = defaultdict(float)
        for footage, start, end in parts:
            overlaps: dict[int, float] = {}
            for card, its_start, its_end in self._shown.get(footage, ()):
                if (overlap := min(end, its_end) - max(start, its_start)) > overlaps.get(card, 0):
                    overlaps[card] = overlap
            for card, overlap in overlaps.items():
                repeated[card] += end - start
                shown[card] += overlap
        for card, seconds in repeated.items():
            if seconds >= REPEATED * duration and shown[card] > SHOWN * duration:
                return False
        self._cards += 1
        for footage, start, end in parts:
            self._shown[footage].append((self._cards, start, end))
        return True
