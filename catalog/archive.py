"""An archive folder, and the writing of results to it. Each video takes one transaction."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Engine, Row, select
from sqlalchemy.exc import DBAPIError

from catalog import identity, rows
from catalog.airings.storing import forget_airings, store_fingerprints
from catalog.database import ArchiveError, for_writing, open_database
from catalog.description import describe_from_file, set_captions
from catalog.fixity import Content, Stamp, content_name
from catalog.ingest import jobs
from catalog.locations import all_locations, list_unknown, location_at, row_at, sign_locations
from catalog.names import as_text
from catalog.records import Analysis, Caption, Sidecars
from catalog.revisions import update_video
from catalog.scores import Scorer, rescore_video
from catalog.search_index.outlines import update_outline
from catalog.stories.storing import forget_stories, outdate_stories
from catalog.tables import RESULTS, embedded_captions, videos
from catalog.transcripts.storing import forget_transcripts

__all__ = ["Archive", "ArchiveError", "StoredFile", "update_video"]

UNKNOWN = Content()


@dataclass(frozen=True)
class StoredFile:
    """What the archive knows of one path."""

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
        with self.reading() as connection:
            if (row := row_at(connection, path)) is None:
                return None
            _, (size, mtime_ns, _), sidecars = location_at(connection, row, path)
        results = (row.state, row.detectors, row.encoder, row.error, row.cut_off)
        return StoredFile(size, mtime_ns, *results, sidecars)

    def mark_pending(self, paths: Iterable[Path]) -> None:
        """Lists files that wait to be indexed. Those that the archive knows stay as they are."""
        with self.writing() as connection:
            list_unknown(connection, paths)

    def store(
        self,
        path: Path,
        size: int,
        mtime_ns: int,
        analysis: Analysis,
        sidecars: Sidecars | None = None,
        content: Content = UNKNOWN,
        ctime_ns: int | None = None,
    ) -> int:
        """Replaces the results of the video at this path, ends its job, and returns its id.

        The id stays, unless the earlier content lives on at another path.
        """
        stamp, sidecars = Stamp(size, mtime_ns, ctime_ns), sidecars or Sidecars()
        with self.writing() as connection:
            jobs.finish(connection, path)
            video = row_at(connection, path)
            if video and identity.holds(connection, video, path, stamp, content):
                identity.confirm(connection, video, path, stamp, content)
            elif twin := identity.twin_of(connection, content):
                identity.attach(connection, twin, path, stamp)
                return int(twin.id)
            else:
                video = _with_new_content(connection, path, stamp, content)
            _delete_results(connection, video.id)
            update_video(connection, video.id, state="indexed", **rows.video_values(analysis))
            for table, table_rows in rows.result_rows(video.id, analysis).items():
                if table_rows:
                    connection.execute(table.insert(), table_rows)
            update_outline(connection, video.id)
            store_fingerprints(connection, video.id, analysis.shots)
            first, *others = (each.path for each in all_locations(connection, video))
            describe_from_file(connection, video.id, first, analysis.source.tags, others)
            _store_sidecars(connection, video.id, sidecars, {path: sidecars.signature})
        return int(video.id)

    def store_sidecars(
        self, path: Path, sidecars: Sidecars, signatures: Mapping[Path, str | None] | None = None
    ) -> None:
        """Replaces what came from the caption files beside an indexed video, and nothing else.

        `signatures` says what was read at each path of a video that has several.
        """
        with self.writing() as connection:
            if video := row_at(connection, path):
                read = signatures or {path: sidecars.signature}
                _store_sidecars(connection, video.id, sidecars, read)
                outdate_stories(connection, video.id)

    def store_failure(
        self,
        path: Path,
        size: int,
        mtime_ns: int,
        cause: str,
        sample: str | None = None,
        costly: bool = False,
    ) -> None:
        """Records why a file could not be indexed, and when to try again.

        Earlier results go only if the file has changed, since they then describe other pictures.
        A file that has vanished keeps all it had: it is offline.
        """
        stamp, present = Stamp(size, mtime_ns), os.path.exists(path)  # noqa: PTH110 (never raises)
        with self.writing() as connection:
            video = row_at(connection, path)
            if video and video.shot_count and not present:
                return
            values: rows.Values = {"state": "failed", "error": as_text(cause)}
            if not (
                video and identity.holds(connection, video, path, stamp, Content(None, sample))
            ):
                video = _with_new_content(connection, path, stamp, UNKNOWN, analysed=False)
                _delete_results(connection, video.id)
                describe_from_file(connection, video.id, path, {})
                set_captions(connection, video.id, [])
                values |= rows.NO_ANALYSIS
            update_video(connection, video.id, **values)
            jobs.fail(connection, path, stamp, cause, costly)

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
                    update_video(connection, video_id, detectors=detectors_after)
                    count += 1
        return count


def _with_new_content(
    connection: Connection, path: Path, stamp: Stamp, content: Content, analysed: bool = True
) -> Row[Any]:
    video = identity.make_room(connection, path)
    name = content_name(video.content, path, stamp, content.sha256)
    values = {"content": name if analysed or video.content else "", **content._asdict()}
    connection.execute(videos.update().filter_by(id=video.id).values(**values, **stamp._asdict()))
    forget_transcripts(connection, video.id)
    return video


def _store_sidecars(
    connection: Connection, video_id: int, sidecars: Sidecars, read: Mapping[Path, str | None]
) -> None:
    inside = embedded_captions.c
    embedded = select(inside.start, inside.end, inside.text).where(inside.video_id == video_id)
    captions = [*map(Caption._make, connection.execute(embedded)), *sidecars.captions]
    set_captions(connection, video_id, captions)
    notes = [as_text(note) for note in sidecars.notes]
    # The revision stays, as no cache holds words.
    connection.execute(videos.update().filter_by(id=video_id).values(sidecar_notes=notes))
    sign_locations(connection, video_id, read)


def _delete_results(connection: Connection, video_id: int) -> None:
    forget_stories(connection, video_id)
    forget_airings(connection, video_id)
    for table in reversed(RESULTS):
        connection.execute(table.delete().where(table.c.video_id == video_id))
    update_outline(connection, video_id)
