"""Splices clips and photos into reels whose transitions are known."""

from training.transitions.material import Material
from training.transitions.splicing import Reel, splice

__all__ = ["Material", "Reel", "splice"]
