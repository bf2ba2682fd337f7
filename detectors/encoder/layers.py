"""The transformer layer that both towers repeat, in full precision."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from detectors.encoder.graph import FUSED, Graph
from detectors.encoder.model import HEADS, NORM_EPSILON
from detectors.encoder.weights import Affine, Weights


@dataclass(frozen=True)
class Layer:
    attention_norm: Affine
    query_key_value: Affine
    attention_out: Affine
    mlp_norm: Affine
    fc1: Affine
    fc2: Affine

    @classmethod
    def read(cls, tower: Weights, index: int) -> Self:
        weights = tower.under(f"encoder.layers.{index}")
        thirds = [weights.affine(f"self_attn.{letter}_proj") for letter in "qkv"]
        return cls(
            weights.affine("layer_norm1"),
            Affine(np.hstack([t.weight for t in thirds]), np.hstack([t.bias for t in thirds])),
            weights.affine("self_attn.out_proj"),
            weights.affine("layer_norm2"),
            weights.affine("mlp.fc1"),
            weights.affine("mlp.fc2"),
        )


def add_layer(graph: Graph, x: str, layer: Layer) -> tuple[str, dict[str, str]]:
    """The layer's output, and the input of each of its linear maps."""
    normed = norm(graph, x, layer.attention_norm)
    attended = self_attention(graph, linear(graph, normed, layer.query_key_value))
    x = graph.add("Add", x, linear(graph, attended, layer.attention_out))
    renormed = norm(graph, x, layer.mlp_norm)
    hidden = gelu(graph, linear(graph, renormed, layer.fc1))
    inputs = {"query_key_value": normed, "attention_out": attended, "fc1": renormed, "fc2": hidden}
    return graph.add("Add", x, linear(graph, hidden, layer.fc2)), inputs


def linear(graph: Graph, x: str, affine: Affine) -> str:
    return graph.add("Add", graph.add("MatMul", x, affine.weight), affine.bias)


def norm(graph: Graph, x: str, affine: Affine) -> str:
    return graph.add("LayerNormalization", x, affine.weight, affine.bias, epsilon=NORM_EPSILON)


def gelu(graph: Graph, x: str) -> str:
    return graph.add("Gelu", x, approximate="tanh")


def attention(graph: Graph, query: str, key: str, value: str) -> str:
    return graph.add("MultiHeadAttention", query, key, value, num_heads=HEADS, domain=FUSED)


def self_attention(graph: Graph, query_key_value: str) -> str:
    return attention(graph, *graph.add_many("Split", 3, query_key_value, axis=-1, num_outputs=3))
