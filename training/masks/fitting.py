"""Fits the two heads on the patch tokens, and then the network that judges each pixel."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.neural_network import MLPClassifier

from detectors.encoder import PictureEncoder
from detectors.encoder.model import DIMENSIONS, GRID
from detectors.frames import Scores
from detectors.masks import MaskModel
from detectors.masks.cues import COLUMNS, ROWS
from detectors.masks.model import shares
from detectors.masks.network import Network
from detectors.patch_score import PatchModel
from detectors.water import WaterModel
from training.folder import LabelledFolder
from training.masks.examples import Example, gather

SEED = 0
RIDGE = 0.1
PARTS = 3
PIXELS = 200_000
HIDDEN = 32
EPOCHS = 8
BATCH = 1000


def fit(
    data: LabelledFolder, encoder: PictureEncoder, patch: PatchModel, water: WaterModel
) -> MaskModel:
    return fit_examples(gather(data, encoder), encoder.identity, patch, water)


def fit_examples(
    examples: Sequence[Example], identity: str, patch: PatchModel, water: WaterModel
) -> MaskModel:
    wet = [each for each in examples if each.photo.mask]
    return MaskModel(identity, fit_head(examples), fit_head(wet), _fit_pixels(wet, patch, water))


def fit_head(examples: Sequence[Example]) -> Scores:
    """Ridge regression from a token to its patch's share of water."""
    tokens = np.concatenate([each.key.tokens for each in examples], dtype=np.float32)
    tokens = tokens.reshape(-1, DIMENSIONS)
    truth = np.concatenate([each.truth(GRID, GRID) for each in examples]).ravel()
    centre = tokens.mean(axis=0)
    tokens -= centre
    spread = tokens.T @ tokens / len(tokens) + RIDGE * np.eye(DIMENSIONS)
    weights = np.linalg.solve(spread, tokens.T @ truth / len(tokens))
    return np.append(weights, truth.mean() - centre @ weights).astype(np.float32)


def _fit_pixels(wet: Sequence[Example], patch: PatchModel, water: WaterModel) -> Network:
    """Each picture's tokens are read by a head that never saw it, as a new picture's will be."""
    random = np.random.default_rng(SEED)
    part_of = {photo: at % PARTS for at, photo in enumerate(dict.fromkeys(e.photo for e in wet))}
    heads = [fit_head([e for e in wet if part_of[e.photo] != part]) for part in range(PARTS)]
    sizes = Counter(each.photo.source for each in wet)
    cues, truth = [], []
    for each in wet:
        coarse = shares(heads[part_of[each.photo]], each.key.tokens)
        planes = each.key.cues(coarse, each.findings(patch, water).patch.blocks[0])
        count = min(PIXELS // (len(sizes) * sizes[each.photo.source]), ROWS * COLUMNS)
        at = random.integers(ROWS, size=count), random.integers(COLUMNS, size=count)
        cues.append(planes[at])
        truth.append(each.truth(COLUMNS, ROWS)[at] > 0.5)
    return _learn(np.concatenate(cues), np.concatenate(truth))


def _learn(cues: Scores, truth: Scores) -> Network:
    network = MLPClassifier(
        (HIDDEN,), alpha=0.3, batch_size=BATCH, learning_rate_init=0.004, random_state=SEED
    )
    for _ in range(EPOCHS):
        network.partial_fit(cues, truth, classes=[False, True])
    (hidden_weights, weights), (hidden_bias, bias) = network.coefs_, network.intercepts_
    return Network(hidden_weights, hidden_bias, weights[:, 0], bias)
