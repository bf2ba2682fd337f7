"""Getting the official files, from the model hub or from a folder that the user names."""

import hashlib
import os
from pathlib import Path

from detectors.encoder.model import (
    REPOSITORY,
    REVISION,
    SHA256,
    WEIGHTS_FILE,
    EncoderUnavailableError,
)
from detectors.model_files.hub import Release

_WEIGHTS_SAMPLE_SHA256 = "9f310c26bb44ecc7a6919b7673aa907b801ea29530e2ba9193858391383bd167"


def official_files(folder: Path | None) -> Path:
    """The folder that holds the model's files, every byte of them verified."""
    return _release().files(folder)


def check_folder(folder: Path) -> None:
    """Refuse a folder that lacks a file or holds another model, quickly enough for every start."""
    for name in SHA256:
        if not os.access(folder / name, os.R_OK) or not (folder / name).is_file():
            raise EncoderUnavailableError(
                f"The encoder folder {folder} has no readable {name}: "
                f"put {_release().needed} in it."
            )
    if _sample_digest(folder / WEIGHTS_FILE) != _WEIGHTS_SAMPLE_SHA256:
        raise _release().not_official(folder / WEIGHTS_FILE)


def _sample_digest(path: Path) -> str:
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for part in range(64):
            file.seek(size * part // 64)
            digest.update(file.read(4096))
    return digest.hexdigest()


def _release() -> Release:
    return Release("encoder", REPOSITORY, REVISION, SHA256, gigabytes=1.5)
