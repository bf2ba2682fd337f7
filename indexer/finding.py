"""Turns the paths that a user names into the video files to index."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

VIDEO_SUFFIXES = frozenset(
    {
        ".3g2", ".3gp", ".asf", ".avi", ".dif", ".divx", ".dv", ".f4v", ".flv", ".gxf", ".lxf",
        ".m1v", ".m2p", ".m2t", ".m2ts", ".m2v", ".m4v", ".mj2", ".mkv", ".mod", ".mov", ".mp4",
        ".mpe", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogv", ".qt", ".rm", ".rmvb", ".tod",
        ".trp", ".ts", ".vob", ".webm", ".wmv", ".wtv", ".y4m",
    }
)  # fmt: skip
PICTURE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})


def find_videos(
    paths: Iterable[Path], archive_folder: Path, on_error: Callable[[OSError], None]
) -> list[Path]:
    """Each file that is named, and each file with a video suffix below a folder, once.

    The archive's own folder is left out, because it holds previews.
    """
    found: dict[Path, None] = {}
    for path in paths:
        if path.is_dir():
            found.update(dict.fromkeys(_walk(path.resolve(), archive_folder.resolve(), on_error)))
        else:
            found[path.resolve()] = None
    return list(found)


def _walk(root: Path, left_out: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    seen = {left_out} - {root}
    for name, folders, files in os.walk(root, onerror=on_error, followlinks=True):
        folder = Path(name).resolve()
        if folder in seen:
            folders.clear()
            continue
        seen.add(folder)
        folders[:] = sorted(child for child in folders if not child.startswith("."))
        for file in sorted(files):
            if not file.startswith(".") and Path(file).suffix.lower() in VIDEO_SUFFIXES:
                yield (folder / file).resolve()
