"""Every page and dialog passes axe, light and wide as well as dark and narrow."""

import pytest
from playwright.sync_api import expect

from catalog.accounts.passwords import hash_password
from catalog.accounts.users import add_user
from catalog.archive import Archive
from catalog.review.lists import add_item, create_list
from catalog.review.verdicts import give_verdict
from tests.app.browsing import serious_faults, visiting
from tests.app.newsroom import build_newsroom
from tests.app.serving import serving

PASSWORD = "a long enough password"
PAGES = {
    "/": [],
    "/?q=flood": ["#show-filters", "#export-open"],
    "/?q=nowhere": [],
    "/videos": [],
    "/videos/1?start=2&end=4&list=1&item=1": ["#new-right"],
    "/videos/4": ["#new-note"],
    "/lists": [],
    "/lists/1": ["[data-action=share]"],
    "/lists/2": ["[data-dialog=deleting]"],
    "/lists/3": [],
    "/account": [],
    "/users": [],
}
"""Each address, and what is then clicked."""


def check(page):
    for scheme, width in (("light", 1280), ("dark", 360)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert serious_faults(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.fixture(scope="module")
def newsroom(tmp_path_factory):
    folder = build_newsroom(tmp_path_factory.mktemp("newsroom"))
    with Archive.open(folder) as archive, archive.writing() as connection:
        add_user(connection, "chief", "admin", hash_password(PASSWORD))
        for name in ("Six o'clock " + "W" * 80, "Empty"):
            create_list(connection, name, "chief")
        for video_id in (1, 3, 4):
            add_item(connection, 1, video_id, 2, 4, "For the opener")
        give_verdict(connection, 1, 2, 4, "flood", "confirmed")
    return folder


@pytest.fixture(scope="module")
def page(browser, newsroom):
    with serving(newsroom) as url, visiting(browser, url) as opened:
        opened.goto("/login")
        check(opened)
        opened.get_by_label("Name").fill("chief")
        opened.get_by_label("Password").fill(PASSWORD)
        opened.get_by_role("button", name="Log in").click()
        expect(opened.get_by_role("searchbox")).to_be_visible()
        yield opened


@pytest.mark.parametrize("url", PAGES)
def test_a_page_has_no_serious_fault_and_fits_a_phone(page, url):
    page.goto(url)
    check(page)
    for selector in PAGES[url]:
        page.click(selector)
        check(page)
