"""One flood probability from the picture encoder and the two papers' detectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from detectors.classic_flood import classic_inputs
from detectors.frames import Scores
from detectors.odds import probability

FILE_NAME = "flood.npz"
# Below the model's own scale of about 110, so that several near prompts count, not only the best.
PROMPT_SHARPNESS = 45


def prompt_margin(vectors: Scores, flood_prompts: Scores, other_prompts: Scores) -> Scores:
    """The log-odds that one of the flood prompts describes each picture, not one of the others."""
    flood, other = (
        np.logaddexp.reduce(PROMPT_SHARPNESS * vectors @ prompts.T, axis=-1)
        for prompts in (flood_prompts, other_prompts)
    )
    return np.asarray(flood - other, np.float32)


@dataclass(frozen=True)
class FloodModel:
    encoder: str
    """The identity of the encoder whose vectors it reads."""
    wording: str
    """The texts behind the prompts' vectors."""
    flood_prompts: Scores
    other_prompts: Scores
    prompt_weight: float
    correction: Scores
    """A short fitted direction, added to what the prompts say."""
    bias: float
    classic_weights: Scores
    classic_centre: Scores
    """The classic inputs at which they say nothing either way."""

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(
                **{name: value if value.ndim else value.item() for name, value in stored.items()}
            )

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, **vars(self))

    def score(
        self, vectors: Scores, patch_scores: ArrayLike, water_shares: ArrayLike
    ) -> tuple[Scores, Scores]:
        """Each picture's flood probability, and what it would be from the encoder alone."""
        margins = prompt_margin(vectors, self.flood_prompts, self.other_prompts)
        picture = self.prompt_weight * margins + vectors @ self.correction + self.bias
        classic = classic_inputs(patch_scores, water_shares) - self.classic_centre
        return probability(picture + classic @ self.classic_weights), probability(picture)
