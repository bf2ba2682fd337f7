"""Which segment answers for which video."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from catalog.vector_index.key_frames import KeyFrames
from catalog.vector_index.roster import Roster
from catalog.vector_index.segment import SUFFIX, Segment

SPOT_CHECKS = 16


class Share(NamedTuple):
    segment: Segment
    videos: NDArray[np.bool_]
    """For each of the segment's videos, whether it answers for it."""

    @property
    def size(self) -> int:
        return int(self.segment.counts[self.videos].sum())


@dataclass(frozen=True)
class Coverage:
    roster: Roster
    opened: Mapping[Path, Segment | None]
    """None for a segment that is damaged, or not of this encoder and database."""
    shares: list[Share]
    loose: list[int]
    """The videos that no segment holds in their present state, in rising order."""

    @classmethod
    def of(
        cls, connection: Connection, folder: Path | None, roster: Roster, before: Self | None = None
    ) -> Self:
        """What was opened and checked `before` is taken over."""
        known = dict(before.opened) if before else {}
        checked = {share.segment: share.videos for share in before.shares} if before else {}
        opened: dict[Path, Segment | None] = {}
        # An update may replace segments while they are being opened.
        while (paths := segment_paths(folder)) != list(opened):
            opened = {p: known[p] if p in known else _opened(p, roster.encoder) for p in paths}
            known |= opened
        covered, shares = np.zeros(len(roster.ids), bool), []
        for segment in filter(None, list(opened.values())):
            videos = roster.marks_of(segment.video_ids) == segment.marks
            positions = np.searchsorted(roster.ids, segment.video_ids)
            videos[videos.copy()] = ~covered[positions[videos]]
            if not _agrees(connection, segment, videos & ~checked.get(segment, np.False_)):
                opened[segment.folder] = None
            elif videos.any():
                covered[positions[videos]] = True
                shares.append(Share(segment, videos))
        return cls(roster, opened, shares, roster.ids[~covered].tolist())


def segment_paths(folder: Path | None) -> list[Path]:
    """The newest first, as it replaces the others that hold its videos."""
    try:
        return sorted(folder.glob(f"*{SUFFIX}"), reverse=True) if folder else []
    except OSError:
        return []


def _opened(path: Path, encoder: str) -> Segment | None:
    try:
        segment = Segment(path)
    except ImportError:
        raise
    except Exception:  # NumPy, zipfile and FAISS each have their own for a damaged file.
        return None
    return segment if segment.encoder == encoder else None


def _agrees(connection: Connection, segment: Segment, videos: NDArray[np.bool_]) -> bool:
    """Whether some rows of these videos are what SQL has."""
    if not videos.any():
        return True
    rows = segment.select(videos).rows()
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), SPOT_CHECKS), dtype=int)]
    keys = segment.keys(rows)
    sample = dict(zip(keys.tolist(), rows.tolist(), strict=True))
    return all(
        segment.holds(sample[key], vector)
        for frames in KeyFrames.at(connection, segment.encoder, keys)
        for key, vector in zip(frames.keys.tolist(), frames.matrix, strict=True)
    )
