"""Decides which evidence joins the prompts, by how it does on sources left out of fitting."""

from dataclasses import replace

import numpy as np
from sklearn.metrics import average_precision_score

from detectors.flood import FloodModel
from detectors.frames import Scores
from training.flood.examples import VERDICT, VIDEO, Examples
from training.flood.fitting import Parts, held_out

# A difference in average precision that does not show in three decimals.
SAME = 0.0005
CANDIDATES = ("water_share", "patch_score", "correction")


def choose_parts(start: FloodModel, examples: Examples) -> Parts:
    """A part stays only if it is no worse than prompts alone on news looks and on real video.

    The archive's own verdicts outrank both: a greater gain on them keeps a part too.
    """
    kept = Parts()
    alone = _precisions(examples, held_out(start, examples, kept))
    for name in CANDIDATES:
        tried = replace(kept, **{name: True})
        precisions = _precisions(examples, held_out(start, examples, tried))
        gains = {kind: precisions[kind] - alone[kind] for kind in alone}
        no_worse = bool(gains) and min(gains.values()) > -SAME
        if no_worse or (gains.get(VERDICT, 0) > 0 and sum(gains.values()) > 0):
            kept = tried
    return kept


def _precisions(examples: Examples, scores: Scores) -> dict[str, float]:
    sets = {kind: examples.kind == kind for kind in (VIDEO, VERDICT)}
    return {
        name: average_precision_score(examples.flood[chosen], scores[chosen])
        for name, chosen in (sets | {"looks": examples.is_news_look}).items()
        if len(np.unique(examples.flood[chosen])) == 2
    }
