"""The per-user cache of converted models. A folder in it is whole, or else is built again."""

import json
import logging
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from platformdirs import user_cache_path

from detectors.model_files.errors import ModelUnavailableError

_MANIFEST = "sizes.json"

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    named = os.environ.get("FLOODREEL_CACHE")
    return Path(named or user_cache_path("floodreel")).expanduser().absolute()


def build_missing(
    noun: str,
    gigabytes: float,
    built: Path,
    parts: Sequence[str],
    fetch: Callable[[], Path],
    build: Callable[[str, Path, Path], None],
) -> None:
    """Has `build(part, source, target)` fill each folder `built / part` that is not complete."""
    if all(_is_complete(built / part) for part in parts):
        return
    from filelock import FileLock

    try:
        built.mkdir(parents=True, exist_ok=True)
        with FileLock(built / "lock"):
            # Another process may have done the work while this one waited.
            if missing := [part for part in parts if not _is_complete(built / part)]:
                source = fetch()
                log.info("Building the %s in %s, once", noun, built)
                for part in missing:
                    _build_atomically(build, source, built / part)
    except OSError as error:
        raise ModelUnavailableError(
            f"The {noun} cannot be built in {built} ({error.strerror or error}): "
            f"set FLOODREEL_CACHE to a writable folder with {gigabytes} GB free."
        ) from error


def _is_complete(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / _MANIFEST).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


def _build_atomically(build: Callable[[str, Path, Path], None], source: Path, target: Path) -> None:
    draft = target.with_suffix(".draft")
    for leftover in (draft, target):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir()
    try:
        build(target.name, source, draft)
        for path in draft.iterdir():
            with path.open("ab") as file:
                os.fsync(file.fileno())
        sizes = {path.name: path.stat().st_size for path in draft.iterdir()}
        (draft / _MANIFEST).write_text(json.dumps(sizes))
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
