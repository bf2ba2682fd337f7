"""From one key frame to its map of water."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import cv2
import numpy as np

from detectors.active_picture import Box
from detectors.encoder.model import DIMENSIONS, GRID
from detectors.frames import Pixels, Scores
from detectors.masks.cues import CUES, pixel_cues, stretched
from detectors.masks.network import Network
from detectors.odds import probability

FILE_NAME = "masks.npz"

LEAST_WETNESS = 0.4


@dataclass(frozen=True)
class KeyFrame:
    index: int
    """In its passage."""
    picture: Pixels
    """The whole picture, at any size."""
    box: Box
    """The part of it that was encoded."""
    tokens: Scores

    def __post_init__(self) -> None:
        if self.tokens.shape != (shape := (GRID, GRID, DIMENSIONS)):
            raise ValueError(
                f"a key frame's tokens must be shaped {shape}, not {self.tokens.shape}"
            )

    def cues(self, coarse: Scores, blocks: Scores) -> Scores:
        """`blocks` is the patch score map of the whole picture."""
        crop = self.picture[self.box.slices(*self.picture.shape[:2])]
        colour_score = stretched(blocks)
        return pixel_cues(crop, coarse, colour_score[self.box.slices(*colour_score.shape)])


@dataclass(frozen=True)
class MaskModel:
    encoder: str
    """The identity of the encoder whose tokens it was fitted on."""
    whether: Scores
    """A head fitted on wet and dry pictures. It is too shy to say where the water ends."""
    where: Scores
    """A head fitted on wet pictures alone. It would find water in a studio."""
    pixels: Network

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path) as stored:
                pixels = Network(*(stored[name] for name in Network._fields))
                model = cls(str(stored["encoder"]), stored["whether"], stored["where"], pixels)
        except (BadZipFile, EOFError, KeyError, ValueError, zlib.error) as error:
            raise ValueError(f"{path}: not a mask model written by `floodreel train`") from error
        if len(pixels.hidden_weights) != CUES:
            raise ValueError(f"{path}: fitted for other cues; run `floodreel train` again")
        return model

    def save(self, path: Path) -> None:
        heads = {"encoder": self.encoder, "whether": self.whether, "where": self.where}
        with path.open("wb") as file:
            np.savez_compressed(file, **heads, **self.pixels._asdict())

    def water(self, key: KeyFrame, blocks: Scores) -> Scores | None:
        """Each pixel's probability over the key frame's box, or None if the picture is dry."""
        if wetness(self.whether, key.tokens) < LEAST_WETNESS:
            return None
        return probability(self.pixels.log_odds(key.cues(shares(self.where, key.tokens), blocks)))


def shares(head: Scores, tokens: Scores) -> Scores:
    """Each patch's share of water. A head is a weight for each dimension, and then a constant."""
    return np.asarray(tokens @ head[:-1] + head[-1], np.float32).clip(0, 1)


def wetness(head: Scores, tokens: Scores) -> float:
    """The share of water in the wettest three by three patches."""
    return float(cv2.blur(shares(head, tokens), (3, 3)).max())
