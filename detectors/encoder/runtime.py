"""Loading a built graph into ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np

from detectors.encoder.model import Floats

GRAPH_FILE = "graph.onnx"
CPU, GPU = "CPUExecutionProvider", "CUDAExecutionProvider"


def gpu_is_offered() -> bool:
    import onnxruntime

    return GPU in onnxruntime.get_available_providers()


def open_session(folder: Path, threads: int, repack: bool = True, gpu: bool = False) -> Any:
    """Without `repack`, weights stay mapped from disk: quicker to load, and slower to run."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads would otherwise spin, and take the cores from decoding.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.disable_prepacking", "0" if repack else "1")
    providers = [GPU, CPU] if gpu else [CPU]
    return onnxruntime.InferenceSession(folder / GRAPH_FILE, options, providers=providers)


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths
