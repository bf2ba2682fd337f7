"""Water masks that fuse the encoder's patch tokens with the papers' evidence."""

from detectors.masks.model import FILE_NAME, KeyFrame, MaskModel
from detectors.masks.still import still_mask
from detectors.masks.tracker import MaskTracker

__all__ = ["FILE_NAME", "KeyFrame", "MaskModel", "MaskTracker", "still_mask"]
