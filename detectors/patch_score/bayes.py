"""The Bayes classifier that combines a block's features (Borges et al., section 2.3)."""

from dataclasses import dataclass

import numpy as np

from detectors.frames import Scores

# How many of the cues each step of the paper's ablation uses.
COLOUR, SATURATION, ENTROPY = 3, 4, 5


def cues(features: Scores, water_mean: list[float], water_deviation: list[float]) -> Scores:
    """The classifier's inputs, each of about unit spread: (..., 5).

    Colour is the confidence of equations 2 to 5, as a distance, and the two differences
    between channels that equation 1 orders.
    """
    rgb = features[..., :3]
    deviations = (rgb - np.array(water_mean, np.float32)) / np.array(water_deviation, np.float32)
    return np.stack(
        [
            np.sqrt(np.einsum("...c,...c->...", deviations, deviations)),
            (rgb[..., 0] - rgb[..., 1]) / 16,
            (rgb[..., 1] - rgb[..., 2]) / 16,
            features[..., 3] / 50,
            features[..., 4],
        ],
        axis=-1,
    )


@dataclass(frozen=True)
class Mixture:
    """One class's density. A mixture, because flood water is either brown or light grey."""

    weights: list[float]
    means: list[list[float]]
    covariances: list[list[list[float]]]

    def log_density(self, points: Scores) -> Scores:
        """Up to a constant that every mixture of this dimension shares."""
        means = np.array(self.means)
        components, dimension = means.shape
        whiteners = np.linalg.inv(np.linalg.cholesky(self.covariances))
        offsets = np.einsum("kij,kj->ki", whiteners, means).reshape(-1, 1).astype(np.float32)
        flat = points[..., :dimension].reshape(-1, dimension)
        whitened = whiteners.reshape(-1, dimension).astype(np.float32) @ flat.T - offsets
        distances = np.square(whitened, out=whitened).reshape(components, dimension, -1).sum(axis=1)
        heights = np.log(self.weights) + np.linalg.slogdet(whiteners).logabsdet
        terms = heights.astype(np.float32)[:, None] - distances / 2
        peak = terms.max(axis=0)
        total: Scores = peak + np.log(np.exp(np.maximum(terms - peak, -30)).sum(axis=0))
        return total.reshape(points.shape[:-1])
