"""SigLIP 2 on ONNX Runtime: pictures and texts as vectors in one space."""

from detectors.encoder.cache import EncoderFiles, prepare
from detectors.encoder.matching import TextMatcher
from detectors.encoder.model import EncoderUnavailableError
from detectors.encoder.pictures import Encoded, PictureEncoder
from detectors.encoder.texts import TextEncoder

__all__ = [
    "Encoded",
    "EncoderFiles",
    "EncoderUnavailableError",
    "PictureEncoder",
    "TextEncoder",
    "TextMatcher",
    "prepare",
]
