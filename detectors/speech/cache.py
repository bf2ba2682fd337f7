"""Finds the Whisper model that a user names, and keeps its converted copy."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from detectors.model_files.cache import build_missing, cache_folder
from detectors.model_files.errors import ModelUnavailableError
from detectors.model_files.hub import sha256_of
from detectors.speech.releases import DECODING, DEFAULT, FILES, RELEASES, SHAPE, WEIGHTS

RECIPE = 1
"""Raise this whenever `converting` would write something else, so that caches are rebuilt."""


@dataclass(frozen=True)
class SpeechModel:
    digest: str
    """Of the weights."""
    folder: Path | None
    """The one that the user named, or None for the hub."""

    @property
    def _name(self) -> str | None:
        named = (name for name, each in RELEASES.items() if each.sha256[WEIGHTS] == self.digest)
        return next(named, None)

    @property
    def identity(self) -> str:
        """The same for the same weights, wherever they came from."""
        return f"{RELEASES[self._name].repository if self._name else 'whisper'}@{self.digest[:12]}"

    def source(self) -> Path:
        if self._name:
            return RELEASES[self._name].files(self.folder)
        assert self.folder
        return self.folder

    def converted(self) -> Path:
        """The folder for CTranslate2, which is built first if it is missing or incomplete."""
        built = cache_folder() / f"speech-{self.digest[:12]}-recipe-{RECIPE}"
        build_missing("speech model", 1.6, built, ["int8"], self.source, _convert)
        return built / "int8"

    def languages(self) -> list[str]:
        tokens = json.loads((self.converted() / DECODING).read_bytes())["lang_to_id"]
        return sorted(token.strip("<|>") for token in tokens)


def speech_model(name: str | None) -> SpeechModel:
    """From an official model's name or a folder. Nothing is downloaded yet."""
    name = name or DEFAULT
    if release := RELEASES.get(name.removeprefix("openai/whisper-")):
        return SpeechModel(release.sha256[WEIGHTS], None)
    folder = Path(name).expanduser().absolute()
    if not folder.is_dir():
        raise ModelUnavailableError(
            f"The speech model {name} is neither a folder nor one of {', '.join(RELEASES)}."
        )
    for file in FILES:
        if not os.access(folder / file, os.R_OK) or not (folder / file).is_file():
            raise ModelUnavailableError(
                f"The speech model folder {folder} has no readable {file}: "
                f"put a Whisper model's {', '.join(FILES)} in it."
            )
    return SpeechModel(sha256_of(folder / WEIGHTS), folder)


def _convert(_part: str, source: Path, target: Path) -> None:
    from safetensors import SafetensorError

    from detectors.speech.converting import convert

    try:
        convert(source, target)
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise ModelUnavailableError(
            f"{source} does not hold a multilingual Whisper model whose {WEIGHTS} fits its "
            f"{SHAPE} ({type(error).__name__}: {error})."
        ) from error
