"""A real Dask scheduler and workers for tests and benchmarks, on the loopback interface only."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Even without a dashboard, each process has an HTTP port, which defaults to every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class DaskCluster:
    """A context manager. Each worker has one thread. Its process group stands for a machine."""

    def __init__(self, workers=2, protocol="tcp", nanny=False):
        self._count, self._nanny = workers, nanny
        self._options = [*LOOPBACK, "--protocol", protocol]
        self.workers = []

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="floodreel-dask-")
        self.folder = Path(self._folder.name)
        note = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", note)
        try:
            self._wait(self.scheduler, lambda: note.exists() and note.read_text().endswith("}"))
            self.address = json.loads(note.read_text())["address"]
            for _ in range(self._count):
                self.add_worker()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in (*self.workers, self.scheduler):
            _signal_group(process, signal.SIGKILL)
        self._folder.cleanup()

    def add_worker(self, **variables):
        """Returns once it has joined. `variables` are added to its environment."""
        options = ["--nthreads", "1", "--nanny" if self._nanny else "--no-nanny"]
        options += ["--local-directory", self.folder]
        worker = self._start("worker", self.address, *options, **variables)
        self.workers.append(worker)
        self._wait(worker, lambda: "Registered to" in worker.log.read_text())
        return worker

    def kill_worker(self, number, blow=signal.SIGKILL):
        _signal_group(self.workers[number], blow)

    def _start(self, program, *arguments, **variables):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments]
        log = self.folder / f"{program}-{len(self.workers)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                [*command, *self._options],
                cwd=self.folder,
                env=os.environ | {"PYTHONPATH": str(ROOT)} | variables,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        process.log = log
        return process

    def _wait(self, process, is_ready):
        deadline = time.monotonic() + 120
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(process.log.read_text())
            time.sleep(0.05)


def _signal_group(process, blow):
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, blow)
        process.wait()
