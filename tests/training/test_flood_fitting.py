from dataclasses import replace

import numpy as np
import pytest

from detectors.flood import FloodModel
from training.flood.choosing import choose_parts
from training.flood.examples import VERDICT, VIDEO, Examples
from training.flood.fitting import FLOOD_SHARE, Parts, fit, fit_classic, held_out, scored
from training.metrics import average_precision, percent

AXES = np.eye(8, dtype=np.float32)
NOTHING = np.zeros(2, np.float32)
START = FloodModel("test", "", AXES[:1], AXES[1:2], 1.0, 0 * AXES[0], 0.0, NOTHING, NOTHING)


def examples(kind="night", count=1200, water_tells=False):
    """Four sources of both classes, which the prompts tell apart only roughly."""
    random = np.random.default_rng(0)
    flood = random.random(count) < 0.5
    vectors = random.normal(0, 0.02, (count, 8)).astype(np.float32)
    vectors[:, 0] += 0.02 * (2 * flood - 1)
    groups = np.array(["a", "b", "c", "d"])[np.arange(count) % 4]
    patch, water = random.random((2, count)).astype(np.float32)
    water = water * (0.1 + 0.9 * flood) if water_tells else water
    return Examples(flood, groups, np.full(count, kind), groups, vectors, patch, water)


def test_a_sources_own_labels_have_no_say_in_its_scores():
    honest = examples()
    lying = replace(honest, flood=honest.flood ^ (honest.group == "a"))
    before, after = (held_out(START, each, Parts(True, True, True)) for each in (honest, lying))
    own = honest.group == "a"
    assert (before[own] == after[own]).all()
    assert (before[~own] != after[~own]).any()


def test_key_frames_of_labelled_clips_are_never_fitted_on():
    assert fit(START, examples(VIDEO), Parts(True, True, True)) is START


def test_evidence_that_helps_is_kept_and_weighted():
    telling = examples(water_tells=True)
    parts = choose_parts(START, telling)
    assert parts.water_share
    patch_weight, water_weight = fit(START, telling, parts).classic_weights
    assert water_weight > 1 > 0.2 > patch_weight >= 0


def test_a_direction_that_only_tells_sources_apart_is_dropped():
    misleading = examples()
    for axis, source in enumerate("abcd", 2):
        # Within each source, the look goes with the label. In every other source, against it.
        sign = np.where(misleading.group == source, 1, -1 / 3)
        misleading.vectors[:, axis] = sign * (misleading.flood - 0.5)
    assert not choose_parts(START, misleading).correction


def test_verdicts_teach_what_the_prompts_miss():
    verdicts = examples(VERDICT, 200)
    verdicts.vectors[:, 5] = 0.5 * verdicts.flood
    parts = choose_parts(START, verdicts)
    assert parts.correction
    right = [
        (s >= 0.5) == verdicts.flood
        for s in (scored(START, verdicts), held_out(START, verdicts, parts))
    ]
    assert right[1].mean() > right[0].mean()


def test_useless_classic_evidence_gives_the_stated_share():
    useless = examples(count=6000)
    chances = fit_classic(useless).probability(useless.patch_scores, useless.water_shares)
    assert chances == pytest.approx(FLOOD_SHARE, abs=0.03)


def test_a_saved_model_scores_the_same(tmp_path):
    model = fit(START, examples(), Parts(True, True, True))
    model.save(tmp_path / "flood.npz")
    assert (
        scored(FloodModel.load(tmp_path / "flood.npz"), examples()) == scored(model, examples())
    ).all()


def test_metrics_on_known_cases():
    assert average_precision([1, 0, 1, 0], [4, 3, 2, 1]) == "0.833"
    assert average_precision([1, 1], [1, 2]) == percent([]) == "-"
    assert percent([True, False], weights=np.array([1.0, 3.0])) == "25.0%"
