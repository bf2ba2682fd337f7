"""The transformer layer in 8-bit arithmetic, arranged so that outlier channels do no harm."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from detectors.encoder.graph import FUSED, Graph
from detectors.encoder.layers import Layer, gelu, norm, self_attention
from detectors.encoder.model import DIMENSIONS, Floats
from detectors.encoder.weights import Affine

# Without VNNI, x86 adds two products in 16 bits and saturates: 2 * 255 * 64 just fits.
WEIGHT_LIMIT = 64
OUTLIER_CHANNELS = 32


@dataclass(frozen=True)
class Activity:
    """What a linear map's input was like on the test cards, by channel."""

    peak: Floats
    mean: Floats


def add_quantised_layer(graph: Graph, x: str, layer: Layer, seen: Mapping[str, Activity]) -> str:
    x = graph.add("Add", x, _attention_branch(graph, x, layer, seen))
    return graph.add("Add", x, _mlp_branch(graph, x, layer, seen))


def _attention_branch(graph: Graph, x: str, layer: Layer, seen: Mapping[str, Activity]) -> str:
    # Attention is linear in its values, so dividing those divides its output.
    divisors = _smoothing(layer.attention_out, seen["attention_out"])
    values_only = np.concatenate([np.ones(2 * DIMENSIONS, np.float32), divisors])
    projection = layer.query_key_value.outputs_divided(values_only)
    projected = _normed_linear(graph, x, layer.attention_norm, projection, seen["query_key_value"])
    out = layer.attention_out.inputs_multiplied(divisors)
    attended = self_attention(graph, projected)
    return _linear(graph, attended, out, seen["attention_out"].mean / divisors)


def _mlp_branch(graph: Graph, x: str, layer: Layer, seen: Mapping[str, Activity]) -> str:
    """A few hidden channels reach 1,000 times the rest, so those stay in full precision.

    This is the decomposition of LLM.int8() (Dettmers et al., 2022), with the channels chosen once
    and sorted to the front, which makes separating them a plain split.
    """
    order = np.argsort(-seen["fc2"].peak, kind="stable")
    loud, quiet = order[:OUTLIER_CHANNELS], order[OUTLIER_CHANNELS:]
    fc1 = layer.fc1.outputs(order)
    hidden = gelu(graph, _normed_linear(graph, x, layer.mlp_norm, fc1, seen["fc1"]))
    sizes = np.array([len(loud), len(quiet)], np.int64)
    outliers, rest = graph.add_many("Split", 2, hidden, sizes, axis=-1)
    fc2 = Affine(layer.fc2.weight[quiet], layer.fc2.bias)
    return graph.add(
        "Add",
        graph.add("MatMul", outliers, layer.fc2.weight[loud]),
        _linear(graph, rest, fc2, seen["fc2"].mean[quiet]),
    )


def _normed_linear(graph: Graph, x: str, scaling: Affine, affine: Affine, seen: Activity) -> str:
    divisors = _smoothing(affine, seen)
    normed = norm(graph, x, scaling.outputs_divided(divisors))
    return _linear(graph, normed, affine.inputs_multiplied(divisors), seen.mean / divisors)


def _smoothing(affine: Affine, seen: Activity) -> Floats:
    """Divisors that share each channel's range evenly between the input and the weights.

    SmoothQuant (Xiao et al., 2023), with a migration strength of one half.
    """
    divisors: Floats = np.sqrt((seen.peak + 1e-4) / (np.abs(affine.weight).max(axis=1) + 1e-5))
    return divisors


def _linear(graph: Graph, x: str, affine: Affine, mean_input: Floats) -> str:
    steps = np.maximum(np.abs(affine.weight).max(axis=0), 1e-12) / WEIGHT_LIMIT
    rounded = np.rint(affine.weight / steps)
    # The bias takes up what rounding would add to the average output.
    bias = affine.bias + mean_input @ (affine.weight - rounded * steps)
    return graph.add(
        "DynamicQuantizeMatMul", x, rounded.astype(np.int8), steps, "", bias, domain=FUSED
    )
