"""Reads and writes still pictures."""

from pathlib import Path

import cv2
import numpy as np

from detectors.frames import Mask, Pixels, shrunk
from indexer.probing import UnreadableError

THUMBNAIL_SIDE = 320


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


def thumbnail_jpeg(picture: Pixels) -> bytes:
    bgr = cv2.cvtColor(shrunk(picture, THUMBNAIL_SIDE), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()


def mask_png(mask: Mask) -> bytes:
    white = mask.astype(np.uint8) * np.uint8(255)
    options = [cv2.IMWRITE_PNG_BILEVEL, 1, cv2.IMWRITE_PNG_COMPRESSION, 6]
    return cv2.imencode(".png", white, options)[1].tobytes()
