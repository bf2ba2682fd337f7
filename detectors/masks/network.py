"""A classifier with one hidden layer, as plain arrays."""

from typing import NamedTuple

import numpy as np

from detectors.frames import Scores


class Network(NamedTuple):
    hidden_weights: Scores
    hidden_bias: Scores
    weights: Scores
    bias: Scores

    def log_odds(self, inputs: Scores) -> Scores:
        """One value for each vector along the last axis."""
        hidden = inputs.reshape(-1, inputs.shape[-1]) @ self.hidden_weights
        hidden += self.hidden_bias
        np.maximum(hidden, 0, out=hidden)
        return np.asarray(hidden @ self.weights + self.bias).reshape(inputs.shape[:-1])
