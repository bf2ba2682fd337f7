"""Fits the fused water masks, and measures them."""

from training.masks.evaluation import evaluate
from training.masks.fitting import fit

__all__ = ["evaluate", "fit"]
