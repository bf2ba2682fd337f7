"""How likely a picture is to show what a query says."""

from pathlib import Path
from typing import Self

import numpy as np

from detectors.encoder.cache import prepare
from detectors.encoder.model import Floats
from detectors.encoder.texts import TextEncoder


class TextMatcher:
    def __init__(self, encoder: TextEncoder) -> None:
        self.identity = encoder.identity
        self._encoder = encoder

    @classmethod
    def load(cls, folder: Path | None = None) -> Self:
        return cls(TextEncoder(prepare(folder)))

    def match(self, text: str, vectors: Floats) -> Floats:
        cosines = vectors @ self._encoder.encode([text])[0]
        probabilities: Floats = 1 / (1 + np.exp(-self._encoder.logit_scale * (cosines - 0.09)))
        return probabilities
