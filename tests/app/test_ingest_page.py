from pathlib import Path

import pytest
from playwright.sync_api import expect

from catalog.fixity import Stamp
from catalog.ingest import jobs, tables
from indexer.heartbeat import running
from tests.app.browsing import visiting
from tests.app.serving import serving
from tests.app.test_accessibility import check
from tests.catalog.analyses import store

GB = 10**9
ODD = Path("/share/caf\udce9 <b>.mxf")


@pytest.fixture
def queued(archive):
    """A run has done 1 GB in 100 s, and is half-way through the first of two files of 2 GB."""
    store(archive, Path("/share/2002/done.mxf"), [0.9], seconds=1500.0, damage="damaged at 3.0 s")
    archive.store_failure(ODD, 1, 1, "not a video file")
    for _ in range(2):
        archive.store_failure(Path("/share/hangs.ts"), 1, 1, "the worker crashed", costly=True)
    paths = [Path(f"/share/2002/evening news {day}.mxf") for day in (13, 14)]
    with running(archive) as run:
        run.count(1, GB, 1500)
        run.shares[paths[0]] = 0.5, 2 * GB
        with archive.writing() as connection:
            jobs.enqueue(connection, dict.fromkeys(paths, Stamp(2 * GB, 1)))
            jobs.claim(connection, jobs.find_job(connection, paths[0]), None, run.id)
        run.busy_seconds = 100
        run.note("running")
        yield run


def test_the_api_gives_progress_throughput_and_time_left(client, queued):
    now = client.get("/api/ingest").json
    figures = ("files_done", "files_left", "failed", "progress", "bytes_per_second", "seconds_left")
    assert [now[name] for name in figures] == [1, 2, 2, 0.4, 2e7, 150]
    assert (now["times_real_time"], now["working"][0]["progress"]) == (15, 0.5)


def test_a_killed_run_is_shown_as_interrupted_at_once(client, queued, archive):
    with archive.writing() as connection:
        connection.execute(tables.runs.update().values(lock=bytes(archive.folder / "unlocked")))
    (archive.folder / "unlocked").touch()
    now = client.get("/api/ingest").json
    assert (now["runs"][0]["state"], now["working"], now["seconds_left"]) == (
        "interrupted",
        [],
        None,
    )
    assert "2 files are waiting" in client.get("/ingest").text


def test_failures_are_retried_one_by_one_or_all(client, queued):
    odd, resting = client.get("/api/ingest/failures").json["items"]
    assert (odd["path"], odd["resting_until"], resting["attempts"]) == (str(ODD), None, 2)
    assert resting["resting_until"]
    assert client.post("/api/ingest/retry", json={"key": "zz"}).status_code == 400
    for body in ({"key": odd["key"]}, {}):
        assert client.post("/api/ingest/retry", json=body).json == {"queued": 1}
    assert client.get("/api/ingest").json["files_left"] == 4


def test_the_page_is_accessible_retries_and_keeps_up(browser, archive, queued):
    with serving(archive.folder) as url, visiting(browser, url) as page:
        page.goto("/")
        page.get_by_role("link", name="Ingest").click()
        expect(page.locator(".figures")).to_contain_text("20.0 MB/s")
        check(page)
        page.get_by_label(r"Retry caf\xe9 <b>.mxf").click()
        expect(page.locator("[data-live=failures] tbody tr")).to_have_count(1)
        queued.count(files=6)
        queued.note("running")
        expect(page.locator(".figures")).to_contain_text("7 files", timeout=30_000)
