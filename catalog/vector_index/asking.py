"""What is asked of the key frames, and the form of the answer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from catalog.clips import Run

Floats = NDArray[np.float32]
Scores = NDArray[np.floating[Any]]
Place = tuple[int, int]
"""A video's id and a span's number."""
Hits = dict[Place, tuple[Run, float]]
"""Each span, scored by its flood probability, and how well it matches."""


@dataclass(frozen=True)
class Scope:
    videos: Collection[int] | None = None
    floods_only: bool = False
    """Only possible floods count, and they rank by the lower of flood probability and match."""
    wanted: int | None = None
    """The best so many spans are enough. Without an index, all hits are given regardless."""


EVERYTHING = Scope()


class Found(Hits):
    """The best first."""

    more = False
    """Whether hits were left out as not wanted."""
    beside: Mapping[Place, tuple[Run, float]] = MappingProxyType({})
    """Those of them that are hits of a second measure too, with its scores."""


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
