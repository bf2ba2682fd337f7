"""The exact minimum of a binary Potts field (Mettes et al., equations 7 and 8), by graph cut."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from detectors.frames import Mask, Scores

# The flow solver takes 32-bit integers, so costs are rounded to this many parts of one.
RESOLUTION = 1000


@dataclass(frozen=True)
class Links:
    """Pairs of nodes, as flat indices, that each cost `weight` when their labels differ."""

    first: NDArray[np.intp]
    second: NDArray[np.intp]
    weight: float


def links_along(shape: tuple[int, ...], axis: int, weight: float) -> Links:
    """Every node of a grid with its next neighbour along one axis."""
    nodes = np.moveaxis(np.arange(np.prod(shape)).reshape(shape), axis, 0)
    return Links(nodes[:-1].ravel(), nodes[1:].ravel(), weight)


def cut(probability: Scores, links: Sequence[Links]) -> Mask:
    """The labels of least cost: 1 - P for a true node, P for a false one, and the links cut.

    Where labellings tie, the one with the fewest true nodes is returned.
    """
    if not ((probability >= 0) & (probability <= 1)).all():
        raise ValueError("probabilities must lie between 0 and 1")
    if not all(link.weight >= 0 for link in links):
        raise ValueError("a graph cut needs link weights of zero or more")
    gain = np.rint((2 * probability.ravel() - 1) * RESOLUTION).astype(np.int32)
    if not (gain > 0).any():
        return np.zeros(probability.shape, bool)

    source, sink = gain.size, gain.size + 1
    nodes = np.arange(gain.size)
    tails = [np.where(gain > 0, source, nodes)]
    heads = [np.where(gain > 0, nodes, sink)]
    capacities = [np.abs(gain)]
    for link in links:
        tails += [link.first, link.second]
        heads += [link.second, link.first]
        capacities.append(np.full(2 * len(link.first), round(link.weight * RESOLUTION), np.int32))
    ends = np.concatenate(tails, dtype=np.int32), np.concatenate(heads, dtype=np.int32)
    graph = csr_array((np.concatenate(capacities), ends), shape=(sink + 1, sink + 1))

    unsaturated = graph - maximum_flow(graph, source, sink).flow
    unsaturated.eliminate_zeros()
    reached = np.zeros(sink + 1, bool)
    reached[breadth_first_order(unsaturated, source, return_predecessors=False)] = True
    return reached[:source].reshape(probability.shape)
