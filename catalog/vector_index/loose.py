"""The vectors of the videos that no segment holds. In a small archive, those are all."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from sqlalchemy import Connection

from catalog.vector_index.asking import Scope
from catalog.vector_index.coverage import Coverage
from catalog.vector_index.key_frames import VIDEOS_AT_ONCE, KeyFrames

MOST_HELD = 30_000
"""Vectors in memory, at 3 KB each. Any more are read from SQL by each search."""


@dataclass(frozen=True)
class LooseVectors:
    marks: dict[int, int] = field(default_factory=dict)
    """Of the videos that are held."""
    held: KeyFrames | None = None
    rest: list[int] = field(default_factory=list)

    def caught_up(self, connection: Connection, coverage: Coverage) -> Self:
        """Reads only the videos that are new or have changed."""
        now = coverage.roster.marks_of(np.array(coverage.loose, np.int64)).tolist()
        wanted = dict(zip(coverage.loose, now, strict=True))
        marks = {video: mark for video, mark in self.marks.items() if wanted.get(video) == mark}
        parts = []
        if self.held and marks:
            parts.append(self.held.only(np.isin(self.held.runs["video_id"], list(marks))))
        rest = [video for video in coverage.loose if video not in marks]
        size = sum(len(part.runs) for part in parts)
        while rest and size < MOST_HELD:
            some, rest = rest[:VIDEOS_AT_ONCE], rest[VIDEOS_AT_ONCE:]
            marks |= {video: wanted[video] for video in some}
            for part in KeyFrames.of_videos(connection, some):
                parts.append(part)
                size += len(part.runs)
        return type(self)(marks, KeyFrames.joined(parts) if size else None, rest)

    def within(self, connection: Connection, encoder: str, scope: Scope) -> Iterator[KeyFrames]:
        """At least those of the scope."""
        if self.held:
            chosen = scope.has(self.held.keys)
            # Copying a vector costs more than scoring it.
            if chosen.any():
                yield self.held.only(chosen) if chosen.mean() < 1 / 4 else self.held
        rest = self.rest
        if rest and scope.videos is not None:
            yield from KeyFrames.at(
                connection, encoder, scope.spans[np.isin(scope.spans >> 32, rest)]
            )
            rest = np.intersect1d(rest, np.asarray(scope.videos, np.int64)).tolist()
        yield from KeyFrames.of_videos(connection, rest)
