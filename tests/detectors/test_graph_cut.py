import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from detectors.graph_cut import Links, cut, links_along


def cut_grid(probability, smoothness=1.0):
    weights = enumerate(np.broadcast_to(smoothness, probability.ndim))
    return cut(probability, [links_along(probability.shape, *each) for each in weights])


def energies(labellings, probability, weights):
    """Equation 7 for each labelling."""
    cells = tuple(range(1, labellings.ndim))
    total = np.where(labellings, 1 - probability, probability).sum(axis=cells)
    for axis, weight in zip(cells, weights, strict=True):
        total += weight * np.diff(labellings, axis=axis).sum(axis=cells)
    return total


@pytest.mark.parametrize("shape", [(1,), (9,), (3, 4), (1, 5), (2, 2, 3), (3, 2, 2), (2, 2, 1, 3)])
@settings(derandomize=True, deadline=None, max_examples=60)
@given(data=st.data())
def test_the_cut_equals_brute_force(shape, data):
    probability = (
        data.draw(arrays(int, shape, elements=st.integers(0, 100), fill=st.nothing())) / 100
    )
    weights = data.draw(arrays(int, len(shape), elements=st.integers(0, 100))) / 100
    size = probability.size
    every = (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(bool).reshape(-1, *shape)
    costs = energies(every, probability, weights)
    cheapest = every[costs < costs.min() + 1e-9]

    found = cut_grid(probability.astype(np.float32), weights)

    assert np.array_equal(found, cheapest.all(axis=0))


def test_specks_and_holes_are_smoothed_away():
    probability = np.full((8, 8), 0.1, np.float32)
    probability[4:] = 0.9
    probability[1, 1], probability[6, 6] = 0.9, 0.1
    masks = cut_grid(probability)
    assert masks[4:].all()
    assert not masks[:4].any()


def test_links_may_join_any_nodes():
    probability = np.array([0.9, 0.4, 0.4], np.float32)
    link = Links(np.array([0]), np.array([2]), 1.0)
    assert cut(probability, [link]).tolist() == [True, False, True]


@pytest.mark.parametrize(("probability", "smoothness"), [(np.nan, 1), (1.5, 1), (0.7, -1)])
def test_impossible_costs_are_refused(probability, smoothness):
    with pytest.raises(ValueError, match=r"probabilities|weights"):
        cut_grid(np.full((2, 2), probability, np.float32), smoothness)
