"""The call at 16:00: "the 2002 Dresden flood, aerials, cleared for reuse, for the six o'clock"."""

import re
import shutil

import opentimelineio as otio
import pytest
from playwright.sync_api import expect

from tests.app.browsing import shown_frame, visiting
from tests.app.newsroom import build_newsroom
from tests.app.serving import serving

CALL = "flood Dresden 2002 aerial"


@pytest.fixture(scope="module")
def newsroom(tmp_path_factory):
    return build_newsroom(tmp_path_factory.mktemp("newsroom"))


@pytest.fixture
def page(browser, newsroom, tmp_path):
    folder = shutil.copytree(newsroom, tmp_path / "archive")
    with serving(folder) as url, visiting(browser, url) as opened:
        opened.goto("/")
        yield opened


def titles(page):
    return page.locator(".clips li:visible strong")


def check_the_edit(download):
    """One event: the flood, trimmed outwards by two frames, with what the editor must know."""
    text = download.path().read_text()
    (clip,) = otio.adapters.read_from_string(text, "fcp_xml").video_tracks()[0]
    source = clip.source_range
    assert source.start_time.to_timecode() == "10:00:01:23"
    assert source.end_time_exclusive().to_timecode() == "10:00:04:00"
    assert clip.media_reference.target_url.endswith("/wanted.mp4")
    assert all(words in text for words in ("cleared", "MDR", "police helicopter", "Open on this"))


def test_the_call_by_mouse(page):
    page.get_by_role("searchbox").fill(CALL)
    page.get_by_role("button", name="Search", exact=True).click()
    expect(titles(page)).to_have_count(4)
    page.get_by_role("link", name="Cleared only").click()
    expect(titles(page)).to_have_text([re.compile("regatta"), re.compile("Elbe")])
    page.get_by_role("button", name="Reject").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("1 flood clip")

    titles(page).click()
    page.click("#in")
    page.get_by_role("button", name="One frame back").dblclick()
    assert shown_frame(page) == 48
    page.get_by_role("button", name="Mark in").click()
    page.get_by_role("button", name="Add to list").click()
    page.get_by_role("link", name="Open list").click()

    page.get_by_label("Note on clip 1").fill("Open on this")
    page.get_by_role("button", name="Export…").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    check_the_edit(download.value)


def test_the_call_by_keyboard_alone(page):
    def leave_by(*keys):
        with page.expect_event("load"):
            for key in keys:
                page.keyboard.press(key)

    page.keyboard.type(CALL)
    leave_by("Enter")
    leave_by("r")
    expect(titles(page)).to_have_text([re.compile("regatta"), re.compile("Elbe")])
    page.keyboard.type("x")
    expect(page.get_by_role("heading", level=1)).to_have_text("1 flood clip")
    leave_by("Enter")
    leave_by("Shift+I", "ArrowLeft", "ArrowLeft", "i", "a", "g")

    page.keyboard.press("ArrowDown")
    page.keyboard.type("tOpen on this\ne")
    expect(page.locator("#export-check")).to_contain_text("1 cleared")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    check_the_edit(download.value)
