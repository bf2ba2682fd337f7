"""The per-user cache of built graphs."""

import json
import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from detectors.encoder.model import IDENTITY, SHA256, WEIGHTS_FILE, EncoderUnavailableError
from detectors.encoder.sources import check_folder, official_files

RECIPE = 1
"""Raise this whenever `building` would write something else, so that caches are rebuilt."""

Part = Literal["pictures", "precise-pictures", "texts"]

_MANIFEST = "sizes.json"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EncoderFiles:
    identity: str
    """Names the weights. Vectors are comparable only when their identities are equal."""
    built: Path
    source: Path | None
    """The folder that the user named, or None for the hub."""

    def part(self, part: Part) -> Path:
        """The folder of one graph, which is built first if it is missing or incomplete."""
        if not _is_complete(self.built / part):
            self._build([part])
        return self.built / part

    def _build(self, parts: list[Part]) -> None:
        from filelock import FileLock

        try:
            self.built.mkdir(parents=True, exist_ok=True)
            with FileLock(self.built / "lock"):
                # Another process may have done the work while this one waited.
                if missing := [part for part in parts if not _is_complete(self.built / part)]:
                    source = official_files(self.source)
                    log.info("Building the encoder in %s, once", self.built)
                    for part in missing:
                        _build_atomically(part, source, self.built / part)
        except OSError as error:
            raise EncoderUnavailableError(
                f"The encoder cannot be built in {self.built} ({error.strerror or error}): "
                "set FLOODREEL_CACHE to a writable folder with 1.3 GB free."
            ) from error


def prepare(folder: Path | None = None) -> EncoderFiles:
    """Make the encoder ready to load, from `folder` or else from the model hub."""
    if folder is not None:
        folder = folder.absolute()
        check_folder(folder)
    cache = Path(os.environ.get("FLOODREEL_CACHE") or user_cache_path("floodreel")).expanduser()
    built = cache.absolute() / f"encoder-{SHA256[WEIGHTS_FILE][:12]}-recipe-{RECIPE}"
    files = EncoderFiles(IDENTITY, built, folder)
    parts: list[Part] = ["pictures", "texts"]
    if not all(_is_complete(built / part) for part in parts):
        files._build(parts)
    return files


def _is_complete(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / _MANIFEST).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


def _build_atomically(part: Part, source: Path, target: Path) -> None:
    from detectors.encoder.building import BUILDERS

    draft = target.with_suffix(".draft")
    for leftover in (draft, target):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir()
    try:
        BUILDERS[part](source, draft)
        for path in draft.iterdir():
            with path.open("ab") as file:
                os.fsync(file.fileno())
        sizes = {path.name: path.stat().st_size for path in draft.iterdir()}
        (draft / _MANIFEST).write_text(json.dumps(sizes))
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
