"""Section 3.1: removes water colour and reflections, and leaves the ripples."""

import numpy as np

from detectors.frames import Pixels
from detectors.water.cells import Floats

_CHUNK = 4096  # pixels at a time, which keeps the pairwise kernel values in the cache


def temporal_mode(planes: Pixels | Floats) -> Floats:
    """Equation 2: each pixel's mode along the first axis, by Gaussian KDE with Scott's rule.

    The paper evaluates the density at all 256 levels. With few samples it is cheaper to
    evaluate it at the samples, and climb from the best by one mean-shift step.
    """
    count = len(planes)
    values = planes.reshape(count, -1)
    mode = np.empty(values.shape[1], np.float32)
    for start in range(0, len(mode), _CHUNK):
        mode[start : start + _CHUNK] = _mode(values[:, start : start + _CHUNK].astype(np.float32))
    return mode.reshape(planes.shape[1:])


def _mode(values: Floats) -> Floats:
    count = len(values)
    # Working from the first sample makes the result follow a change of brightness exactly.
    offsets = values - values[0]
    centred = offsets - offsets.mean(axis=0)
    variance = np.einsum("ij,ij->j", centred, centred) / max(count - 1, 1)
    exponent = -0.5 / (variance * count**-0.4 + np.float32(1e-6))

    def kernel(distances: Floats) -> Floats:
        distances *= distances
        distances *= exponent
        return np.exp(distances, out=distances)

    density = np.zeros_like(offsets)
    for lag in range(1, count):
        shared = kernel(offsets[lag:] - offsets[:-lag])
        density[lag:] += shared
        density[:-lag] += shared
    # The darkest of equally dense samples; arithmetic is several times faster than argmax here.
    best = (offsets + (density < density.max(axis=0)) * np.float32(1e4)).min(axis=0)
    weights = kernel(offsets - best)
    mode: Floats = values[0] + np.einsum("ij,ij->j", weights, offsets) / weights.sum(axis=0)
    return mode


def residuals(planes: Pixels | Floats) -> Floats:
    """Each plane's absolute difference from the temporal mode.

    A long window's mode is taken from every second plane, at a quarter of the cost.
    """
    result = planes.astype(np.float32)
    result -= temporal_mode(planes[::2] if len(planes) > 8 else planes)
    return np.abs(result, out=result)
