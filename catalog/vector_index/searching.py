"""Answers from the segments and SQL together."""

import threading
from collections import deque
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from catalog.vector_index.asking import Measure, Scope
from catalog.vector_index.candidates import candidates
from catalog.vector_index.coverage import Coverage, segment_paths
from catalog.vector_index.hits import Found
from catalog.vector_index.key_frames import KeyFrames
from catalog.vector_index.loose import LooseVectors
from catalog.vector_index.roster import Roster
from catalog.vector_index.segment import FOLDER_NAME

ROSTERS_KEPT = 8
"""During an ingest, one thread may see an older state of the archive than another has."""


class VectorIndex:
    """Safe to share between threads. It never writes. Without a folder, it reads only SQL."""

    def __init__(self, archive_folder: Path | None) -> None:
        self._folder = archive_folder / FOLDER_NAME if archive_folder else None
        self._rosters: deque[Roster] = deque(maxlen=ROSTERS_KEPT)
        self._coverage: Coverage | None = None
        self._loose = LooseVectors()
        self._lock = threading.Lock()

    def best(
        self,
        connection: Connection,
        encoder: str,
        measure: Measure,
        scope: Scope,
        beside: Measure | None = None,
    ) -> Found:
        if scope.videos is not None:
            scope = replace(scope, videos=np.fromiter(scope.videos, np.int64))
        # One more than is wanted tells whether there are more.
        asked = scope if scope.wanted is None else replace(scope, wanted=scope.wanted + 1)
        coverage, loose = self._current(connection, encoder)
        likely = candidates(coverage.shares, measure, asked, beside)
        read = KeyFrames.at(connection, encoder, likely.to_read)
        sources = chain(read, loose.within(connection, encoder, scope))
        hits = np.hstack(
            [likely.estimated, *(each.hits(measure, scope, beside) for each in sources)]
        )
        wanted = scope.wanted if coverage.shares else None
        return Found.best_of(hits, wanted, scope.floods_only, likely.whole)

    def _current(self, connection: Connection, encoder: str) -> tuple[Coverage, LooseVectors]:
        with self._lock:
            earlier = (each for each in reversed(self._rosters) if each.encoder == encoder)
            roster = next(filter(None, (each.caught_up(connection) for each in earlier)), None)
            known = self._coverage
            if roster is None:
                # It may be another database by now, so the segments are checked again.
                roster, known = Roster.read(connection, encoder), None
            if roster not in self._rosters:
                self._rosters.append(roster)
            paths = segment_paths(self._folder)
            if known is None or known.roster is not roster or list(known.opened) != paths:
                before = known if known and known.roster.encoder == encoder else None
                known = Coverage.of(connection, self._folder, roster, before)
                self._loose = self._loose.caught_up(connection, known)
                self._coverage = known
            return known, self._loose
