"""Reads still pictures."""

from pathlib import Path

import cv2
import numpy as np

from detectors.frames import Pixels
from indexer.probing import UnreadableError


def read_picture(path: Path) -> Pixels:
    """RGB, turned as its EXIF data says. Raises UnreadableError."""
    try:
        data = np.fromfile(path, np.uint8)
        picture = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB) if data.size else None
    except OSError as error:
        raise UnreadableError(path, (error.strerror or "cannot be read").lower()) from error
    except cv2.error as error:
        raise UnreadableError(path, "the picture is too large or damaged") from error
    if picture is None:
        cause = "not a picture, or a damaged one" if data.size else "the file is empty"
        raise UnreadableError(path, cause)
    return np.asarray(picture, np.uint8)
