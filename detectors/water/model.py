"""From a passage of one shot to its water masks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from detectors.frames import Mask, Pixels, Scores, Times
from detectors.motion import Maps
from detectors.water.cells import COLUMNS, ROWS, fill_from_nearest
from detectors.water.features import (
    RIPPLE_FEATURES,
    TEXTURE_FEATURES,
    Activity,
    activity,
    ripple_features,
    texture_features,
)
from detectors.water.field import regularise
from detectors.water.forest import Forest
from detectors.water.window import MIN_LENGTH, Passage, Window

FILE_NAME = "water.npz"

# No single piece of evidence is surer than this. A cell that cannot be water gets exactly this.
DOUBT = 0.02
# The prior for water in a frozen or smeared picture: graphics and blur look as smooth as water.
UNLIKELY = 0.25


@dataclass(frozen=True)
class Water:
    probability: Scores
    """(len(at), 12, 20), before the field and after any appearance evidence."""
    masks: Mask
    """(len(at), 12, 20), after the field, each in its own frame's coordinates."""
    evidence: str


@dataclass(frozen=True)
class WaterModel:
    ripple: Forest
    texture: Forest
    """Stands in where there is no usable time signal."""

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            ripple, texture = (Forest(stored[name].tobytes()) for name in ("ripple", "texture"))
        if (ripple.width, texture.width) != (RIPPLE_FEATURES, TEXTURE_FEATURES):
            raise ValueError("fitted for other features")
        return cls(ripple, texture)

    def save(self, path: Path) -> None:
        ripple, texture = (np.frombuffer(f.onnx, np.uint8) for f in (self.ripple, self.texture))
        with path.open("wb") as file:
            np.savez_compressed(file, ripple=ripple, texture=texture)

    def detect(
        self,
        frames: Pixels,
        times: Times,
        path: Maps,
        at: Sequence[int],
        appearance: Scores | None = None,
    ) -> Water:
        """Masks at the frames `at` of a passage of one shot, whose `camera_path` is `path`.

        `appearance` is other evidence of water for each cell, added in log-odds before the field.
        """
        shape = (len(at), ROWS, COLUMNS)
        if not len(frames) == len(times) == len(path):
            raise ValueError("frames, times and camera path must be of one length")
        if not len(at) or not all(0 <= index < len(frames) for index in at):
            raise ValueError(f"masks must be asked for at some of the {len(frames)} frames")
        if appearance is not None and appearance.shape != shape:
            raise ValueError(f"appearance must be shaped {shape}, not {appearance.shape}")

        passage = Passage(frames, times, path)
        maps, evidence = zip(*(self._classify(passage.window(index)) for index in at), strict=True)
        possible = np.stack(maps) > 0
        probability = np.stack(maps).clip(DOUBT, 1 - DOUBT)
        if appearance is not None:
            probability = _weighed(probability, appearance.clip(DOUBT, 1 - DOUBT))
        masks = regularise(probability, path, at) & possible
        return Water(probability, masks, Counter(evidence).most_common(1)[0][0])

    def _classify(self, window: Window) -> tuple[Scores, str]:
        """Each cell's probability, zero where water is ruled out, and the evidence in words."""
        too_short = len(window.planes) < MIN_LENGTH
        if too_short and not window.cut_short_by_camera:
            return self._by_texture(window), "texture only: the shot is too short"
        if too_short or (active := activity(window)).lost:
            cautious = _weighed(self._by_texture(window), UNLIKELY)
            return cautious, "texture only: the picture moves too fast"
        if active.frozen:
            cautious = _weighed(self._by_texture(window), UNLIKELY)
            return cautious, "texture only: the picture is frozen"
        camera = "camera motion compensated" if window.compensated else "still camera"
        evidence = f"ripple and texture over {window.seconds:.1f} s, {camera}"
        return self._by_ripple(window, active), evidence

    def _by_ripple(self, window: Window, active: Activity) -> Scores:
        probability = np.zeros((ROWS, COLUMNS), np.float32)
        if not active.moving.any():
            return probability
        features = ripple_features(window, active.change)
        probability[active.moving] = self.ripple.probability(features[active.moving])
        return fill_from_nearest(probability, known=window.seen >= MIN_LENGTH) * ~active.inert

    def _by_texture(self, window: Window) -> Scores:
        features, textured = texture_features(window.picture)
        probability = np.zeros((ROWS, COLUMNS), np.float32)
        probability[textured] = self.texture.probability(features[textured])
        return probability


def _weighed(probability: Scores, other: Scores | float) -> Scores:
    """Adds independent evidence in log-odds."""
    agreed = probability * other
    return np.asarray(agreed / (agreed + (1 - probability) * (1 - other)), np.float32)


def is_water(masks: Mask, selection: Mask) -> bool:
    """Section 5.5: whether at least half of a selected area is water, over all the masks.

    `selection` is one grid of cells, or one for each mask.
    """
    if not selection.any():
        raise ValueError("the selection is empty")
    return bool(masks[np.broadcast_to(selection, masks.shape)].mean() >= 0.5)
