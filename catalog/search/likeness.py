"""What "more like this" starts from, in a form that fits in an address."""

import base64
import hashlib
import re
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from catalog.search.errors import SearchError

MOMENT = re.compile(r"(\d{1,9})@(\d{1,9}(?:\.\d{1,20})?)", re.ASCII)
PICTURE = re.compile(r"([0-9a-f]{8})\.((?:[\w-]{4}){1,1000})", re.ASCII)


@dataclass(frozen=True)
class Moment:
    """A time rather than a span, so that the address outlives indexing the video again."""

    video_id: int
    seconds: float

    def __str__(self) -> str:
        return f"{self.video_id}@{self.seconds:.3f}"


@dataclass(frozen=True)
class Picture:
    """A picture's vector, at 8 bits a number. The picture itself is never kept."""

    encoder: str
    """A fingerprint of the model's identity."""
    packed: bytes

    @classmethod
    def of_vector(cls, identity: str, vector: NDArray[np.float32]) -> Self:
        levels = np.rint(vector / np.abs(vector).max() * 127).astype(np.int8)
        return cls(fingerprint(identity), levels.tobytes())

    @property
    def vector(self) -> NDArray[np.float32]:
        levels = np.frombuffer(self.packed, np.int8).astype(np.float32)
        return levels / np.float32(np.linalg.norm(levels) or 1)

    def __str__(self) -> str:
        return f"{self.encoder}.{base64.urlsafe_b64encode(self.packed).decode()}"


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def read_likeness(text: str) -> Moment | Picture:
    if moment := MOMENT.fullmatch(text):
        return Moment(int(moment[1]), float(moment[2]))
    if picture := PICTURE.fullmatch(text):
        return Picture(picture[1], base64.urlsafe_b64decode(picture[2]))
    raise SearchError("`like` must be VIDEO_ID@SECONDS, or the value that an upload gave")
