"""What an analysis depends on besides the file, and the name that its results carry."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from detectors.fitted import SHIPPED, locate

# Raise it with any change of code that changes results, so that `index` redoes them.
ANALYSIS_VERSION = 1
PARAMETERS_FOLDER = "parameters"


@dataclass(frozen=True)
class Settings:
    parameters: Path | None = None
    """A folder written by `floodreel train`, whose files replace the shipped ones."""

    def version(self) -> str:
        digest = hashlib.sha256()
        for shipped in sorted([*SHIPPED.glob("*.json"), *SHIPPED.glob("*.npz")]):
            digest.update(locate(shipped.name, self.parameters).read_bytes())
        return f"{ANALYSIS_VERSION}-{digest.hexdigest()[:12]}"
