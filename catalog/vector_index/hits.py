"""Sets of spans with their scores, as arrays in order of video and span."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
"""Each is a video's id in the upper 32 bits, and a span's number in the lower."""
Place = tuple[int, int]
"""A video's id and a span's number."""
NO_KEYS: Keys = np.zeros(0, np.int64)
SPAN_BITS = 2**32 - 1
HIT = np.dtype([("key", "i8"), ("flood", "f8"), ("score", "f8"), ("beside", "f8")])
"""`beside` is the score of a second measure, if that is a hit too, and else 0."""


def places_of(keys: Keys) -> list[Place]:
    return list(zip((keys >> 32).tolist(), (keys & SPAN_BITS).tolist(), strict=True))


def union(*groups: Keys) -> Keys:
    keys = np.sort(np.concatenate([NO_KEYS, *groups]), kind="stable")
    return keys.compress(np.diff(keys, prepend=keys[:1] - 1) != 0)


def are_in(keys: Keys, ordered: Keys) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(keys), bool)
    found: NDArray[np.bool_] = ordered.take(ordered.searchsorted(keys), mode="clip") == keys
    return found


def without(keys: Keys, ordered: Keys) -> Keys:
    return keys[~are_in(keys, ordered)]


@dataclass(frozen=True, eq=False)
class Hits:
    keys: Keys = field(default_factory=NO_KEYS.copy)
    scores: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))

    def __len__(self) -> int:
        return len(self.keys)

    def __or__(self, other: "Hits") -> "Hits":
        """A span that both have keeps its first score."""
        new = other.only(~are_in(other.keys, self.keys))
        keys = np.concatenate([self.keys, new.keys])
        order = keys.argsort(kind="stable")
        return Hits(keys[order], np.concatenate([self.scores, new.scores])[order])

    def only(self, chosen: NDArray[np.bool_]) -> "Hits":
        return Hits(self.keys[chosen], self.scores[chosen])

    def at(self, keys: Keys) -> NDArray[np.float64]:
        """0 for a span that is no hit."""
        if not len(self):
            return np.zeros(len(keys))
        nearest = self.keys.searchsorted(keys).clip(max=len(self) - 1)
        return np.where(self.keys[nearest] == keys, self.scores[nearest], 0)


@dataclass(frozen=True, eq=False)
class Found:
    rows: NDArray[Any] = field(default_factory=lambda: np.zeros(0, HIT))
    """Of the type HIT."""
    floor: float | None = None
    """The rank of the worst, if others were left out as not wanted."""
    whole: bool = True
    """No span of the scope was skipped, and no hit left out."""

    @classmethod
    def best_of(cls, rows: NDArray[Any], wanted: int | None, floods: bool, whole: bool) -> Self:
        """With `floods`, a hit ranks by its flood probability if that is the lower."""
        rows = rows.take(rows["key"].argsort(kind="stable"))
        if wanted is None or len(rows) <= wanted:
            return cls(rows, None, whole)
        ranks = np.minimum(rows["score"], rows["flood"]) if floods else rows["score"]
        best = np.argsort(-ranks, kind="stable")[:wanted]
        return cls(rows.take(np.sort(best)), float(ranks[best[-1]]), False)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def more(self) -> bool:
        return self.floor is not None

    @property
    def hits(self) -> Hits:
        return Hits(self.rows["key"].copy(), self.rows["score"].copy())

    @property
    def places(self) -> list[Place]:
        return places_of(self.rows["key"])
