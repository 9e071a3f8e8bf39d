"""Editing in a real browser against the real service: each change shows, and none is lost."""

import json
import re

from drafts import LEFT_APEX, RIGHT_BASE, SURE
from pacs_samples import film, read, texts
from page.browser import reads_request_bodies
from page.conftest import SETTINGS
from page.desk import (
    MARKUP,
    OWN,
    Hospital,
    add_finding,
    alert,
    choose,
    copied,
    download,
    expect,
    lines,
    new_uid,
    paste,
    press,
    same_image,
    saved,
    shown,
    signed,
    steered,
    toast,
    write,
)
from serving import serving, until

HEART = "cardiomegaly|enlarge|heart is large"
PASTED = "IMPRESSION:\n1. Small right pneumothorax.\nRECOMMENDATION:\nCall Dr. Boyd."


def test_two_tabs_tell_each_other_and_lose_nothing(hospital, tab):
    study = hospital.study()
    ada, ben = tab(), tab("ben-key")
    for page in (ben, ada):
        hospital.open(page, study)
    ada.get_by_label("Indication").fill("Fall")
    press(ada, "Enter")
    add_finding(ada, "pneumothorax")
    saved(ada)

    ben.get_by_label("Indication").fill("Cough")
    ben.reload()
    expect(ben.get_by_label("Indication")).to_have_value("Cough")
    expect(ben.get_by_label("Indication")).to_be_focused()
    press(ben, "Enter")
    expect(ben.get_by_label("Indication")).to_have_value("Fall; Cough")

    ada.keyboard.press("Escape")
    write(ada, OWN)
    expect(alert(ada, "news")).to_contain_text("Boyd, Ben changed this report")
    expect(alert(ada, "news")).to_contain_text("Indication: Fall; Cough")
    expect(ada.locator("#saved")).to_have_text("Not saved")
    expect(ada.locator(".line", has_text=OWN)).to_contain_text("not saved")
    assert hospital.current(study).json()["version"] == 3
    ada.get_by_role("button", name="Add mine to theirs").click()
    saved(ada)
    report = hospital.current(study).json()
    assert (report["author"], report["urgent"]) == ("Ames^Ada", True) and OWN in report["text"]

    for key in ("c", "F8"):
        ben.keyboard.press(key)
        expect(toast(ben)).to_contain_text("Someone else has changed this report")
    expect(alert(ben, "news")).to_contain_text(OWN)
    ben.get_by_role("button", name="I have read it").click()
    assert copied(ben) == report["text"].split("\n\nNOTICES")[0]
    ben.keyboard.press("u")
    expect(toast(ben)).to_have_text("Nothing to undo")
    ben.get_by_role("button", name="Versions").click()
    expect(ben.locator(".versions .differences").nth(1)).to_contain_text("Indication: Fall; Cough")
    assert hospital.current(study).json()["version"] == 4


def test_a_removed_finding_leaves_everywhere_and_stays_out(hospital, page):
    study = hospital.study(cardiomegaly=SURE, pleural_effusion="open")
    hospital.open(page, study)
    expect(lines(page, "impression", HEART)).to_have_count(1)
    page.locator("[data-section=findings] .line[data-affirms]").click()
    press(page, "x")
    expect(page.locator(".line[data-affirms]")).to_have_count(0)
    assert hospital.finding(study, "cardiomegaly")["state"] == "absent"
    press(page, "u")
    expect(lines(page, "impression", HEART)).to_have_count(1)

    page.locator("[data-section=findings] .line[data-affirms]").click()
    press(page, "x")
    lines(page, saying="fracture|bon|osseous").click()
    press(page, "x")
    left = lines(page).count()
    press(page, "y")
    expect(lines(page, "impression", "effusion")).to_have_count(1)
    assert lines(page).count() == left
    assert lines(page, saying="fracture|bon|osseous").count() == 0
    assert lines(page, "impression", HEART).count() == 0


def test_typed_findings_reach_the_list_the_impression_and_every_download(hospital, page):
    study = hospital.study(tags={"AccessionNumber": "ACC/77"})
    hospital.open(page, study)
    normal = lines(page, "impression").inner_text()
    page.get_by_label("Indication").press_sequentially("Cough | fever")
    press(page, "Enter")
    page.keyboard.press("a")
    page.keyboard.insert_text("Large left pneumothorax. Free air under the right hemidiaphragm.")
    page.keyboard.press("Enter")
    page.keyboard.insert_text(MARKUP)
    press(page, "Enter", "Escape", "Escape")
    expect(page.locator("#patient")).to_contain_text("Urgent")
    expect(page.locator("[data-state=present]")).to_contain_text("Pneumothorax, left, large")
    expect(lines(page, "impression", "pneumothorax|free|pneumoperitoneum")).to_have_count(2)
    expect(page.locator(".line", has_text=MARKUP).first).to_have_attribute("data-owner", "reader")
    expect(page.locator("#detail del", has_text=normal)).to_be_visible()
    assert lines(page, saying="^no.*pneumothorax").count() == 0

    files = dict(download(page, name) for name in ("DICOM SR", "FHIR", "HL7"))
    assert all(name.startswith("ACC_77-") for name in files)
    sr, fhir, hl7 = files.values()
    assert read(sr).VerificationFlag == "UNVERIFIED" and MARKUP in "\n".join(texts(read(sr)))
    assert "pneumothorax" in json.loads(fhir)["conclusion"].lower()
    assert r"Cough \F\ fever" in hl7.decode() and normal not in hl7.decode()
    pasted = copied(page)
    assert "Large left pneumothorax." in pasted and "NOTICES" not in pasted
    default = page.locator(".line[data-mark=unchecked] .text").first.inner_text()
    assert default.startswith("[") and default in pasted
    expect(toast(page)).to_contain_text("bracketed default")


def test_keys_give_details_and_add_what_the_model_does_not_judge(hospital, page):
    asked = dict.fromkeys(("lung_opacity", "pleural_effusion", "pneumothorax"), "open")
    study = hospital.study(**asked, at=dict.fromkeys(asked, LEFT_APEX))
    hospital.open(page, study)
    press(page, "y", "l", "r", "s", "z")
    for name in ("lung_opacity", "pleural_effusion"):
        assert [hospital.finding(study, name)[k] for k in ("state", "side")] == ["present", "left"]
    found = hospital.finding(study, "pneumothorax")
    assert [found[k] for k in ("state", "side", "size", "level")] == [
        "present",
        "right",
        "small",
        "upper",
    ]
    expect(lines(page, "impression", "small right")).to_have_count(1)
    expect(page.locator("#first .region")).to_be_hidden()
    page.get_by_role("group", name="Size").get_by_role("button", name="Small").click()
    saved(page)
    assert hospital.finding(study, "pneumothorax")["size"] is None
    page.keyboard.press("#")
    page.get_by_label("millimetres").press_sequentially("1,2 cm")
    page.keyboard.press("Enter")
    expect(lines(page, saying="pneumothorax")).to_contain_text("12 mm")
    page.get_by_role("button", name="Findings", exact=True).click()
    page.get_by_role("button", name="Cardiomegaly").click()
    press(page, "q", "!")
    assert hospital.finding(study, "cardiomegaly")["state"] == "not_assessed"
    assert not hospital.current(study).json()["urgent"]

    for words in ("free air", "endotracheal"):
        add_finding(page, words)
        expect(page.locator("#detail h2")).to_contain_text(re.compile(words, re.IGNORECASE))
    press(page, "k")
    assert hospital.finding(study, "endotracheal_tube")["kind"]
    for words in ("free|pneumoperitoneum", "endotracheal"):
        expect(lines(page, saying=words)).to_have_count(1)


def test_enter_splits_a_line_and_no_key_repeats_a_readers_line(hospital, page):
    study, first, second = hospital.study(), "Small pleural effusion", "old rib fracture"
    hospital.open(page, study)
    page.keyboard.press("a")
    editor = page.get_by_label("Sentence", exact=True)
    editor.fill(f"{first} {second}")
    editor.evaluate("(box, at) => box.setSelectionRange(at, at)", len(first))
    press(page, "Enter")
    expect(editor).to_have_value(second)
    assert editor.evaluate("box => box.selectionStart") == 0
    page.keyboard.press("Escape")
    own = page.locator("[data-section=findings] [data-owner=reader] .text")
    expect(own).to_have_text([first, second])

    own.first.click()
    page.keyboard.press("l")
    expect(toast(page)).to_have_text("Type the side into the line")
    expect(editor).to_have_value(first)
    assert hospital.current(study).json()["version"] == 1


def test_another_wording_keeps_its_source_and_a_rewritten_one_has_none(hospital, page):
    hospital.open(page, hospital.study(cardiomegaly=SURE))
    page.locator("[data-section=findings] .line[data-affirms]").click()
    other = page.locator(".offer span").first.inner_text()
    press(page, "6")
    expect(page.locator("#detail mark")).to_have_text(other)
    page.keyboard.press("Enter")
    page.keyboard.type(" Never mind")
    for key in ("Escape", "u"):
        page.keyboard.press(key)
    expect(page.locator("#editor")).to_have_value(f"{other} Never mind")
    page.keyboard.press("Escape")
    line = page.locator(".line[aria-current=true]")
    line.click()
    page.keyboard.press("Backspace")
    page.keyboard.type(", as it was typed.")
    lines(page).first.click()
    saved(page)
    typed = page.locator(".line", has_text=f"{other[:-1]}, as it was typed.")
    typed.first.click()
    expect(page.locator("#detail")).to_contain_text("A reader's own words")


def test_a_reader_takes_an_offer_pastes_a_report_moves_a_line_and_overrules_a_flag(hospital, page):
    study = hospital.study(pleural_effusion="open", at={"pleural_effusion": RIGHT_BASE})
    hospital.open(page, study)
    page.keyboard.press("a")
    page.keyboard.type("effus")
    offer = page.get_by_role("option", selected=True).locator("span")
    expect(offer).to_contain_text(re.compile("right", re.IGNORECASE))
    expect(page.locator("#first .region")).to_contain_text("Right")
    taken = offer.inner_text()
    press(page, "Tab", "Escape")
    expect(page.locator(".line[aria-current=true] .text")).to_have_text(taken)
    expect(page.locator(".question")).to_have_count(0)
    assert hospital.finding(study, "pleural_effusion")["side"] == "right"

    paste(page, f"Technique: Portable.\nFINDINGS:\n{OWN} Small left pneumothorax.\n{PASTED}")
    saved(page)
    press(page, "Alt+ArrowUp")
    sections = hospital.current(study).json()["sections"]
    own = [line["text"] for line in sections["findings"] if line["owner"] == "reader"]
    assert own == [taken, "Small left pneumothorax.", OWN]
    assert sections["technique"] == "Portable."
    expect(lines(page, "recommendations")).to_have_text(["Call Dr. Boyd."])
    copied(page)
    expect(toast(page)).to_contain_text("flagged contradiction")

    page.keyboard.press("F8")
    expect(page.locator("#flags")).to_contain_text("pneumothorax")
    page.keyboard.press("Enter")
    # A dialog tells the page that it has closed only with the next frame.
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    assert hospital.current(study).json()["status"] == "draft"
    page.keyboard.press("F8")
    page.get_by_role("button", name="Sign anyway").click()
    signed(page)
    report = hospital.current(study).json()
    assert report["status"] == "final" and report["contradictions"]


def test_changes_made_offline_outlast_a_reload_and_a_move_to_another_study(hospital, page):
    study, other = hospital.study(pneumothorax="open"), hospital.study()
    page.route("**/versions", lambda route: route.abort())
    hospital.open(page, study)
    page.keyboard.press("y")
    write(page, OWN)
    expect(alert(page, "unsaved")).to_contain_text("Your 2 changes are not saved yet")
    page.keyboard.press("F8")
    expect(toast(page)).to_contain_text("not saved yet")
    page.reload()
    expect(page.locator(".line[data-mark='not saved']")).to_have_count(2)
    expect(page.locator("#saved")).to_have_text("Not saved")

    hospital.open(page, other)
    expect(page.locator("#elsewhere")).to_contain_text("are not saved")
    assert hospital.current(study).json()["version"] == 0
    page.unroute_all()
    expect(page.locator("#elsewhere")).to_be_empty()
    until(lambda: OWN in hospital.current(study).json()["text"])
    assert hospital.finding(study, "pneumothorax")["state"] == "present"


@reads_request_bodies
def test_a_save_that_hangs_is_never_called_saved_and_is_stored_once(hospital, page):
    study = hospital.study(pneumothorax="open")
    page.clock.install()
    stored = []

    def store_and_hang(route):
        request = route.request
        sent = {"content": request.post_data, "headers": request.headers}
        stored.append(hospital.service.client.post(request.url, **sent).status_code)

    page.route("**/versions", store_and_hang, times=1)
    hospital.open(page, study)  # a route that is added to an open page can miss its next request
    page.keyboard.press("y")
    expect(page.locator("#saved")).to_have_text("Saving…")
    until(lambda: page.wait_for_timeout(50) or stored)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 11)
    expect(page.locator("#saved")).to_have_text("Not saved")
    page.clock.resume()
    saved(page)
    assert stored == [201] and hospital.current(study).json()["version"] == 1
    expect(page.locator("#alerts")).to_be_empty()


def test_a_dropped_file_is_read_once_and_its_edits_outlast_a_reload(hospital, page, tmp_path):
    first, second = new_uid(), new_uid()
    hospital.seen[second] = {"cardiomegaly": SURE}, None
    (path := tmp_path / "film.dcm").write_bytes(data := film(first, PatientName="First^Film"))
    page.goto(hospital.service.url)
    side = film(first, 3, PatientName="First^Film", ViewPosition="LL")
    (other := tmp_path / "side.dcm").write_bytes(side)
    choose(page, path, other)
    shown(page)
    path.write_bytes(film(second, offset=2, PatientName="Second^Film"))
    write(page, OWN)
    saved(page)
    lines(page).first.click()
    expect(page.locator("#first .heat")).to_be_visible()
    expect(page.locator("#patient")).to_contain_text("First, Film")
    assert lines(page, "impression", HEART).count() == 0

    page.keyboard.press("w")
    page.go_back()
    shown(page)
    page.reload()
    expect(page.locator("#no-film")).to_contain_text("Drop them again")
    expect(lines(page, saying=OWN)).to_be_visible()
    choose(page, side, data)
    shown(page)
    expect(page.locator("#first .tabs [aria-pressed=true]")).to_have_text("Frontal")
    expect(lines(page, saying=OWN)).to_be_visible()


def test_a_study_is_as_it_was_left_under_another_model_and_without_its_images(
    drafter, page, tmp_path
):
    settings, seen = {**SETTINGS, "database_url": f"sqlite:///{tmp_path}/drafts.db"}, {}
    with serving(steered(drafter, seen), **settings) as service:
        before = Hospital(service, seen)
        study = before.study(cardiomegaly=SURE)
        before.open(page, study)
        write(page, OWN)
        saved(page)
        left = page.locator(".line .text").all_inner_texts()
        page.goto("about:blank")

    seen[study] = {"pleural_effusion": SURE}, None
    upgraded = steered(drafter, seen)
    upgraded.versions = drafter.versions.model_copy(update={"model": "another"})
    with serving(upgraded, **settings, image_retention_hours=1e-6) as service:
        until(lambda: not service.app.state.store.films(study))
        page.goto(f"{service.url}/?study={study}")
        expect(page.locator("#no-film")).to_contain_text("no longer at hand")
        expect(page.locator(".line .text")).to_have_text(left)
        add_finding(page, "fracture")
        saved(page)
        now = page.locator(".line .text").all_inner_texts()
        assert {text for text in left if not re.search("fracture|bon|osseous|acute", text)} <= set(
            now
        )
        page.goto("about:blank")


def test_a_further_frontal_makes_an_edited_study_unread_and_says_what_is_new(hospital, page):
    study = hospital.study(tags={"PatientName": "Further^Frontal"})
    hospital.open(page, study)
    page.get_by_label("Indication").fill("Fall")
    lines(page, saying="bon|osseous|fracture").click()
    page.keyboard.press("x")
    write(page, OWN)
    saved(page)
    hospital.seen[study] = {"pleural_effusion": SURE}, None
    hospital.push(study, film(study, 1, PatientID=f"P{study}", PatientName="Further^Frontal"))
    page.reload()
    expect(alert(page, "earlier")).to_contain_text("A frontal image has been added")
    expect(alert(page, "earlier")).to_contain_text("Pleural effusion: present now")
    expect(page.locator("#first .tabs button")).to_have_text(["Frontal 1", "Frontal 2"])
    page.keyboard.press("w")
    row = page.locator("#rows li", has_text="Further, Frontal")
    expect(row).to_contain_text(re.compile("has changed.*Unread"))

    page.keyboard.press("w")
    page.get_by_role("button", name="Carry the edits over").click()
    saved(page)
    expect(lines(page, saying=OWN)).to_have_count(1)
    expect(lines(page, saying="bon|osseous|fracture")).to_have_count(0)
    expect(page.get_by_label("Indication")).to_have_value("Fall")
    assert hospital.finding(study, "pleural_effusion")["state"] == "present"


def test_an_open_tab_cannot_export_or_sign_the_patient_before_a_correction(hospital, page):
    study = new_uid()
    hospital.push(study, data := film(study, PatientName="Wrong^Name", PatientID="wrong"))
    hospital.open(page, study)
    hospital.push(study, same_image(data, PatientName="Right^Name", PatientID="right"))
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Download HL7").click()
    expect(toast(page)).to_contain_text("The patient's details have been corrected")
    expect(page.locator("#patient")).to_contain_text("Superseded")
    page.keyboard.press("F8")
    page.get_by_role("button", name="Open the new draft").click()
    expect(page.locator("#patient")).to_contain_text("Right, Name")
    assert b"Right^Name" in download(page, "HL7")[1]
    assert hospital.current(study).json()["status"] == "draft"


def test_a_quick_tab_takes_an_offer_for_the_words_typed_and_a_size_is_typed_into_it(hospital, page):
    hospital.open(page, hospital.study())
    page.keyboard.press("a")
    editor = page.get_by_label("Sentence", exact=True)
    editor.fill("c")
    expect(page.locator("#offers")).to_be_visible()
    editor.fill("right effus")
    page.keyboard.press("Tab")
    expect(editor).to_have_value("")
    page.keyboard.press("Enter")
    saved(page)
    taken = page.locator("[data-section=findings] .line[data-owner=reader] .text")
    expect(taken).to_have_text(re.compile("right.*effusion", re.IGNORECASE))
    words = taken.inner_text()
    page.keyboard.press("#")
    expect(editor).to_have_value(words)
