"""Scores a still picture, as a shot of one frame."""

from dataclasses import dataclass

import numpy as np

from catalog.records import Evidence
from detectors.classic import examine
from detectors.frames import Mask, Pixels, resized
from detectors.masks.edges import follow_edges
from indexer.models import Models


@dataclass(frozen=True)
class StillScore:
    flood: float
    evidence: Evidence
    mask: Mask
    """At the picture's size."""


def score_still(picture: Pixels, models: Models) -> StillScore:
    found = examine(
        resized(picture)[None], np.zeros(1), np.ones(1, bool), models.patch, models.water
    )
    flood = models.classic_flood.probability(found.patch_score, found.water_share)
    water = follow_edges(found.water.masks[0].astype(np.float32), picture) > 0.5
    evidence = Evidence(found.patch_score, found.water_share, None)
    return StillScore(float(flood), evidence, water & found.active.mask(*water.shape))
