"""From block features to a score per frame (Borges et al., sections 3 and 4)."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.active_picture import Box
from detectors.frames import Mask, Scores
from detectors.odds import probability
from detectors.patch_score.bayes import Mixture, cues
from detectors.patch_score.features import COLUMNS, ROWS

FILE_NAME = "patch_score.json"
HIGH_SCORE = 0.5
RIPPLE_KNOTS = np.array([0, 0.25, 0.5, 1, 2, 4, 8, 16, 32])


@dataclass(frozen=True)
class PatchScores:
    blocks: Scores
    """The patch score map of each frame: (count, ROWS, COLUMNS)."""
    energy: Scores
    curve: Scores
    """The energy on a scale from 0 to 1, on which the paper's threshold lies at one half."""


@dataclass(frozen=True)
class PatchModel:
    water_mean: list[float]
    water_deviation: list[float]
    flood: Mixture
    other: Mixture
    non_centrality: float
    height_scale: float
    """The chi-square variable at the top of the picture. Zero turns the position prior off."""
    ripple_evidence: list[float]
    """Log-odds for water at each of RIPPLE_KNOTS."""
    threshold: float
    steepness: float

    @classmethod
    def load(cls, path: Path) -> Self:
        fields = json.loads(path.read_bytes())
        return cls(**fields | {name: Mixture(**fields[name]) for name in ("flood", "other")})

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)) + "\n")

    def score(self, features: Scores, active: Box, ripple: Scores | None = None) -> PatchScores:
        points = cues(features, self.water_mean, self.water_deviation)
        evidence = self.flood.log_density(points) - self.other.log_density(points)
        if ripple is not None:
            evidence += np.interp(ripple, RIPPLE_KNOTS, self.ripple_evidence)
        inside = active.mask(ROWS, COLUMNS)
        blocks = probability(evidence + self._position_evidence(active)[:, None]) * inside
        blocks[_is_blank(features[:, inside])] = 0
        energy = component_energy(blocks) / inside.sum()
        curve = probability(self.steepness * (np.sqrt(energy) - np.sqrt(self.threshold)))
        return PatchScores(blocks, energy, curve)

    def _position_evidence(self, active: Box) -> NDArray[np.float64]:
        """Section 3, as a prior that leaves the likeliest row of the active picture unchanged."""
        from_top = (np.arange(ROWS) + 0.5) / ROWS
        heights = np.clip((active.bottom - from_top) / (active.bottom - active.top), 0, 1)
        density = chi_square_density(heights * self.height_scale, self.non_centrality)
        return np.asarray(np.log(density / density.max()))


def _is_blank(features: Scores) -> Mask:
    """Frames of one flat colour, which may well be that of mud."""
    even = np.ptp(features[..., 1], axis=1) < 6
    return np.asarray(even & (features[..., 4].mean(axis=1) < 1))


def chi_square_density(x: NDArray[np.float64], non_centrality: float) -> NDArray[np.float64]:
    """Of the non-central distribution with two degrees of freedom."""
    return np.asarray(np.exp(-(x + non_centrality) / 2) * np.i0(np.sqrt(non_centrality * x)) / 2)


def component_energy(blocks: Scores) -> Scores:
    """Section 4.1: the sum of squares over each map's strongest connected run of high scores."""
    # One image for all maps, with an empty row under each to keep them apart.
    stacked = np.pad(blocks, ((0, 0), (0, 1), (0, 0)))
    high = (stacked > HIGH_SCORE).reshape(-1, stacked.shape[2])
    _, labels = cv2.connectedComponents(high.view(np.uint8), connectivity=4)
    energies = np.bincount(labels.ravel(), np.square(stacked).ravel()).astype(np.float32)
    energies[0] = 0
    return np.asarray(energies[np.asarray(labels, np.intp)].reshape(len(blocks), -1).max(axis=1))
