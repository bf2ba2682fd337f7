"""Brings stories up to date from what the archive holds, without decoding."""

from pathlib import Path

from catalog.archive import Archive


def update_stories(archive: Archive, path: Path | None = None) -> int:
    """For every video that is due, or only the one at `path`. Returns how many were redone."""
    return 0
