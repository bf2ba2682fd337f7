"""A pan over a masked photo, whose true mask is known in every frame."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from detectors.classic import Findings, examine
from detectors.encoder import PictureEncoder
from detectors.frames import HEIGHT, WIDTH, Mask, Pixels, resized
from detectors.masks import KeyFrame, MaskModel, MaskTracker
from detectors.patch_score import PatchModel
from detectors.water import WaterModel
from training.masks.examples import Example, key_frame

RATE = 12
PASSAGE = 2 * RATE
PASSAGES = 2
STEP = 2  # pixels of the small frame, from one frame to the next
NOISE = 2.0
SCENE = (WIDTH + STEP * PASSAGE * PASSAGES, 3 * HEIGHT // 2)
TOP = HEIGHT // 3


@dataclass(frozen=True)
class Pan:
    passages: list[tuple[Pixels, Findings]]
    keys: list[KeyFrame]
    """The middle frame of each passage."""
    water: Mask
    """Over the whole strip that the camera crosses."""

    def tracked(self, model: MaskModel, encoded: bool = True) -> list[Mask]:
        tracker = MaskTracker(model)
        return [
            mask
            for (frames, found), key in zip(self.passages, self.keys, strict=True)
            for mask in tracker.masks(frames, found, key if encoded else None)
        ]

    def fit(self, masks: list[Mask]) -> float:
        shown = [self.water[:, left : left + WIDTH] for left in self._lefts()]
        return float(np.mean(np.equal(masks, shown)))

    def flicker(self, masks: list[Mask]) -> float:
        """The share of the scene that changes its label from one mask to the next."""
        moves = np.diff(self._lefts())
        steps = zip(pairwise(masks), moves, strict=True)
        return float(np.mean([(a[:, move:] != b[:, :-move]).mean() for (a, b), move in steps]))

    def _lefts(self) -> list[int]:
        return [
            STEP * (at * PASSAGE + index)
            for at, (_, found) in enumerate(self.passages)
            for index in found.mask_frames
        ]


def pan_over(
    example: Example, encoder: PictureEncoder, patch: PatchModel, water: WaterModel
) -> Pan:
    random = np.random.default_rng(0)
    strip = resized(example.key.picture, 2 * SCENE[0], 2 * SCENE[1])[2 * TOP : 2 * (TOP + HEIGHT)]
    passages, keys = [], []
    for first in range(0, PASSAGES * PASSAGE, PASSAGE):
        lefts = 2 * STEP * np.arange(first, first + PASSAGE)
        views = np.stack([strip[:, left : left + 2 * WIDTH] for left in lefts])
        noise = NOISE * random.standard_normal((*views.shape[:3], 1), np.float32)
        views = (views + noise).clip(0, 255).astype(np.uint8)
        frames, times = np.stack([resized(view) for view in views]), np.arange(PASSAGE) / RATE
        passages.append((frames, examine(frames, times, np.ones(PASSAGE, bool), patch, water)))
        keys.append(key_frame(views[PASSAGE // 2], encoder, PASSAGE // 2))
    truth = cv2.resize(example.water.astype(np.float32), SCENE)[TOP : TOP + HEIGHT] > 0.5
    return Pan(passages, keys, truth)
