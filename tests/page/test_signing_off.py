"""From the worklist to a signature, in a real browser against the real service and a real PACS."""

import re

import pytest

from cxrdraft.store.detections import keep_late_findings
from drafts import SURE
from pacs import feed
from pacs_samples import film, lateral, read, texts
from pacs_servers import orthanc, ris
from page.browser import reads_request_bodies
from page.conftest import SETTINGS
from page.desk import (
    MARKUP,
    OWN,
    Hospital,
    add_finding,
    alert,
    expect,
    lines,
    new_uid,
    press,
    saved,
    shown,
    signed,
    steered,
    toast,
    write,
)
from serving import serving, until

TEMPLATE = """FINDINGS:
Heart: Normal heart size.
Lungs: The lungs are clear.
Pleura: No pleural effusion or pneumothorax.
IMPRESSION:
Normal chest radiograph."""


@pytest.fixture
def empty(drafter):
    """A hospital with nothing on its worklist."""
    seen = {}
    with serving(steered(drafter, seen), **SETTINGS) as service:
        yield Hospital(service, seen)


def test_a_detectors_result_after_the_signature_is_shown(hospital, page):
    study = hospital.study()
    hospital.open(page, study)
    draft = hospital.current(study)
    report_id, service = draft.json()["id"], hospital.service
    headers = {"Authorization": "Bearer ben-key", "If-Match": draft.headers["etag"]}
    answer = service.client.post(
        f"/reports/{report_id}/versions", json={"sign": True}, headers=headers
    )
    assert answer.json()["late_findings"] == []
    keep_late_findings(service.app.state.store.database, report_id, {"pneumothorax", MARKUP})
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(alert(page, "late").locator("li")).to_have_text([MARKUP, "Pneumothorax"])


def test_the_worklist_is_read_with_one_key_a_study_and_one_a_question(empty, page):
    urgent = empty.study(tags={"PatientName": MARKUP})
    asking = empty.study(
        pleural_effusion="open", cardiomegaly="open", tags={"PatientName": "Two^Questions"}
    )
    normal = empty.study(tags={"PatientName": "Quite^Normal"})
    empty.push(refused := new_uid(), lateral(refused))
    empty.open(page, urgent)
    add_finding(page, "pneumothorax")
    saved(page)
    page.keyboard.press("w")
    rows = page.locator("#rows li")
    reason = empty.service.client.get(f"/inbox/{refused}").json()["refusal"]["message"]
    expect(rows).to_contain_text([f"{MARKUP}P{urgent}", reason, "Quite, Normal", "Possible"])
    expect(rows.first).to_contain_text(re.compile("Pneumothorax.*Urgent.*In progress"))
    page.keyboard.press("/")
    page.keyboard.type("norm")
    expect(rows).to_have_count(1)
    page.get_by_role("searchbox").fill("")
    page.keyboard.press("Escape")

    page.evaluate("window.now = 0, performance.now = () => window.now, 0")
    page.keyboard.press("g")
    shown(page)
    page.keyboard.press("F8")
    expect(page.locator("#patient")).to_contain_text(f"P{normal}")
    shown(page)
    for _ in range(3):  # a finger that goes on pressing
        page.evaluate("window.now += 600")
        page.keyboard.press("F8")
        expect(toast(page)).to_contain_text("Not signed: this is the next patient")
    page.evaluate("window.now += 2000")
    page.keyboard.press("j")
    page.keyboard.type("No follow-up is needed.")
    page.keyboard.press("F8")
    expect(page.locator("#patient")).to_contain_text("Two, Questions")
    assert "No follow-up is needed." in empty.current(normal).json()["text"]
    shown(page)
    page.evaluate("window.now += 2000")
    page.keyboard.press("F8")
    expect(toast(page)).to_contain_text("Answer the marked question")
    press(page, "y", "n")
    page.keyboard.press("Control+Enter")
    expect(rows).to_contain_text([reason])
    expect(rows).to_have_count(1)
    for study in (urgent, normal, asking):
        report = empty.current(study).json()
        assert (report["status"], report["author"]) == ("final", "Ames^Ada")
    assert [f["name"] for f in report["findings"] if f["state"] == "present"] == [
        "pleural_effusion"
    ]

    rows.first.click()
    expect(page.locator(".refusal")).to_contain_text(reason)
    page.get_by_role("button", name="Report it without a draft").click()
    shown(page)
    expect(page.locator(".line:not([data-mark=unchecked])")).to_have_count(0)
    page.keyboard.press("a")
    page.keyboard.type("Small left pleural effusion.")
    page.keyboard.press("F8")
    expect(toast(page)).to_contain_text("changed to follow")
    expect(lines(page, "impression", "effusion")).to_be_visible()
    page.keyboard.press("F8")
    expect(page.get_by_text("No study is waiting here.")).to_be_visible()
    assert empty.current(refused).json()["status"] == "final"


def test_nothing_is_signed_while_its_film_loads_and_a_failed_film_can_be_tried_again(
    hospital, page
):
    study, held = hospital.study(), []
    page.route("**/page/films?*", lambda route: held.append(route))
    page.goto(f"{hospital.service.url}/?study={study}")
    expect(lines(page).first).to_be_visible()
    page.keyboard.press("F8")
    expect(toast(page)).to_have_text("The film is not on the screen yet.")
    assert hospital.current(study).json()["status"] == "draft"
    held[0].abort()
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    shown(page)


def test_a_signed_report_is_locked_until_it_is_amended_and_keeps_its_history(hospital, tab):
    study = hospital.study()
    ada, ben = tab(), tab("ben-key")
    hospital.open(ada, study)
    ada.keyboard.press("F8")
    signed(ada)
    report_id = hospital.current(study).json()["id"]
    hospital.open(ben, study)
    expect(ben.locator("#saved")).to_contain_text("Signed by Ames, Ada")
    ben.keyboard.press("a")
    expect(toast(ben)).to_contain_text("choose Amend")
    ben.get_by_role("button", name="Amend").click()
    write(ben, OWN)
    write(ben, "A second thought.")
    saved(ben)
    ben.get_by_role("button", name="Versions").click()
    entries = ["A second thought.", OWN, "Signed · Ames, Ada", "The first draft"]
    expect(ben.locator(".versions > li")).to_contain_text(entries)
    first_text = hospital.service.client.get(f"/reports/{report_id}/versions/1").json()["text"]
    expect(ben.locator(".versions details[open] blockquote")).to_have_text(first_text)
    ben.get_by_role("button", name="Go back to this").first.click()
    expect(lines(ben, saying="second thought")).to_have_count(0)
    ben.reload()
    shown(ben)
    ben.get_by_role("button", name="Sign amendment").click()
    signed(ben)
    report = hospital.current(study).json()
    assert (report["status"], report["author"]) == ("amended", "Boyd^Ben") and OWN in report["text"]

    hospital.open(ada, study)
    ada.get_by_role("button", name="Amend").click()
    write(ada, "A third thought.")
    alert(ada, "amendment").get_by_role("button", name="Abandon").click()
    expect(ada.locator("#saved")).to_contain_text("Signed by Boyd, Ben")
    expect(lines(ada, saying="third")).to_have_count(0)
    ada.get_by_role("button", name="Addendum").click()
    ada.keyboard.type("The ward was told.")
    ada.keyboard.press("F8")
    signed(ada)
    sections = hospital.current(study).json()["sections"]
    assert sections["findings"] == report["sections"]["findings"]
    assert [one["text"] for one in sections["addenda"] if one["signed"]] == ["The ward was told."]


def test_a_readers_template_is_shown_at_once_and_stored_with_the_signature(hospital, page):
    study = hospital.study(cardiomegaly=SURE)
    page.goto(hospital.service.url)
    page.get_by_role("button", name="Preferences").click()
    page.get_by_label("Your normal report").fill("No effusion.\n" * 150)
    page.get_by_role("button", name="Keep").click()
    expect(page.locator("#preferences .problem")).to_contain_text("Your template was not kept")
    # The box cuts nothing off: the service's limit, which counts the HTML, is the only one.
    lines = TEMPLATE.replace("\n", "<br>")
    page.get_by_label("Your normal report").fill(f"<html><!--{'x' * 100_000}-->{lines}</html>")
    page.get_by_role("button", name="Keep").click()
    expect(page.locator("#preferences .problem")).to_contain_text("100000 characters")
    page.get_by_label("Your normal report").fill(f"<html><!--{'x' * 99_000}-->{lines}</html>")
    page.get_by_role("button", name="Keep").click()
    expect(toast(page)).to_contain_text("Kept")
    hospital.open(page, study)
    expect(page.locator("#sections .heading")).to_have_text(["Heart", "Lungs", "Pleura"])
    expect(page.locator(".line").first).to_have_attribute("data-affirms", "true")
    on_screen = [text.strip("[]") for text in page.locator(".line .text").all_inner_texts()]
    assert hospital.current(study).json()["version"] == 0
    page.keyboard.press("F8")
    signed(page)
    sections = hospital.current(study).json()["sections"]
    assert [s["text"] for s in sections["findings"] + sections["impression"]] == on_screen


def test_a_key_is_asked_for_until_it_is_right_and_without_one_no_patient_is_shown(hospital, tab):
    study, page = hospital.study(), tab(key="")
    page.goto(f"{hospital.service.url}/?study={study}")
    page.get_by_label("Your key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That key was not accepted")).to_be_visible()
    page.get_by_label("Your key").fill("api-key")
    page.get_by_label("Remember").check()
    page.keyboard.press("Enter")
    shown(page)
    page.keyboard.press("F8")
    expect(toast(page)).to_contain_text("Only a named reader can sign")

    page.evaluate("localStorage['cxrdraft.key'] = 'revoked', dispatchEvent(new Event('focus'))")
    expect(page.get_by_text("That key was not accepted")).to_be_visible()
    assert study not in page.locator("#app").inner_html()
    expect(page.locator(".pixels")).to_have_count(0)
    page.get_by_label("Your key").fill("api-key")
    page.keyboard.press("Enter")
    shown(page)
    page.get_by_role("button", name="Forget key").click()
    expect(page.get_by_label("Your key")).to_be_visible()
    assert "api-key" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_follow_up_is_read_beside_its_prior_and_reaches_the_pacs_and_the_ris(
    drafter, page, tmp_path
):
    first, second = new_uid(), new_uid()
    seen = {study: ({"pleural_effusion": SURE}, None) for study in (first, second)}
    with orthanc(tmp_path) as pacs, ris() as listener:
        sites = {"pacs_url": pacs.dicomweb_url, "mllp_address": listener.address}
        pacs.store([film(first, StudyDate="20240102"), film(second, 1, StudyDate="20240304")])
        with serving(steered(drafter, seen), **SETTINGS, **sites) as service:
            hospital = Hospital(service, seen)
            hospital.open(page, first)
            write(page, OWN)
            saved(page)
            page.keyboard.press("F8")
            signed(page)

            hospital.open(page, second)
            expect(page.locator("#second .tabs")).to_contain_text("Prior 2024-01-02")
            before = page.locator("#second .plane").bounding_box()
            page.keyboard.press("+")
            page.keyboard.press("p")
            expect(page.locator("#detail")).to_contain_text(OWN)
            after = page.locator("#second .plane").bounding_box()
            assert after["width"] == pytest.approx(1.4 * before["width"], abs=1)
            page.locator(".question").get_by_role("button", name="No").click()
            page.locator(".line[data-affirms]").first.click()
            for key, change in (("5", "resolved"), ("4", "worse"), ("3", "improved")):
                press(page, key)
                assert hospital.finding(second, "pleural_effusion")["change"] == change
            page.get_by_role("button", name="Export").click()
            page.get_by_role("button", name="Send the marked film").click()
            expect(toast(page)).to_contain_text("The PACS has the marked film")
            said = lines(page, saying="effusion").first.inner_text()
            page.keyboard.press("F8")
            (sr,) = map(read, until(lambda: pacs.reports(second)))
            assert sr.VerificationFlag == "VERIFIED" and said in "\n".join(texts(sr))
            until(lambda: any(said in message for message in listener.messages))
            page.goto("about:blank")


@reads_request_bodies
def test_every_address_is_relative_so_that_a_proxy_can_add_a_root_path(hospital, page):
    study, url, asked = hospital.study(), hospital.service.url, []

    def proxy(route):
        request = route.request
        asked.append(request.url)
        sent = {"content": request.post_data, "headers": request.headers}
        answer = hospital.service.client.request(
            request.method, request.url.replace("/cxr/", "/", 1), **sent
        )
        route.fulfill(status=answer.status_code, headers=dict(answer.headers), body=answer.content)

    page.route("**/*", proxy)
    page.goto(f"{url}/cxr/?study={study}")
    shown(page)
    write(page, OWN)
    saved(page)
    page.keyboard.press("w")
    expect(page.locator("#rows li").first).to_be_visible()
    page.unroute_all(behavior="wait")
    assert all(address.startswith(f"{url}/cxr/") for address in asked)


def test_what_the_hospitals_feed_has_just_said_is_shown_before_anything_is_signed(hospital, page):
    study = hospital.study(tags={"AccessionNumber": "FEED1", "PatientName": "Birch^Bo"})

    def tell(message):
        assert hospital.service.client.post("/signed-reports", content=message).is_success

    hospital.open(page, study)
    tell(feed.order("FEED1", f"P{study}", control="CA", priority="S"))
    page.keyboard.press("F8")
    expect(alert(page, "hospital")).to_contain_text("cancelled")
    expect(toast(page)).to_contain_text("Not signed")
    expect(page.locator("#patient")).to_contain_text("STAT")

    tell(feed.correction(f"P{study}", "Birch^Bob"))
    page.keyboard.press("F8")
    expect(alert(page, "news")).to_contain_text("Patient: Birch, Bob")
    assert hospital.current(study).json()["status"] == "draft"
