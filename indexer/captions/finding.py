"""Finds the caption files that lie beside a video."""

import hashlib
import json
import os
import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from indexer.finding import VIDEO_SUFFIXES

SUFFIXES = (".srt", ".vtt", ".scc", ".stl")
TAG = re.compile(r"\.(?:[a-z]{2,3}(?:[-_][a-z0-9]{2,4}){0,2}|cc\d|forced|default)")
"""A language, as in .de, .ger and .pt-BR, or a kind, as in .sdh."""


class Sidecar(NamedTuple):
    name: str
    size: int
    mtime_ns: int


class SidecarFinder:
    """Lists each folder once, however many videos it holds."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[str]]] = {}

    def beside(self, video: Path) -> list[Sidecar]:
        if video.parent not in self._folders:
            self._folders[video.parent] = {}
            # A video may be readable in a folder that may not be listed.
            with suppress(OSError):
                names = [entry.name for entry in video.parent.iterdir()]
                self._folders[video.parent] = _by_video_name(names)
        claimed = self._folders[video.parent]
        found = []
        for name in {n for key in (video.name, video.stem) for n in claimed.get(_key(key), [])}:
            with suppress(OSError):
                status = (video.parent / name).stat()
                found.append(Sidecar(name, status.st_size, status.st_mtime_ns))
        return sorted(found)


def signature(sidecars: list[Sidecar]) -> str | None:
    return hashlib.sha256(json.dumps(sidecars).encode()).hexdigest()[:16] if sidecars else None


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _by_video_name(names: list[str]) -> dict[str, list[str]]:
    """Each caption file, under every name and stem of a video that it could belong to."""
    parts = {name: os.path.splitext(_key(name)) for name in names}  # noqa: PTH122
    stems = {stem for stem, suffix in parts.values() if suffix in VIDEO_SUFFIXES}
    claimed = defaultdict(list)
    for name, (stem, suffix) in parts.items():
        if suffix not in SUFFIXES:
            continue
        claimed[stem].append(name)
        # Beside news.de.mp4, news.de.srt is that video's and not also news.mp4's.
        while stem not in stems:
            stem, tag = os.path.splitext(stem)  # noqa: PTH122
            if tag in VIDEO_SUFFIXES or not TAG.fullmatch(tag):
                break
            claimed[stem].append(name)
    return claimed
