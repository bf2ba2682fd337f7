import csv
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from catalog.archive import Archive
from tests.app.serving import serving
from tests.catalog.analyses import store
from training.encoding import write_video

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync", "--no-first-run"]
BITS = 10
# Reads the frame's number off the picture that the browser shows.
SHOWN_FRAME = """() => {
  const canvas = new OffscreenCanvas(320, 180).getContext("2d");
  canvas.drawImage(document.querySelector("video"), 0, 0, 320, 180);
  const lit = (bit) => canvas.getImageData(bit * 32 + 16, 90, 1, 1).data[0] > 127;
  return [...Array(10).keys()].reduce((sum, bit) => sum + (lit(bit) << bit), 0);
}"""
OVERLAY_ALPHA = """(height) => {
  const canvas = document.getElementById("overlay");
  return canvas.getContext("2d").getImageData(100, canvas.height * height, 1, 1).data[3];
}"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
expect.set_options(timeout=20_000)


def numbered_frames(count):
    for number in range(count):
        stripes = np.repeat((number >> np.arange(BITS) & 1) * 255, 32).astype(np.uint8)
        yield np.broadcast_to(stripes[None, :, None], (180, 320, 3))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A 20-second flood from 2 s on, in a codec that no browser plays, and an offline one."""
    folder = tmp_path_factory.mktemp("site")
    tape = write_video(folder / "tape.mpg", numbered_frames(600), 25, "mpeg2video", sound="mp2")
    with Archive.open(folder / "archive", create=True) as archive:
        shots = [0.0], [0.9] * 5, [0.6] * 5, [0.2]
        store(archive, tape, *shots, timecode="23:59:50:00", masks=[(2, 4), (4, 6)])
        store(archive, folder / f"{'shelved' * 20}.mp4", [0.7])
    with serving(folder / "archive") as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, site):
    with browser.new_context(base_url=site) as context:
        opened, faults = context.new_page(), []
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        yield opened
        assert faults == []


def wait_until(page, script, expected):
    for _ in range(400):
        if (value := page.evaluate(script)) == expected:
            return
        page.wait_for_timeout(50)
    pytest.fail(f"{value} is not {expected}")


def open_paused(page):
    page.goto("/videos/1?start=2&end=22")
    wait_until(page, "document.querySelector('video').readyState", 4)
    if page.locator("#play").inner_text() == "Pause":
        page.click("#play")


def seek(page, seconds):
    page.locator("#position").fill(str(seconds))


def test_search_play_and_export_by_keyboard(page):
    page.goto("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("flood\n")
    expect(page).to_have_url(re.compile(r"\?q=flood$"))
    expect(page.locator(".clip").first).to_contain_text(re.compile("23:59:52:00 . 00:00:12:00"))
    expect(page.locator(".clip .tag").first).to_have_text("Flood")
    wait_until(page, "document.querySelector('.clip img').naturalWidth", 16)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").press("Enter")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [row["tier"] for row in csv.DictReader(file)] == ["flood", "flood", "possible"]

    page.locator(".clip").first.press("Enter")
    expect(page.locator("#timecode")).to_have_text(re.compile("23:59:5[3-9]"))
    page.keyboard.press("Space")
    expect(page.locator("video")).to_have_js_property("paused", True)
    page.keyboard.press("n")
    expect(page.get_by_role("status")).to_contain_text("offline")
    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("wildfire\n")
    expect(page.get_by_role("heading", level=1)).to_contain_text("No clips match")


def test_timecode_and_picture_agree_frame_by_frame_across_parts_and_midnight(page):
    open_paused(page)
    for seconds, key, frame, timecode in [
        (9.96, "ArrowRight", 250, "00:00:00:00"),
        (11.96, "ArrowRight", 300, "00:00:02:00"),
        (None, "ArrowRight", 301, "00:00:02:01"),
        (12, "ArrowLeft", 299, "00:00:01:24"),
        (None, "ArrowLeft", 298, "00:00:01:23"),
        (2, "ArrowLeft", 50, "23:59:52:00"),
    ]:
        if seconds:
            seek(page, seconds)
            wait_until(page, SHOWN_FRAME, round(seconds * 25))
        page.keyboard.press(key)
        wait_until(page, SHOWN_FRAME, frame)
        expect(page.locator("#timecode")).to_have_text(timecode)


def test_a_long_clip_plays_through_its_parts_and_stops_on_its_last_frame(page):
    open_paused(page)
    seek(page, 11.5)
    page.click("#play")
    expect(page.locator("#timecode")).to_have_text(re.compile("00:00:0[3-9]"))
    expect(page.locator("[data-score=flood] b")).to_have_text("60%")
    seek(page, 21.5)
    expect(page.locator("#play")).to_have_text("Play")
    expect(page.locator("#timecode")).to_have_text("00:00:11:24")
    wait_until(page, SHOWN_FRAME, 549)
    page.click("#play")
    expect(page.locator("#timecode")).to_have_text(re.compile("23:59:5"))


def test_the_overlay_marks_the_water_and_hides_when_stale(page):
    open_paused(page)
    seek(page, 5.96)
    overlay = page.locator("#overlay")
    expect(overlay).to_be_hidden()
    page.get_by_label("Water overlay").check()
    expect(overlay).to_be_visible()
    assert overlay.bounding_box() == page.locator("video").bounding_box()
    assert page.evaluate(OVERLAY_ALPHA, 0.25) == 0 < page.evaluate(OVERLAY_ALPHA, 0.75)
    expect(page.locator("#mask-evidence")).to_contain_text("colour and ripples")
    page.keyboard.press("ArrowRight")
    expect(overlay).to_be_hidden()


@pytest.mark.parametrize(("share", "timecode"), [(0.125, "23:59:54"), (0.775, "00:00:07")])
def test_a_click_on_the_curve_seeks(page, share, timecode):
    open_paused(page)
    box = page.locator("#curve").bounding_box()
    page.locator("#curve").click(position={"x": box["width"] * share, "y": 20})
    expect(page.locator("#timecode")).to_contain_text(timecode)


@pytest.mark.parametrize("url", ["/", "/?q=flood", "/videos", "/videos/2"])
def test_pages_fit_a_phone(page, url):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(url)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
