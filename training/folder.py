"""A labelled folder: what it holds, found by its layout."""

from dataclasses import dataclass
from pathlib import Path

from indexer.finding import PICTURE_SUFFIXES, VIDEO_SUFFIXES


class TooLittleDataError(Exception):
    """The folder lacks what a detector is fitted on. The message names what that is."""


@dataclass(frozen=True)
class Photo:
    path: Path
    source: str
    flood: bool
    mask: Path | None


@dataclass(frozen=True)
class LabelledFolder:
    root: Path

    def photos(self) -> list[Photo]:
        """`photos/SOURCE/flood/*`, `photos/SOURCE/other/*` and `photos/SOURCE/masks/STEM.png`."""
        photos = []
        for path in self._files("photos/*/*/*", PICTURE_SUFFIXES):
            source, label = path.parent.parent, path.parent.name.lower()
            if label in ("flood", "other"):
                mask = source / "masks" / f"{path.stem}.png"
                known_mask = mask if label == "flood" and mask.exists() else None
                photos.append(Photo(path, source.name, label == "flood", known_mask))
        return photos

    def videos(self, subfolder: str) -> list[Path]:
        """The videos in `news`, `shots`, `texture/water` or `texture/other`."""
        return self._files(f"{subfolder}/*", VIDEO_SUFFIXES)

    def _files(self, pattern: str, suffixes: frozenset[str]) -> list[Path]:
        return sorted(
            path
            for path in self.root.glob(pattern)
            if path.suffix.lower() in suffixes and not path.name.startswith(".")
        )
