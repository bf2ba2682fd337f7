"""Connects to an archive's database and brings its format up to date."""

import sqlite3
import time
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError

FILE_NAME = "floodreel.db"
FORMAT = 9
"""The number of the last migration. Stated here so that opening an archive needs no Alembic."""
MIGRATIONS = Path(__file__).parent.parent / "migrations"
LOCK_WAIT_SECONDS = 60


class ArchiveError(Exception):
    """The archive cannot be used. The message says why."""


def open_database(folder: Path, create: bool, url: str | None = None) -> Engine:
    file = folder / FILE_NAME
    if create:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ArchiveError(f"cannot create the archive {folder}: {error.strerror}") from error
    elif not file.exists():
        raise ArchiveError(
            f"there is no archive in {folder}; run `floodreel index PATH...` to make one, "
            "or name another folder with --archive"
        )
    engine = _sqlite_engine(file)
    try:
        if _stored_format(engine, file) < FORMAT:
            _migrate(engine)
    except (DBAPIError, sqlite3.Error) as error:
        engine.dispose()
        raise ArchiveError(f"cannot open {file}: {getattr(error, 'orig', error)}") from error
    except BaseException:
        engine.dispose()
        raise
    return engine


def for_writing(engine: Engine) -> Engine:
    return engine.execution_options(writes=True)


def _sqlite_engine(file: Path) -> Engine:
    # The driver's own transactions leave out SELECT and DDL, so they are off and `begin` starts
    # real ones: a reader then sees one state of the archive across all its queries.
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def connect(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer that reads first would fail, not wait, if another wrote in between.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def _stored_format(engine: Engine, file: Path) -> int:
    with engine.connect() as connection:
        names = inspect(connection).get_table_names()
        if not names:
            return 0
        if "alembic_version" not in names:
            raise ArchiveError(f"{file} is not a Floodreel archive")
        version = str(connection.scalar(text("SELECT version_num FROM alembic_version")))
    if not version.isdecimal() or int(version) > FORMAT:
        raise ArchiveError(
            f"{file} was written by a newer release of Floodreel (format {version}; this release "
            f"reads up to {FORMAT:04}). It was left untouched: upgrade Floodreel to open it"
        )
    return int(version)


def _migrate(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config

    _use_write_ahead_log(engine)
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with for_writing(engine).begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def _use_write_ahead_log(engine: Engine) -> None:
    """Lets readers work during a write. The file remembers the setting."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    connection = engine.raw_connection()
    try:
        while True:
            try:
                connection.cursor().execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                # SQLite does not wait for this lock when two programs create an archive at once.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
    finally:
        connection.close()
