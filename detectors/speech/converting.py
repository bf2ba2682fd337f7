"""Fills CTranslate2's Whisper model from the official safetensors, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray

from detectors.encoder.weights import Weights
from detectors.speech.releases import DECODING, SHAPE, VOCABULARY, WEIGHTS


def convert(source: Path, target: Path) -> None:
    shape, decoding, vocabulary = (
        json.loads((source / name).read_bytes()) for name in (SHAPE, DECODING, VOCABULARY)
    )
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    weights = Weights(source / WEIGHTS, "model.")
    encoder, decoder = weights.under("encoder"), weights.under("decoder")
    _stack(spec.encoder, encoder)
    _stack(spec.decoder, decoder)
    _affine(spec.encoder.conv1, encoder, "conv1")
    _affine(spec.encoder.conv2, encoder, "conv2")
    spec.decoder.embeddings.weight = decoder.tensor("embed_tokens.weight")
    spec.decoder.projection.weight = spec.decoder.embeddings.weight

    spec.register_vocabulary(_tokens(vocabulary, shape["vocab_size"]))
    spec.config.suppress_ids = decoding["suppress_tokens"]
    spec.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    spec.config.alignment_heads = decoding["alignment_heads"]
    spec.config.lang_ids = sorted(decoding["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in (VOCABULARY, DECODING):
        shutil.copyfile(source / name, target / name)
    features = {"feature_size": shape["num_mel_bins"]}
    (target / "preprocessor_config.json").write_text(json.dumps(features))


def _tokens(vocabulary: dict[str, Any], count: int) -> list[str]:
    by_id = {number: token for token, number in vocabulary["model"]["vocab"].items()}
    by_id |= {added["id"]: added["content"] for added in vocabulary["added_tokens"]}
    # Older vocabularies leave out the timestamps, which come last.
    stamps = (f"<|{step * 0.02:.2f}|>" for step in range(count - len(by_id)))
    return [*(by_id[number] for number in range(len(by_id))), *stamps]


def _stack(spec: Any, weights: Weights) -> None:
    spec.position_encodings.encodings = weights.tensor("embed_positions.weight")
    _norm(spec.layer_norm, weights, "layer_norm")
    for number, layer in enumerate(spec.layer):
        own = weights.under(f"layers.{number}")
        _attention(layer.self_attention, own, "self_attn", ["qkv"])
        if hasattr(layer, "attention"):
            _attention(layer.attention, own, "encoder_attn", ["q", "kv"])
        _affine(layer.ffn.linear_0, own, "fc1")
        _affine(layer.ffn.linear_1, own, "fc2")
        _norm(layer.ffn.layer_norm, own, "final_layer_norm")


def _attention(spec: Any, layer: Weights, name: str, fused: list[str]) -> None:
    """Each of `fused` names the projections that one matrix computes together."""
    weights = layer.under(name)
    biases = {part: weights.tensor(f"{part}_proj.bias") for part in "qv"}
    # Whisper's keys have no bias.
    biases["k"] = np.zeros_like(biases["v"])
    for linear, parts in zip(spec.linear, fused, strict=False):
        matrices = [weights.tensor(f"{part}_proj.weight") for part in parts]
        linear.weight = _compact(np.concatenate(matrices))
        linear.bias = np.concatenate([biases[part] for part in parts])
    _affine(spec.linear[-1], weights, "out_proj")
    _norm(spec.layer_norm, layer, f"{name}_layer_norm")


def _affine(spec: Any, weights: Weights, name: str) -> None:
    spec.weight = _compact(weights.tensor(f"{name}.weight"))
    spec.bias = weights.tensor(f"{name}.bias")


def _compact(matrix: NDArray[np.float32]) -> NDArray[np.floating[Any]]:
    """All are held until they are quantised, and a large model must fit a worker's memory."""
    half = matrix.astype(np.float16)
    return half if np.array_equal(half, matrix) else matrix


def _norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights.tensor(f"{name}.weight"), weights.tensor(f"{name}.bias")
