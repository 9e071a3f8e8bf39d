"""The system's Chromium, or with CXRDRAFT_TEST_BROWSER=firefox its Firefox, under Playwright."""

import os
import shutil
from contextlib import contextmanager

import pytest

FIREFOX = os.environ.get("CXRDRAFT_TEST_BROWSER") == "firefox"
reads_request_bodies = pytest.mark.skipif(FIREFOX, reason="its driver gives no request's body")
# Chromium's own address bar is a web page, which costs a second of CPU for each tab.
_ADDRESS_BAR = """
    InitialWebUI WebUIOmniboxAimPopup WebUIOmniboxFullPopup WebUIOmniboxPopup WebUIReloadButton"""
# Only the last --disable-features counts, so ours repeats Playwright's.
_PLAYWRIGHTS = """
    AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades
    HttpsFirstBalancedModeAutoEnable LensOverlay MediaRouter PaintHolding
    SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning
    AvoidCorsURLLoaderRestartOnRedirect TcpPortRandomizationWin OptimizationHints
    NetworkTimeServiceQuerying AimEnabled PreconnectToSearch"""
QUIET = [
    f"--disable-features={','.join((_ADDRESS_BAR + _PLAYWRIGHTS).split())}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@contextmanager
def launched():
    api = pytest.importorskip("playwright.sync_api")
    name = "firefox-esr" if FIREFOX else "chromium"
    path = shutil.which(name) or pytest.skip(f"needs {name}")
    api.expect.set_options(timeout=30_000)
    with api.sync_playwright() as playwright:
        if FIREFOX:  # an unpatched Firefox, through WebDriver BiDi
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        with browser:
            yield browser
