"""Which model the encoder is, and its dimensions."""

import numpy as np
from numpy.typing import NDArray

from detectors.model_files.errors import ModelUnavailableError

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"

WEIGHTS_FILE = "model.safetensors"
VOCABULARY_FILE = "tokenizer.model"
SHA256 = {
    VOCABULARY_FILE: "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
    WEIGHTS_FILE: "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
}
IDENTITY = f"{REPOSITORY}@{SHA256[WEIGHTS_FILE][:12]}"

SIDE = 224
PATCH = 16
GRID = SIDE // PATCH
TEXT_LENGTH = 64
DIMENSIONS = 768
HEADS = 12
LAYERS = 12
NORM_EPSILON = 1e-6

Floats = NDArray[np.float32]
EncoderUnavailableError = ModelUnavailableError
