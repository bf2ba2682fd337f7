"""Getting the official files, from the model hub or from a folder that the user names."""

import errno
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

_NEEDED = f"{' and '.join(SHA256)} of {REPOSITORY}"
_HUB_PATIENCE_SECONDS = 15
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.ENOTDIR)
_WEIGHTS_SAMPLE_SHA256 = "9f310c26bb44ecc7a6919b7673aa907b801ea29530e2ba9193858391383bd167"


def official_files(folder: Path | None) -> Path:
    """The folder that holds the model's files, every byte of them verified."""
    source = folder or _download()
    for name, expected in SHA256.items():
        with (source / name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != expected:
                raise _not_official(source / name)
    return source


def check_folder(folder: Path) -> None:
    """Refuse a folder that lacks a file or holds another model, quickly enough for every start."""
    for name in SHA256:
        if not os.access(folder / name, os.R_OK) or not (folder / name).is_file():
            raise EncoderUnavailableError(
                f"The encoder folder {folder} has no readable {name}: put {_NEEDED} in it."
            )
    if _sample_digest(folder / WEIGHTS_FILE) != _WEIGHTS_SAMPLE_SHA256:
        raise _not_official(folder / WEIGHTS_FILE)


def _sample_digest(path: Path) -> str:
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for part in range(64):
            file.seek(size * part // 64)
            digest.update(file.read(4096))
    return digest.hexdigest()


def _not_official(path: Path) -> EncoderUnavailableError:
    return EncoderUnavailableError(
        f"{path} is damaged or belongs to another model: "
        f"replace it with {path.name} of {REPOSITORY}."
    )


def _download() -> Path:
    import huggingface_hub as hub

    def is_cached(name: str) -> bool:
        return isinstance(hub.try_to_load_from_cache(REPOSITORY, name, revision=REVISION), str)

    try:
        if not all(map(is_cached, SHA256)):
            # A download retries for minutes when the hub is out of reach, so ask once first.
            url = hub.hf_hub_url(REPOSITORY, "config.json", revision=REVISION)
            hub.get_hf_file_metadata(url, timeout=_HUB_PATIENCE_SECONDS)
        paths = [hub.hf_hub_download(REPOSITORY, name, revision=REVISION) for name in SHA256]
    # The client raises the errors of its HTTP library, which differs between its releases.
    except Exception as error:
        if hub.constants.HF_HUB_OFFLINE:
            cause, remedy = "HF_HUB_OFFLINE is set", "unset it"
        elif isinstance(error, OSError) and error.errno in _DISK_ERRORS:
            cause = f"{hub.constants.HF_HUB_CACHE} cannot be written ({error.strerror})"
            remedy = "set HF_HOME to a writable folder with 1.5 GB free"
        else:
            detail = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            cause = f"the model hub did not deliver it ({detail})"
            remedy = "check the network and try again"
        raise EncoderUnavailableError(
            f"The encoder cannot be downloaded because {cause}: "
            f"{remedy}, or name a folder that holds {_NEEDED}."
        ) from error
    return Path(paths[0]).parent
