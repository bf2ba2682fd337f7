"""Getting a model's official files from the model hub, and verifying them."""

import errno
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from detectors.model_files.errors import ModelUnavailableError

_HUB_PATIENCE_SECONDS = 15
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.ENOTDIR)


@dataclass(frozen=True)
class Release:
    noun: str
    """What messages call the model."""
    repository: str
    revision: str
    sha256: Mapping[str, str]
    """Of each file that is needed."""
    gigabytes: float

    @property
    def needed(self) -> str:
        return f"{' and '.join(self.sha256)} of {self.repository}"

    def files(self, folder: Path | None = None) -> Path:
        """The folder that holds the model's files, every byte of them verified."""
        source = folder or self._download()
        for name, expected in self.sha256.items():
            if sha256_of(source / name) != expected:
                raise self.not_official(source / name)
        return source

    def not_official(self, path: Path) -> ModelUnavailableError:
        return ModelUnavailableError(
            f"{path} is damaged or belongs to another model: "
            f"replace it with {path.name} of {self.repository}."
        )

    def _download(self) -> Path:
        import huggingface_hub as hub

        repository, revision = self.repository, self.revision

        def is_cached(name: str) -> bool:
            return isinstance(hub.try_to_load_from_cache(repository, name, revision=revision), str)

        try:
            if not all(map(is_cached, self.sha256)):
                # A download retries for minutes when the hub is out of reach, so ask once first.
                url = hub.hf_hub_url(repository, "config.json", revision=revision)
                hub.get_hf_file_metadata(url, timeout=_HUB_PATIENCE_SECONDS)
            paths = [hub.hf_hub_download(repository, n, revision=revision) for n in self.sha256]
        # The client raises the errors of its HTTP library, which differs between its releases.
        except Exception as error:
            if hub.constants.HF_HUB_OFFLINE:
                cause, remedy = "HF_HUB_OFFLINE is set", "unset it"
            elif isinstance(error, OSError) and error.errno in _DISK_ERRORS:
                cause = f"{hub.constants.HF_HUB_CACHE} cannot be written ({error.strerror})"
                remedy = f"set HF_HOME to a writable folder with {self.gigabytes} GB free"
            else:
                detail = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
                cause = f"the model hub did not deliver it ({detail})"
                remedy = "check the network and try again"
            raise ModelUnavailableError(
                f"The {self.noun} cannot be downloaded because {cause}: "
                f"{remedy}, or name a folder that holds {self.needed}."
            ) from error
        return Path(paths[0]).parent


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
