"""Finds and reads lines of text with PP-OCR, from the models in RapidOCR's own package."""

from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from detectors.frames import Pixels, Scores
from detectors.model_files.hub import sha256_of

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
LINE_HEIGHT = 48
LEAST_SCORE = 0.8
LEAST_SPACE = 0.12


class Box(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int

    @property
    def area(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)


def identity() -> str:
    return f"PP-OCRv6-small@{sha256_of(_path(RECOGNISER))[:12]}"


def _path(name: str) -> Path:
    return Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}")))


class Reader:
    def __init__(self) -> None:
        import onnxruntime
        from rapidocr import RapidOCR

        self._detector = RapidOCR(
            params={
                # Given a path, RapidOCR downloads nothing.
                "Det.model_path": str(_path(DETECTOR)),
                "Global.use_rec": False,
                "Global.use_cls": False,
                "Global.use_vertical_padding": False,
                "Global.log_level": "critical",
                # It would otherwise enlarge a strip of the picture to 736 lines.
                "Det.limit_type": "max",
                "Det.limit_side_len": 2000,
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            }
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._recogniser = onnxruntime.InferenceSession(
            _path(RECOGNISER), options, providers=["CPUExecutionProvider"]
        )
        about = self._recogniser.get_modelmeta().custom_metadata_map
        self._alphabet = about["character"].splitlines()

    def boxes(self, picture: Pixels) -> list[Box]:
        found = getattr(self._detector(_bgr(picture)), "boxes", None)
        corners = np.zeros((0, 4, 2)) if found is None else np.asarray(found).clip(0)
        return [
            Box(round(ys.min()), round(ys.max()), round(xs.min()), round(xs.max()))
            for xs, ys in corners.transpose(0, 2, 1)
        ]

    def text(self, line: Pixels) -> str:
        """Empty unless it is read with confidence."""
        width = max(LINE_HEIGHT, round(line.shape[1] * LINE_HEIGHT / line.shape[0]))
        planes = cv2.resize(_bgr(line), (width, LINE_HEIGHT)).transpose(2, 0, 1)[None]
        inputs = {self._recogniser.get_inputs()[0].name: planes.astype(np.float32) / 127.5 - 1}
        return spelt(self._recogniser.run(None, inputs)[0][0], self._alphabet)


def spelt(steps: Scores, alphabet: list[str]) -> str:
    """Decodes the probabilities of a blank, of each letter and of a space, along a line.

    RapidOCR's own decoding needs a space to beat the blank, and so runs capitals together.
    """
    best = steps.argmax(axis=1)
    is_letter = (best > 0) & (best <= len(alphabet))
    places = np.flatnonzero(is_letter & (np.diff(best, prepend=0) != 0))
    if not len(places) or steps[places, best[places]].mean() < LEAST_SCORE:
        return ""
    spaces = [False, *(steps[a:b, -1].max() > LEAST_SPACE for a, b in pairwise(places))]
    letters = (alphabet[best[place] - 1] for place in places)
    return "".join(" " * int(space) + letter for space, letter in zip(spaces, letters, strict=True))


def _bgr(picture: Pixels) -> Pixels:
    return np.ascontiguousarray(picture[..., ::-1])
