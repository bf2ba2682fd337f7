"""A real PostgreSQL server for tests and benchmarks. It listens on a private socket only."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from catalog.archive import Archive


def server_programs():
    """The folder that holds initdb and postgres. Debian keeps it off the path."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(each).resolve().parent for each in found if each), None)


class PostgresqlServer:
    """A context manager. `settings` are the server's, such as shared_buffers="1GB".

    Its data is deleted afterwards, unless it lies in a `folder` that the caller names.
    """

    def __init__(self, folder=None, **settings):
        self._kept = folder is not None
        # Not under pytest's folder, which is private to root and too long a name for a socket.
        self.folder = Path(folder or tempfile.mkdtemp(prefix="floodreel-pg-")).absolute()
        self._settings = {"fsync": "off", "listen_addresses": "", "port": 5432} | settings
        self._numbers = itertools.count()
        self._has_template = False
        # PostgreSQL refuses to run as root.
        self._user = {"cwd": self.folder}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._user |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self):
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.chown(self.folder, self._user.get("user", -1), self._user.get("group", -1))
        if not (self.folder / "data").exists():
            # A language's order of letters, as most servers have, and unlike SQLite's.
            options = "-D data -U postgres -A trust -E UTF8 --no-sync --locale=C"
            options += " --locale-provider=icu --icu-locale=en"
            initdb = [server_programs() / "initdb", *options.split()]
            subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self._user)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(crash=not self._kept)
        if not self._kept:
            shutil.rmtree(self.folder)

    def start(self):
        import psycopg

        settings = self._settings | {"unix_socket_directories": self.folder}
        command = [server_programs() / "postgres", "-D", "data"]
        command += [f"--{name}={value}" for name, value in settings.items()]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._user)
        while self.process.poll() is None:
            try:
                return self.execute("SELECT 1")
            except psycopg.OperationalError:
                time.sleep(0.05)
        raise RuntimeError((self.folder / "log").read_text())

    def stop(self, crash=False):
        """Ends every connection. After a crash, the next start replays the log."""
        self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self.process.wait()

    def restart(self, crash=False):
        self.stop(crash)
        self.start()

    def url(self, name="postgres"):
        return f"postgresql://postgres@/{name}?host={self.folder}&port={self._settings['port']}"

    def execute(self, statement, url=None):
        import psycopg

        with psycopg.connect(url or self.url(), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def database(self, tables=True):
        """The URL of a new database, which holds an empty archive or no tables at all."""
        if tables and not self._has_template:
            self.execute("DROP DATABASE IF EXISTS empty_archive")
            self.execute("CREATE DATABASE empty_archive")
            with (
                tempfile.TemporaryDirectory() as folder,
                Archive.open(Path(folder), create=True, url=self.url("empty_archive")),
            ):
                self._has_template = True
        name = f"archive_{os.getpid()}_{next(self._numbers)}"
        template = "empty_archive" if tables else "template0"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")
