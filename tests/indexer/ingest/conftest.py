"""Index runs in this process, on small files whose bytes stand for their pictures."""

import zlib
from collections import Counter

import pytest

from catalog.archive import Archive
from catalog.videos import list_videos, video_at
from indexer import batch, settling
from indexer.captions.finding import SidecarFinder
from indexer.heartbeat import running
from indexer.planning import Known, plan_batch
from indexer.probing import UnreadableError
from indexer.recaptioning import recaption
from indexer.settings import Settings
from tests.catalog.analyses import analysis

SETTINGS = Settings()
VERSION = SETTINGS.version()


class Desk:
    def __init__(self, archive, folder):
        self.archive, self.folder = archive, folder
        self.analysed = []
        self.instead = None
        """Takes a path. What it returns, unless None, is the worker's answer."""

    def write(self, name, content):
        (path := self.folder / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def look(self, besides, retrying="due", paths=None):
        with self.archive.reading() as connection:
            known = Known.read(connection)
        paths = paths or [self.folder]
        return plan_batch(paths, self.archive.folder, known, SETTINGS, retrying, besides)

    def reports(self, run, retrying="most", paths=None, lookout=None, **means):
        self.plan = self.look((), retrying, paths)
        for job in self.plan.recaptioned:
            recaption(job.path, self.archive, SidecarFinder())
        means = batch.Means(1, **{"settle": 0, "patience": 0.2} | means)
        return batch.Batch(self.archive, run, SETTINGS, means, lookout).carry_out(self.plan)

    def index(self, *arguments, **options):
        """How many files ended in each way."""
        self.analysed.clear()
        with running(self.archive) as run:
            reports = self.reports(run, *arguments, **options)
            return Counter(type(report).__name__ for _, report in reports)

    def video(self, name):
        with self.archive.reading() as connection:
            return video_at(connection, self.folder / name)

    def listing(self):
        with self.archive.reading() as connection:
            videos = list_videos(connection)
        return {video.id: sorted(each.path.name for each in video.locations) for video in videos}

    def analyse(self, path, on_progress):
        content = path.read_bytes()
        self.analysed.append(content[:20].decode())
        if self.instead and (answer := self.instead(path)):
            return answer
        if content.startswith(b"junk"):
            raise UnreadableError(path, "not a video file")
        on_progress(1.0)
        return analysis([0.9], reel=str(zlib.crc32(content)), detectors=VERSION)


def in_this_process(paths, work):
    """Like the pool, it takes the next path before it gives the last result."""
    paths = iter(paths)
    path = next(paths, None)
    while path:
        try:
            result = work(path, lambda share: None)
        except RuntimeError as error:
            result = batch.Failure(str(error))
        done, path = path, next(paths, None)
        yield done, result
        path = path or next(filter(None, paths), None)


@pytest.fixture
def new_desk(monkeypatch):
    def make(archive, folder):
        folder.mkdir()
        desk = Desk(archive, folder)
        monkeypatch.setattr(
            batch,
            "analyse_in_workers",
            lambda paths, *_, wrap: in_this_process(paths, wrap(desk.analyse)),
        )
        return desk

    monkeypatch.setattr(batch, "in_workers", lambda paths, load, *_: in_this_process(paths, load()))
    monkeypatch.setattr(batch, "POLL_SECONDS", 0.001)
    monkeypatch.setattr(settling, "AFTER_GROWING_SECONDS", 0.01)
    return make


@pytest.fixture
def desk(new_desk, tmp_path, database_url):
    with Archive.open(tmp_path / "archive", create=True) as archive:
        yield new_desk(archive, tmp_path / "share")
