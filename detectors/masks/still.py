"""The mask of a still picture, at its own size."""

import cv2
import numpy as np

from detectors.classic import Findings
from detectors.frames import Mask, Pixels, Scores, shrunk
from detectors.masks.edges import follow_edges, papers_map
from detectors.masks.model import WET, KeyFrame, MaskModel

LONGEST_SIDE = 1024
"""Edges are followed at no more than this size."""
EDGE_RADIUS = 0.008


def still_mask(model: MaskModel, picture: Pixels, found: Findings, key: KeyFrame | None) -> Mask:
    """Without a key frame, the papers' mask."""
    height, width = picture.shape[:2]
    mask = np.zeros((height, width), bool)
    if key is None:
        if found.water.masks[0].any():
            mask = _enlarged(
                papers_map(found.water.masks[0], shrunk(picture, LONGEST_SIDE)), mask.shape
            )
    elif model.wetness(key) >= WET:
        water, box = model.water(key, found.patch.blocks[0]), key.box.slices(height, width)
        mask[box] = _enlarged(
            follow_edges(water, shrunk(picture[box], LONGEST_SIDE), EDGE_RADIUS), mask[box].shape
        )
    return mask & found.active.mask(height, width)


def _enlarged(water: Scores, shape: tuple[int, ...]) -> Mask:
    levels = np.rint(water.clip(0, 1) * 255).astype(np.uint8)
    return np.asarray(cv2.resize(levels, shape[::-1], interpolation=cv2.INTER_LINEAR) > 127)
