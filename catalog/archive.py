"""An archive folder, and every write to it. Each video is written in one transaction."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, Engine, Table, func, select
from sqlalchemy.exc import DBAPIError

from catalog import rows
from catalog.airings.storing import forget_airings
from catalog.database import ArchiveError, for_writing, open_database
from catalog.description import describe_from_file, set_captions
from catalog.names import as_text
from catalog.records import Analysis, Caption, Sidecars
from catalog.scores import Scorer, rescore_video
from catalog.stories.storing import forget_stories
from catalog.tables import RESULTS, embedded_captions, videos

__all__ = ["Archive", "ArchiveError", "StoredFile"]


@dataclass(frozen=True)
class StoredFile:
    """What `index` needs to tell whether a file's results are current."""

    size: int | None
    """None while pending, as is `mtime_ns`."""
    mtime_ns: int | None
    state: str
    """pending, indexed or failed. Whether a file is offline is never stored."""
    detectors: str | None
    encoder: str | None
    error: str | None
    """Why it failed, or the damage of an indexed file."""
    cut_off: bool
    sidecars: str | None = None


class Archive:
    """Safe to share between threads. Raises ArchiveError when the database cannot be used."""

    def __init__(self, folder: Path, engine: Engine) -> None:
        self.folder = folder
        self._engine = engine

    @classmethod
    def open(cls, folder: Path, create: bool = False, url: str | None = None) -> Self:
        folder = folder.absolute()
        return cls(folder, open_database(folder, create, url))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A connection whose queries all see the same state of the archive."""
        with self._explaining("read"), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._explaining("write to"), for_writing(self._engine).begin() as connection:
            yield connection

    @contextmanager
    def _explaining(self, action: str) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise ArchiveError(
                f"cannot {action} the archive in {self.folder}: {error.orig}"
            ) from error

    def stored_file(self, path: Path) -> StoredFile | None:
        columns = (videos.c[field.name] for field in fields(StoredFile))
        with self.reading() as connection:
            row = connection.execute(
                select(*columns).where(videos.c.path == os.fsencode(path))
            ).first()
        return StoredFile(*row) if row else None

    def mark_pending(self, paths: Iterable[Path]) -> None:
        """Lists files that wait to be indexed. Those that the archive knows stay as they are."""
        names = dict.fromkeys(os.fsencode(path) for path in paths)
        with self.writing() as connection:
            known = set(connection.scalars(select(videos.c.path)))
            _insert(connection, videos, [_pending(name) for name in names if name not in known])

    def store(
        self,
        path: Path,
        size: int,
        mtime_ns: int,
        analysis: Analysis,
        sidecars: Sidecars | None = None,
    ) -> None:
        """Replaces the video's results. Its id stays."""
        with self.writing() as connection:
            video_id = _video_id(connection, path)
            _delete_results(connection, video_id)
            values = rows.video_values(analysis)
            _update(connection, video_id, state="indexed", size=size, mtime_ns=mtime_ns, **values)
            for table, table_rows in rows.result_rows(video_id, analysis).items():
                _insert(connection, table, table_rows)
            describe_from_file(connection, video_id, path, analysis.source.tags)
            _store_sidecars(connection, video_id, sidecars or Sidecars())

    def store_sidecars(self, path: Path, sidecars: Sidecars) -> None:
        """Replaces what came from the caption files beside an indexed video, and nothing else."""
        with self.writing() as connection:
            _store_sidecars(connection, _video_id(connection, path), sidecars)

    def store_failure(self, path: Path, size: int, mtime_ns: int, cause: str) -> None:
        """Records why a file could not be indexed.

        Earlier results go only if the file has changed, since they then describe other pictures.
        A file that has vanished keeps all it had: it is offline.
        """
        with self.writing() as connection:
            video_id = _video_id(connection, path)
            before = connection.execute(select(videos).where(videos.c.id == video_id)).one()
            if before.shot_count and not os.path.exists(path):  # noqa: PTH110 (never raises)
                return
            values = {"state": "failed", "error": as_text(cause)}
            if (before.size, before.mtime_ns) != (size, mtime_ns):
                _delete_results(connection, video_id)
                describe_from_file(connection, video_id, path, {})
                set_captions(connection, video_id, [])
                values |= rows.NO_ANALYSIS
            _update(connection, video_id, size=size, mtime_ns=mtime_ns, **values)

    def rescore(
        self, detectors_before: str, detectors_after: str, encoder: str, score: Scorer
    ) -> int:
        """Scores videos anew from their stored vectors and evidence. Returns how many.

        `score` gives each span's flood probability and the picture encoder's part in it.
        """
        due = select(videos.c.id).where(
            videos.c.detectors == detectors_before, videos.c.encoder == encoder
        )
        with self.reading() as connection:
            video_ids = connection.scalars(due).all()
        count = 0
        for video_id in video_ids:
            with self.writing() as connection:
                # An index run may have replaced the video in the meantime.
                if connection.scalar(due.where(videos.c.id == video_id)) is not None:
                    rescore_video(connection, video_id, score)
                    _update(connection, video_id, detectors=detectors_after)
                    count += 1
        return count


def _pending(name: bytes) -> rows.Values:
    return {"path": name, "state": "pending", "revision": 0, **rows.NO_ANALYSIS}


def _video_id(connection: Connection, path: Path) -> int:
    name = os.fsencode(path)
    video_id: int | None = connection.scalar(select(videos.c.id).where(videos.c.path == name))
    if video_id is None:
        added = videos.insert().values(_pending(name)).returning(videos.c.id)
        return int(connection.execute(added).scalar_one())
    return video_id


def _insert(connection: Connection, table: Table, table_rows: list[rows.Values]) -> None:
    if table_rows:
        connection.execute(table.insert(), table_rows)


def _update(connection: Connection, video_id: int, **values: object) -> None:
    this_video = videos.update().where(videos.c.id == video_id)
    latest = select(func.max(videos.alias().c.serial)).scalar_subquery()
    connection.execute(
        this_video.values(revision=videos.c.revision + 1, serial=latest + 1, **values)
    )


def _store_sidecars(connection: Connection, video_id: int, sidecars: Sidecars) -> None:
    inside = embedded_captions.c
    embedded = select(inside.start, inside.end, inside.text).where(inside.video_id == video_id)
    captions = [*map(Caption._make, connection.execute(embedded)), *sidecars.captions]
    set_captions(connection, video_id, captions)
    notes = [as_text(note) for note in sidecars.notes]
    # The revision stays, as no cache holds words.
    this_video = videos.update().where(videos.c.id == video_id)
    connection.execute(this_video.values(sidecars=sidecars.signature, sidecar_notes=notes))


def _delete_results(connection: Connection, video_id: int) -> None:
    forget_stories(connection, video_id)
    forget_airings(connection, video_id)
    for table in reversed(RESULTS):
        connection.execute(table.delete().where(table.c.video_id == video_id))
