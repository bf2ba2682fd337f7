"""Fits and measures the water mask."""

from training.water.evaluation import evaluate
from training.water.fitting import fit

__all__ = ["evaluate", "fit"]
