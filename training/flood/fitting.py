"""Fits the flood probability, starting from prompts and pulled back toward them.

A freely fitted head learns what each photo source looks like, and loses to plain prompts on news.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from detectors.classic_flood import ClassicFlood, classic_inputs
from detectors.encoder import TextEncoder
from detectors.flood import PROMPT_SHARPNESS, FloodModel, prompt_margin
from detectors.frames import Mask, Scores
from detectors.odds import log_odds, probability
from training.flood import prompts
from training.flood.examples import VERDICT, VIDEO, Examples
from training.folder import TooLittleDataError

FLOOD_SHARE = 1 / 3
"""The share of floods among all shots that the probabilities are calibrated for."""
MOST_FOLDS = 10
# Photos from one source are much alike, and unlike news, so twenty count as one observation.
PICTURES_PER_OBSERVATION = 20
# How far each part is expected to lie from the prompts' own answer, in log-odds.
WEIGHT_SPREAD, BIAS_SPREAD, CLASSIC_SPREAD, CORRECTION_SPREAD = 0.25, 0.3, 1.0, 2.0

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Parts:
    """Which evidence joins the prompts."""

    patch_score: bool = False
    water_share: bool = False
    correction: bool = False


def from_prompts(encoder: TextEncoder, present: FloodModel) -> FloodModel:
    """No labels: the encoder's own odds between the two lists of prompts, at FLOOD_SHARE."""
    wording = json.dumps([prompts.TEMPLATES, prompts.FLOOD, prompts.OTHER])
    flood, other = present.flood_prompts, present.other_prompts
    if (present.encoder, present.wording) != (encoder.identity, wording):
        flood, other = (_mean_vectors(encoder, texts) for texts in (prompts.FLOOD, prompts.OTHER))
    weight = encoder.logit_scale / PROMPT_SHARPNESS
    return FloodModel(
        encoder=encoder.identity,
        wording=wording,
        flood_prompts=flood,
        other_prompts=other,
        prompt_weight=weight,
        correction=np.zeros(flood.shape[1], np.float32),
        # The longer list would otherwise win by its length.
        bias=float(weight * np.log(len(other) / len(flood)) + log_odds(FLOOD_SHARE)),
        classic_weights=np.zeros(2, np.float32),
        classic_centre=np.zeros(2, np.float32),
    )


def _mean_vectors(encoder: TextEncoder, texts: list[str]) -> Scores:
    total = sum(encoder.encode([each.format(text) for text in texts]) for each in prompts.TEMPLATES)
    return np.asarray(total / np.linalg.norm(total, axis=1, keepdims=True), np.float32)


def fit(start: FloodModel, examples: Examples, parts: Parts) -> FloodModel:
    """The likeliest model under a Gaussian prior around `start`, which comes from the prompts."""
    examples = examples[examples.kind != VIDEO]
    if len(set(examples.flood)) < 2:
        return start
    margins = prompt_margin(examples.vectors, start.flood_prompts, start.other_prompts)
    said = start.prompt_weight * margins + start.bias
    weights = _weights(examples)
    classic = classic_inputs(examples.patch_scores, examples.water_shares)
    centre, mean = (
        np.average(each, axis=0, weights=weights) for each in (classic, examples.vectors)
    )
    spreads = np.r_[
        WEIGHT_SPREAD,
        BIAS_SPREAD,
        CLASSIC_SPREAD * parts.patch_score,
        CLASSIC_SPREAD * parts.water_share,
        np.full(len(mean), CORRECTION_SPREAD * parts.correction),
    ]
    inputs = np.c_[said, np.ones(len(said)), classic - centre, examples.vectors - mean]
    change = _regress(inputs, said, examples.flood, weights, spreads, never_negative=(2, 3))
    gain, correction = 1 + change[0], change[4:].astype(np.float32)
    return replace(
        start,
        prompt_weight=float(gain * start.prompt_weight),
        bias=float(gain * start.bias + change[1] - mean @ correction),
        correction=correction,
        classic_weights=change[2:4].astype(np.float32),
        classic_centre=centre.astype(np.float32),
    )


def fit_classic(examples: Examples) -> ClassicFlood:
    """Calibrated for the same share of floods, so that classic and full scores rank together."""
    if len(set(examples.flood)) < 2:
        raise TooLittleDataError("it needs both floods and other pictures")
    inputs = np.c_[
        classic_inputs(examples.patch_scores, examples.water_shares), np.ones(len(examples))
    ]
    fitted = _regress(inputs, 0, examples.flood, _weights(examples), np.full(3, 10.0), (0, 1))
    return ClassicFlood(fitted[:2].round(4).tolist(), round(float(fitted[2]), 4))


def _weights(examples: Examples) -> Floats:
    weights = np.where(np.isin(examples.kind, [VERDICT, VIDEO]), 1, 1 / PICTURES_PER_OBSERVATION)
    share = np.average(examples.flood, weights=weights)
    return weights * np.where(examples.flood, FLOOD_SHARE / share, (1 - FLOOD_SHARE) / (1 - share))


def _regress(
    inputs: Floats,
    offset: Scores | float,
    truth: Mask,
    weights: Floats,
    spreads: Floats,
    never_negative: tuple[int, ...],
) -> Floats:
    """Logistic regression with an offset and a prior for each input, which scikit-learn lacks."""
    used = np.flatnonzero(spreads)
    scaled = inputs[:, used] * spreads[used]

    def cost(point: Floats) -> tuple[float, Floats]:
        odds = offset + scaled @ point
        loss = weights @ np.logaddexp(0, np.where(truth, -odds, odds)) + point @ point / 2
        return float(loss), scaled.T @ (weights * (probability(odds) - truth)) + point

    bounds = [(0 if column in never_negative else None, None) for column in used]
    result = np.zeros(len(spreads))
    result[used] = spreads[used] * minimize(cost, result[used], jac=True, bounds=bounds).x
    return result


def folds(examples: Examples) -> Iterator[Mask]:
    """Each source in turn. The key frames of clips are never fitted on, and go together."""
    groups = np.unique(np.where(examples.kind == VIDEO, "", examples.group), return_inverse=True)[1]
    for fold in np.unique(groups % MOST_FOLDS):
        yield groups % MOST_FOLDS == fold


def held_out(start: FloodModel, examples: Examples, parts: Parts) -> Scores:
    """Each example's probability from a model fitted without its source."""
    fitted_on = examples[examples.kind != VIDEO]
    if not any(len(set(fitted_on.flood[~left_out])) == 2 for left_out in folds(fitted_on)):
        raise TooLittleDataError(
            "it needs more sources of photos, or verdicts on more videos, so that floods and "
            "other pictures both remain when one is left out"
        )
    scores = np.zeros(len(examples), np.float32)
    for left_out in folds(examples):
        scores[left_out] = scored(fit(start, examples[~left_out], parts), examples[left_out])
    return scores


def scored(model: FloodModel, examples: Examples) -> Scores:
    return model.score(examples.vectors, examples.patch_scores, examples.water_shares)[0]
