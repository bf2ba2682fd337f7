"""The flood patch score map of Borges, Mayer and Izquierdo (2008)."""

from detectors.patch_score.features import COLUMNS, ROWS, block_features, block_ripple
from detectors.patch_score.model import FILE_NAME, PatchModel, PatchScores

__all__ = [
    "COLUMNS",
    "FILE_NAME",
    "ROWS",
    "PatchModel",
    "PatchScores",
    "block_features",
    "block_ripple",
]
