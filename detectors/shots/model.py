"""A small temporal network: cues in, each frame's chance of lying in each transition out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from detectors.frames import Scores

FILE_NAME = "shots.npz"
DILATIONS = (1, 2, 4, 8, 16, 1)
REACH = sum(DILATIONS)
"""How many frames of cues on each side decide one frame's answer."""


@dataclass(frozen=True, eq=False)
class ShotModel:
    """Residual, dilated convolutions over time, three taps wide, between two dense layers."""

    entry: Scores  # (cues, width)
    entry_bias: Scores
    taps: Scores  # (layers, 3, width, width)
    tap_bias: Scores
    exit: Scores  # (width, classes): no transition, and then each of KINDS
    exit_bias: Scores

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, **vars(self))

    def layers(self, cues: Scores, interleaved: int = 1) -> list[Scores]:
        """Every layer's output. Training passes several sequences, row by row in turn."""
        outputs = [np.maximum(cues @ self.entry + self.entry_bias, 0)]
        for dilation, taps, bias in zip(DILATIONS, self.taps, self.tap_bias, strict=True):
            below, gap = outputs[-1], dilation * interleaved
            output = below[: -2 * gap] @ taps[0]
            output += below[gap:-gap] @ taps[1]
            output += below[2 * gap :] @ taps[2]
            output += bias
            np.maximum(output, 0, out=output)
            output += below[gap:-gap]
            outputs.append(output)
        return outputs

    def classify(self, top_layer: Scores) -> Scores:
        logits = top_layer @ self.exit + self.exit_bias
        odds: Scores = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def chances(self, cues: Scores) -> Scores:
        """One row for each row of `cues` but the first and last REACH."""
        return self.classify(self.layers(cues)[-1])
