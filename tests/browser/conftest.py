import os

import pytest

from tests.browser import driving


@pytest.fixture(scope="session")
def browser():
    with driving.chromium() as browser:
        if not browser:
            reason = "no Chromium: install it, or run `playwright install chromium`"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
        yield browser


@pytest.fixture(scope="session")
def url(browser):
    with driving.server() as url:
        yield url


@pytest.fixture
def open_tab(browser):
    """Opens tabs in one window, and fails the test if any of them met a fault."""
    tabs = []
    with browser.new_context(viewport={"width": 1440, "height": 900}) as window:
        yield lambda url: tabs.append(driving.Tab(window, url)) or tabs[-1]
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def tab(open_tab, url):
    return open_tab(url)
