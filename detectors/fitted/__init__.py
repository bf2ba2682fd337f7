"""Fitted parameters: the files that `floodreel train` writes, and the set that ships."""

from pathlib import Path

SHIPPED = Path(__file__).parent


def locate(name: str, folder: Path | None = None) -> Path:
    """The parameter file from `folder` if it has one by that name, or else the shipped one."""
    if folder is not None and (folder / name).exists():
        return folder / name
    return SHIPPED / name
