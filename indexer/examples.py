"""A picture that someone gives as an example of what to find."""

from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from detectors.encoder import PictureEncoder, prepare
from detectors.encoder.model import Floats
from detectors.frames import Pixels
from indexer.probing import UnreadableError

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")
MOST_PIXELS = 64_000_000
KEPT_SIDE = 1024


class ExampleEmbedder:
    def __init__(self, encoder_folder: Path | None) -> None:
        self._encoder = PictureEncoder(prepare(encoder_folder))
        self.identity = self._encoder.identity

    def embed(self, picture: Pixels) -> Floats:
        vector: Floats = self._encoder.encode([picture]).vectors[0]
        return vector


def read_example(file: IO[bytes], name: Path) -> Pixels:
    """Upright RGB. Unlike OpenCV, Pillow tells a picture's size before it decodes any of it."""
    too_large = UnreadableError(name, f"the picture has over {MOST_PIXELS // 10**6} megapixels")
    try:
        with Image.open(file, formats=FORMATS) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise too_large
            picture.draft("RGB", (KEPT_SIDE, KEPT_SIDE))
            upright = ImageOps.exif_transpose(picture).convert("RGB")
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, ValueError, SyntaxError) as error:
        cause = f"not a picture ({', '.join(FORMATS)}), or a damaged one"
        raise UnreadableError(name, cause) from error
    upright.thumbnail((KEPT_SIDE, KEPT_SIDE))
    return np.asarray(upright)
