"""Linear heads from a patch token to its share of water: fitted, and told in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from detectors.encoder import EncoderFiles, TextEncoder
from detectors.encoder.model import DIMENSIONS, GRID, WEIGHTS_FILE
from detectors.encoder.sources import official_files
from detectors.encoder.weights import Weights
from detectors.frames import Scores
from training.masks.examples import Example

WATER_WORDS = ["water", "flood water", "muddy water", "river", "lake"]
OTHER_WORDS = ["sky", "trees", "houses", "people", "road", "grass", "mud", "car", "wall"]
RIDGE = 0.2
# The standard deviation of the shares that the words give, about that of a fitted head's.
WORDS_SPREAD = 0.3


def water_direction(files: EncoderFiles) -> Scores:
    """The direction among tokens in which the words for water lie, known with no labels.

    As in MaskCLIP (Zhou, Loy and Dai, 2022), a token reaches the space of texts through the
    pooling head's value and output maps, with no attention. The head's MLP is left out.
    """
    texts = TextEncoder(files)
    words = texts.encode(WATER_WORDS).mean(axis=0) - texts.encode(OTHER_WORDS).mean(axis=0)
    pooling = Weights(official_files(files.source) / WEIGHTS_FILE).under("vision_model.head")
    to_values = pooling.tensor("attention.in_proj_weight")[2 * DIMENSIONS :].T
    return np.asarray(to_values @ (pooling.affine("attention.out_proj").weight @ words))


@dataclass(frozen=True)
class Moments:
    """Sums of products over patches, of the token's values, a one and the share of water."""

    sums: NDArray[np.float64]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        rows = np.ones((len(examples), GRID, GRID, DIMENSIONS + 2), np.float32)
        for row, each in zip(rows, examples, strict=True):
            row[..., :DIMENSIONS], row[..., -1] = each.key.tokens, each.truth(GRID, GRID)
        flat = rows.reshape(-1, DIMENSIONS + 2)
        return cls((flat.T @ flat).astype(np.float64))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.sums + other.sums)

    def __sub__(self, other: "Moments") -> "Moments":
        return Moments(self.sums - other.sums)

    def means(self) -> NDArray[np.float64]:
        return np.asarray(self.sums / self.sums[-2, -2])


def head(wet: Moments, dry: Moments, direction: Scores, dry_say: float, words_say: float) -> Scores:
    """Ridge regression, blended with the words' head, which no source's look can mislead."""
    means = (1 - dry_say) * wet.means() + dry_say * dry.means()
    penalty = np.diag(np.append(np.full(DIMENSIONS, RIDGE), 0))
    fitted = np.linalg.solve(means[:-1, :-1] + penalty, means[:-1, -1])

    means = wet.means()
    centre = direction @ means[:-2, -2]
    scale = WORDS_SPREAD / np.sqrt(direction @ means[:-2, :-2] @ direction - centre**2)
    told = np.append(scale * direction, means[-2, -1] - scale * centre)
    return np.asarray((1 - words_say) * fitted + words_say * told, np.float32)
