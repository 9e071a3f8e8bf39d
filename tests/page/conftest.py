"""One browser and one service for each file: Playwright's event loop must not outlive it."""

import re

import pytest

from fast_model import commands_use_fast, drafter
from page.browser import launched
from page.desk import READERS, Hospital, steered
from serving import serving

# The hash of "body {}", which Playwright adds to a page in Firefox to take a screenshot.
SCREENSHOT_STYLE = "YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA="
SETTINGS = {"api_keys": "api-key", "reader_keys": READERS, "settle_seconds": 0}


@pytest.fixture(scope="module")
def hospital(drafter):
    seen = {}
    with serving(steered(drafter, seen), **SETTINGS) as service:
        yield Hospital(service, seen)


@pytest.fixture(scope="module")
def context():
    with launched() as browser:
        yield browser.new_context(viewport={"width": 1400, "height": 860})


@pytest.fixture
def tab(context):
    """Opens tabs. A script error, a 500, a policy violation or another host fails the test."""
    faults = []

    def open_tab(key="ada-key"):
        page = context.new_page()
        page.set_default_timeout(30_000)
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda m: re.search("Security.Policy|Trusted", m.text) and faults.append(m)
        )
        page.on("response", lambda r: r.status == 500 and faults.append(r))
        page.on(
            "request",
            lambda r: re.search("://(127.0.0.1|localhost):|^data:", r.url) or faults.append(r),
        )
        page.add_init_script(
            f"""if (location.protocol === "http:" && !sessionStorage.begun) {{
                localStorage.clear();
                sessionStorage.begun = 1;
                if ("{key}") sessionStorage["cxrdraft.key"] = "{key}";
            }}"""
        )
        return page

    yield open_tab
    for page in context.pages:
        page.close()
    assert not [fault for fault in faults if SCREENSHOT_STYLE not in str(fault)]


@pytest.fixture
def page(tab):
    return tab()
