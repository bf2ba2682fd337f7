"""Fits the fused water masks, and measures them."""

from training.masks.fitting import fit

__all__ = ["fit"]
