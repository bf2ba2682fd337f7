"""Finds cuts, dissolves, fades and wipes in a stream of small frames."""

from detectors.shots.detector import ShotDetector
from detectors.shots.model import FILE_NAME, ShotModel
from detectors.shots.transition import Kind, Transition

__all__ = ["FILE_NAME", "Kind", "ShotDetector", "ShotModel", "Transition"]
