import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from detectors.water.forest import fuse

FEATURES, UNSEEN = np.random.default_rng(0).normal(size=(2, 500, 6)).astype(np.float32)
WATER = FEATURES[:, 0] + FEATURES[:, 4] ** 2 > 1.3


def grown(columns, kind=ExtraTreesClassifier, trees=8):
    forest = kind(trees, max_leaf_nodes=30, class_weight="balanced", random_state=0)
    return forest.fit(FEATURES[:, columns], WATER)


@pytest.mark.parametrize("kind", [ExtraTreesClassifier, RandomForestClassifier])
def test_the_forest_equals_scikit_learns_even_on_its_thresholds(kind):
    reference = grown(slice(None), kind)
    thresholds = np.concatenate([tree.tree_.threshold for tree in reference.estimators_])
    rows = np.vstack([UNSEEN, thresholds[:, None].repeat(6, axis=1)], dtype=np.float32)
    found = fuse([(reference, slice(None))], 6).probability(rows)
    assert np.allclose(found, reference.predict_proba(rows)[:, 1], atol=1e-6)


def test_late_fusion_is_the_mean_of_forests_on_their_own_columns():
    parts = [(grown(slice(2), trees=3), slice(2)), (grown(slice(2, 6)), slice(2, 6))]
    separate = [forest.predict_proba(UNSEEN[:, columns])[:, 1] for forest, columns in parts]
    assert np.allclose(fuse(parts, 6).probability(UNSEEN), np.mean(separate, axis=0), atol=1e-6)
