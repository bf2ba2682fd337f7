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
SOURCE_CODE_SUFFIXES = (".ts", ".mts", ".mod")


def find_videos(
    paths: Iterable[Path], left_out: Iterable[Path], on_error: Callable[[OSError], None]
) -> dict[Path, bool]:
    """Each file with a video suffix below a folder, and each that is named (True), once.

    The folders `left_out` are searched only if they are named.
    """
    found: dict[Path, bool] = {}
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 (never raises)
            for file in _walk(real_path(path), set(map(real_path, left_out)), on_error):
                found.setdefault(file, False)
        else:
            found[real_path(path)] = True
    return found


def real_path(path: Path | str) -> Path:
    """Unlike Path.resolve, it does not raise for a link that leads to itself."""
    return Path(os.path.realpath(path))


def is_source_code(path: Path) -> bool:
    """TypeScript and Go share suffixes with broadcast streams, which are never text."""
    if path.suffix.lower() not in SOURCE_CODE_SUFFIXES:
        return False
    try:
        with path.open("rb") as file:
            head = file.read(2048)
    except OSError:
        return False
    return bool(head) and b"\0" not in head and b"\xff" not in head


def is_deleted(path: Path) -> bool:
    """Missing, and not because its share is: a folder with nothing mounted on it is empty."""
    if os.path.lexists(path):
        return False
    for folder in path.parents:
        try:
            with os.scandir(folder) as entries:
                return any(entries)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            break
    return False


def _walk(root: Path, left_out: set[Path], on_error: Callable[[OSError], None]) -> Iterator[Path]:
    seen, waiting = left_out - {root}, [root]
    while waiting:
        if (folder := waiting.pop()) in seen:
            continue
        seen.add(folder)
        try:
            with os.scandir(folder) as listing:
                entries = sorted((e for e in listing if e.name[0] != "."), key=lambda e: e.name)
        except OSError as error:
            on_error(error)
            continue
        folders = []
        for entry in entries:
            is_video = f".{entry.name.rpartition('.')[2].lower()}" in VIDEO_SUFFIXES
            # Only links are resolved, which takes a system call for each part of the path.
            if entry.is_symlink():
                if os.path.isdir(target := real_path(entry.path)):  # noqa: PTH112
                    folders.append(target)
                elif is_video and "." in entry.name:
                    yield target
            elif entry.is_dir():
                folders.append(folder / entry.name)
            elif is_video and "." in entry.name and entry.is_file():
                yield folder / entry.name
        waiting += reversed(folders)
