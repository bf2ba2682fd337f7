"""What is asked of the key frames."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from catalog.vector_index.hits import NO_KEYS, Keys, are_in

Floats = NDArray[np.float32]
Scores = NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class Scope:
    videos: Collection[int] | None = None
    floods_only: bool = False
    """Only possible floods count, and they rank by the lower of flood probability and match."""
    wanted: int | None = None
    """The best so many spans are enough. Without an index, all hits are given regardless."""
    spans: Keys = field(default_factory=NO_KEYS.copy)
    """Single spans of other videos than those, in rising order."""
    exact: int | None = None
    """Only the best so many, and those that may be no hits at all, need be scored from SQL."""

    def within(self, video_ids: Collection[int]) -> Self:
        videos = set(video_ids) if self.videos is None else set(video_ids) & set(self.videos)
        spans = self.spans[np.isin(self.spans >> 32, list(video_ids))]
        return replace(self, videos=videos, spans=spans)

    def has(self, keys: Keys) -> NDArray[np.bool_]:
        if self.videos is None:
            return np.ones(len(keys), bool)
        return np.isin(keys >> 32, np.asarray(self.videos)) | are_in(keys, self.spans)


EVERYTHING = Scope()


class Measure(Protocol):
    """A score that rises with a vector's product with one direction."""

    @property
    def least(self) -> float:
        """The score from which a span is a hit."""

    @property
    def direction(self) -> Floats: ...

    def of_products(self, products: Scores) -> Scores: ...

    def of_vectors(self, vectors: Floats) -> Scores: ...


@dataclass(frozen=True)
class Cosine:
    direction: Floats
    least: float

    def of_products(self, products: Scores) -> Scores:
        return products

    def of_vectors(self, vectors: Floats) -> Scores:
        cosines: Scores = np.minimum(vectors @ self.direction, 1)
        return cosines
