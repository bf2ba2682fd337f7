"""What an analysis depends on besides the file, and the name that its results carry."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from detectors.fitted import SHIPPED, locate

if TYPE_CHECKING:
    from detectors.encoder import EncoderFiles

# Raise it with any change of code that changes results, so that `index` redoes them.
ANALYSIS_VERSION = 2
PARAMETERS_FOLDER = "parameters"
FUSION_FILE = "flood.npz"


@dataclass(frozen=True)
class Settings:
    parameters: Path | None = None
    """A folder written by `floodreel train`, whose files replace the shipped ones."""
    encoder: "EncoderFiles | None" = None
    """None for a classic analysis."""

    def version(self) -> str:
        """PIXELS for a classic analysis, or else PIXELS+FUSION.

        A new PIXELS part means decoding again. A new FUSION part means only scoring again.
        """
        shipped = sorted([*SHIPPED.glob("*.json"), *SHIPPED.glob("*.npz")])
        names = (path.name for path in shipped if path.name != FUSION_FILE)
        pixels = f"{ANALYSIS_VERSION}-{self._digest(names)}"
        return f"{pixels}+{self._digest([FUSION_FILE])}" if self.encoder else pixels

    def _digest(self, names: Iterable[str]) -> str:
        contents = b"".join(locate(name, self.parameters).read_bytes() for name in names)
        return hashlib.sha256(contents).hexdigest()[:12]


def pixels_part(version: str) -> str:
    return version.partition("+")[0]
