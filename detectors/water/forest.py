"""Section 4.1: a random decision forest, run by ONNX Runtime, and the two ways to fuse."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import onnxruntime

from detectors.water.cells import Floats


@dataclass(frozen=True)
class Forest:
    onnx: bytes = field(repr=False)

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return onnxruntime.InferenceSession(self.onnx, options, ["CPUExecutionProvider"])

    @property
    def width(self) -> int:
        """How many features it reads."""
        return int(self._session.get_inputs()[0].shape[1])

    def probability(self, features: Floats) -> Floats:
        """The probability of water for each row."""
        if not len(features):
            return np.zeros(0, np.float32)
        votes: Floats = self._session.run(None, {"features": features})[0]
        return votes[:, 0].clip(0, 1)


def fuse(parts: Sequence[tuple[Any, slice]], width: int) -> Forest:
    """The mean of scikit-learn forests, each fitted on its own columns of `width` features.

    Early fusion is one part that spans both descriptors. Late fusion is a part for each.
    """
    # Only fitting needs onnx, which is slow to import.
    from onnx import TensorProto, helper

    table: dict[str, list[Any]] = defaultdict(list)
    trees = [
        (estimator.tree_, np.arange(width)[columns], 1 / len(parts) / len(forest.estimators_))
        for forest, columns in parts
        for estimator in forest.estimators_
    ]
    for number, (tree, columns, share) in enumerate(trees):
        leaf = tree.children_left < 0
        # Rounding down keeps "feature <= threshold" true of exactly the same 32-bit features.
        threshold = tree.threshold.astype(np.float32)
        too_high = threshold > tree.threshold
        threshold[too_high] = np.nextafter(threshold[too_high], -np.inf)
        for name, values in {
            "nodes_treeids": np.full(len(leaf), number),
            "nodes_nodeids": np.arange(len(leaf)),
            "nodes_modes": np.where(leaf, "LEAF", "BRANCH_LEQ"),
            "nodes_featureids": columns[np.maximum(tree.feature, 0)],
            "nodes_values": threshold,
            "nodes_truenodeids": np.maximum(tree.children_left, 0),
            "nodes_falsenodeids": np.maximum(tree.children_right, 0),
            "target_treeids": np.full(leaf.sum(), number),
            "target_nodeids": np.flatnonzero(leaf),
            "target_ids": np.zeros(leaf.sum(), int),
            "target_weights": tree.value[leaf, 0, 1] * share,
        }.items():
            table[name] += values.tolist()

    node = helper.make_node("TreeEnsembleRegressor", ["features"], ["water"], domain="ai.onnx.ml")
    attributes = {**table, "n_targets": 1}
    node.attribute.extend(helper.make_attribute(*each) for each in attributes.items())
    graph = helper.make_graph(
        [node],
        "forest",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [None, width])],
        [helper.make_tensor_value_info("water", TensorProto.FLOAT, [None, 1])],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    return Forest(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
