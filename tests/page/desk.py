"""A hospital whose model sees what a test tells it to, and what a reader does on the page."""

import copy
import itertools
import re
from dataclasses import dataclass

import pytest

from drafts import between, showing
from pacs_samples import film, read, related
from page.browser import FIREFOX
from serving import Service, until

expect = pytest.importorskip("playwright.sync_api").expect

READERS = "Ames^Ada:ada-key,Boyd^Ben:ben-key"
OWN = "A pin projects over the gown."
MARKUP = "<img><script>alert(1)</script>"
_NUMBERS = itertools.count(1000)


def new_uid():
    return f"2.25.{next(_NUMBERS)}"


def steered(drafter, seen):
    """The drafter, with the probabilities of `seen[study_uid]`. Any other film is normal."""
    other = copy.copy(drafter)

    def weigh(exam, encodings, *others):
        chances, at = seen.get(exam.identity and exam.identity.study_uid, ({}, None))
        chances = {n: between(drafter, n) if c == "open" else c for n, c in chances.items()}
        return drafter.weigh(exam, [showing(drafter, e, chances, at) for e in encodings], *others)

    other.weigh = weigh
    return other


@dataclass
class Hospital:
    service: Service
    seen: dict

    def push(self, study, *files):
        """Push images, and wait until they have been drafted or refused."""
        client = self.service.client
        assert client.post("/dicomweb/studies", **related(*files)).status_code == 200
        until(lambda: client.get(f"/inbox/{study}").json()["state"] != "drafting")

    def study(self, at=None, tags=(), **chances):
        """A new patient's pushed study."""
        study = new_uid()
        self.seen[study] = chances, at
        self.push(study, film(study, **{"PatientID": f"P{study}", **dict(tags)}))
        return study

    def current(self, study, **query):
        client = self.service.client
        (draft,) = client.get("/reports", params={"study": study}).json()
        return client.get(f"/reports/{draft['id']}/current", params=query)

    def finding(self, study, name):
        return next(f for f in self.current(study).json()["findings"] if f["name"] == name)

    def open(self, page, study):
        page.goto(f"{self.service.url}/?study={study}")
        shown(page)


def shown(page):
    expect(page.locator("#first .pixels")).to_be_visible()


def choose(page, *files):
    """Open files, given as bytes or paths, through the file input."""
    named = [
        {"name": "x", "mimeType": "x/y", "buffer": file} if isinstance(file, bytes) else file
        for file in files
    ]
    page.locator("#files").set_input_files(named)


def lines(page, section="findings", saying=None):
    found = page.locator(f"[data-section={section}] .line .text")
    return found.filter(has_text=re.compile(saying, re.IGNORECASE)) if saying else found


def saved(page):
    expect(page.locator("#saved")).to_have_attribute("data-state", "saved")


def press(page, *keys):
    """Press keys that each change the report, and wait for the last to be saved."""
    for key in keys:
        page.keyboard.press(key)
    saved(page)


def write(page, text, key="a"):
    page.keyboard.press(key)
    page.get_by_label("Sentence", exact=True).fill(text)
    page.keyboard.press("Enter")  # starts the next line
    page.keyboard.press("Enter")


def add_finding(page, words):
    page.keyboard.press("f")
    page.get_by_role("combobox").fill(words)
    page.keyboard.press("Enter")
    expect(page.locator("#detail .card")).to_contain_text("Decided by a reader")


def toast(page):
    return page.locator("#toast")


def signed(page):
    expect(toast(page)).to_contain_text("Signed")


def alert(page, kind):
    return page.locator(f"#alerts [data-kind={kind}]")


def paste(page, text):
    page.evaluate(
        """text => {
            const clipboardData = new DataTransfer();
            const event = new ClipboardEvent("paste", {bubbles: true, clipboardData});
            event.clipboardData.setData("text/plain", text);
            document.activeElement.dispatchEvent(event);
        }""",
        text,
    )


def copied(page):
    """What C puts on the clipboard, as pasted into a text box."""
    toast(page).evaluate("toast => toast.textContent = ''")
    page.keyboard.press("c")
    expect(toast(page)).to_contain_text("Copied")
    box = page.evaluate_handle("document.body.appendChild(document.createElement('textarea'))")
    box.as_element().press("Control+v")
    return box.evaluate("box => (box.remove(), box.value)")


def downloading(page):
    if FIREFOX:
        pytest.skip("Firefox's driver reports no download")
    return page.expect_download()


def download(page, name):
    """The file's name and its content."""
    page.get_by_role("button", name="Export").click()
    with downloading(page) as started:
        page.get_by_role("button", name=f"Download {name}").click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def same_image(data, **tags):
    """A DICOM file sent again with corrected tags."""
    old = read(data)
    kept = {name: old[name].value for name in ("SeriesInstanceUID", "SOPInstanceUID", "PatientID")}
    return film(old.StudyInstanceUID, **kept | tags)
