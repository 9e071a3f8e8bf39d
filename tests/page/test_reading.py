"""Looking at films in a real browser against the real service."""

import re
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from cxrdraft.imaging import read_full
from drafts import LEFT_APEX, RIGHT_BASE, SURE
from pacs_samples import film, lateral, read
from page.browser import FIREFOX
from page.desk import (
    add_finding,
    choose,
    copied,
    downloading,
    expect,
    lines,
    new_uid,
    press,
    saved,
    shown,
    toast,
    write,
)
from serving import until


def dropped(hospital, page, *files):
    page.goto(hospital.service.url)
    choose(page, *files)
    shown(page)


def with_pixels(data, change):
    dataset = read(data)
    pixels = np.ascontiguousarray(change(dataset.pixel_array))
    shape = {"Rows": pixels.shape[0], "Columns": pixels.shape[1]}
    return film(dataset.StudyInstanceUID, PixelData=pixels.tobytes(), **shape)


def png(data):
    picture = BytesIO()
    Image.fromarray(np.uint8(read_full(data).pixels * 255)).save(picture, "PNG")
    return picture.getvalue()


def box(page, selector, pane="first"):
    return page.locator(f"#{pane} {selector}").bounding_box()


def on_film(page, selector):
    """An element's box in fractions of the upright film."""
    whole, part = box(page, ".plane"), box(page, selector)
    x, y = (part["x"] - whole["x"]) / whole["width"], (part["y"] - whole["y"]) / whole["height"]
    return x, y, x + part["width"] / whole["width"], y + part["height"] / whole["height"]


def point(page, x, y):
    whole = box(page, ".plane")
    return whole["x"] + x * whole["width"], whole["y"] + y * whole["height"]


def greys(page, row):
    """One row of the film's canvas."""
    return np.array(
        page.locator("#first .pixels").evaluate(
            """async (canvas, row) => {
                await new Promise(requestAnimationFrame);
                const {data} = canvas.getContext("2d").getImageData(0, row, canvas.width, 1);
                return [...data.filter((_, i) => i % 4 === 0)];
            }""",
            row,
        )
    )


def screen(page):
    """The film as the monitor shows it, much reduced."""
    picture = Image.open(BytesIO(page.screenshot(clip=box(page, ".plane"))))
    return np.asarray(picture.convert("L").resize((16, 16), Image.Resampling.BOX), float)


def test_the_sample_has_every_pixel_and_grey_and_is_large_on_a_portrait_monitor(
    hospital, page, chest
):
    page.set_viewport_size({"width": 1200, "height": 1920})
    page.goto(hospital.service.url)
    page.get_by_role("button", name="Try a sample film").click()
    shown(page)
    expect(page.locator(".line[aria-current=true]")).to_be_visible()
    assert box(page, ".plane")["width"] > 1100
    expect(page.get_by_role("button", name="Sign", exact=True)).to_be_in_viewport()

    stored = read_full(chest.read_bytes()).pixels[900]
    assert len(stored) == 1841 and np.abs(greys(page, 900) - stored * 255).max() < 0.51
    page.get_by_label("Window").fill("0.1")
    narrow = greys(page, 900)
    assert np.abs(narrow - np.clip(0.5 + (stored - 0.5) / 0.1, 0, 1) * 255).max() < 0.6
    assert len(set(narrow)) > 28  # the most that a film of 256 greys has in this window
    page.locator("#first .stage").press(".")
    assert box(page, ".plane")["width"] == pytest.approx(1841, abs=1)


def test_a_laptop_shows_the_film_the_whole_report_and_each_lines_source_together(hospital, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    hospital.open(page, hospital.study(pleural_effusion=SURE, cardiomegaly=SURE, edema="open"))
    assert box(page, ".plane")["height"] > 500
    quoted = page.locator(".line[data-mark=quoted]").all()
    assert len(quoted) > 2
    for line in quoted:
        line.click()
        expect(page.locator("#detail mark")).to_have_text(line.locator(".text").inner_text())
        expect(page.locator("#detail mark")).to_be_in_viewport(ratio=1)
    assert page.locator("#scroll").evaluate("e => e.scrollHeight <= e.clientHeight")


def test_the_mouse_zooms_pans_and_windows_and_nothing_carries_over(hospital, page):
    hospital.study()
    page.set_viewport_size({"width": 1600, "height": 400})
    hospital.open(page, hospital.study())
    fit, plain = box(page, ".plane"), greys(page, 200)
    x, y = point(page, 0.5, 0.4)
    page.mouse.move(x, y)
    page.mouse.wheel(0, -600)
    expect(page.locator("#zoom")).to_contain_text("4.5")
    zoomed = box(page, ".plane")
    assert (y - zoomed["y"]) / zoomed["height"] == pytest.approx(0.4, abs=0.01)
    for button, to in (("left", (x - 50, y)), ("right", (x, y + 90))):
        page.mouse.move(x, y)
        page.mouse.down(button=button)
        page.mouse.move(*to)
        page.mouse.up(button=button)
    assert box(page, ".plane")["x"] == pytest.approx(zoomed["x"] - 50, abs=1)
    assert greys(page, 200).mean() < plain.mean() - 20
    for key in ("0", "i"):
        page.keyboard.press(key)
    assert np.abs(greys(page, 200) + plain - 255).max() <= 1

    for key in ("+", "h", "F8"):
        page.keyboard.press(key)
    expect(toast(page)).to_contain_text("The impression was out of view")
    expect(lines(page, "impression")).to_be_in_viewport()
    assert page.locator("#scroll").evaluate("e => e.scrollTop") > 0
    was = page.locator("#patient").inner_text()
    page.keyboard.press("g")
    expect(page.locator("#patient")).not_to_have_text(was, use_inner_text=True)
    shown(page)
    assert page.locator("#scroll").evaluate("e => e.scrollTop") == 0
    assert box(page, ".plane") == fit and (greys(page, 200) == plain).all()
    expect(page.get_by_role("button", name="Marks")).to_have_attribute("aria-pressed", "true")


def test_a_turned_film_stands_upright_and_a_sentence_brings_its_place_into_view(hospital, page):
    study = new_uid()
    hospital.seen[study] = {"pleural_effusion": SURE}, {"pleural_effusion": RIGHT_BASE}
    dropped(hospital, page, data := film(study))
    upright = screen(page)
    dropped(hospital, page, with_pixels(data, np.rot90))
    assert np.abs(screen(page) - upright).mean() < 4
    expect(page.locator("#first .region")).to_be_hidden()

    page.mouse.move(*point(page, 0.9, 0.1))
    page.mouse.wheel(0, -700)
    expect(page.locator("#zoom")).not_to_have_text("Fit")
    lines(page, saying="effusion").click()
    expect(page.locator("#first .region")).to_be_in_viewport(ratio=0.95)
    expect(page.locator("#first .region")).to_contain_text("Right")
    expect(page.locator("#first .heat")).to_be_visible()
    x0, y0, x1, y1 = on_film(page, ".region")
    assert x0 < RIGHT_BASE[0] < x1 and y0 < RIGHT_BASE[1] < y1
    for key in "0+++":
        page.keyboard.press(key)
    expect(page.locator("#first .region")).to_be_in_viewport(ratio=0.95)


def test_a_mirrored_film_is_not_flipped_and_its_marks_name_no_side(hospital, page):
    study = new_uid()
    hospital.seen[study] = {"lung_opacity": SURE}, {"lung_opacity": RIGHT_BASE}
    data = read(with_pixels(film(study), np.fliplr))
    del data.PatientOrientation
    data.save_as(file := BytesIO())
    dropped(hospital, page, file.getvalue())
    expect(page.locator("#warnings")).to_contain_text("mirrored")
    page.locator(".line[data-affirms]").first.click()
    expect(page.locator("#first .region")).to_be_visible()
    assert not re.search("left|right", page.locator("#first .region").inner_text(), re.IGNORECASE)
    assert on_film(page, ".region")[0] > 0.5


def test_a_late_lateral_hangs_in_its_true_shape_and_takes_the_tools(hospital, page):
    study = hospital.study(tags={"PatientID": "MRN-42"})
    hospital.push(study, film(study, 3, ViewPosition="LL", PixelSpacing=[0.4, 0.2]))
    hospital.open(page, study)
    expect(page.locator("#second .tabs [aria-pressed=true]")).to_have_text("Lateral")
    page.keyboard.press("+")
    expect(page.locator("#zoom")).to_have_text(re.compile("1.4"))
    frontal, side = box(page, ".plane"), box(page, ".plane", "second")
    assert side["height"] / side["width"] == pytest.approx(2 * 474 / 446, abs=0.01)
    page.locator("#second .stage").click()
    expect(page.locator("#zoom")).to_have_text("Fit")
    page.get_by_role("button", name="Rotate").click()
    turned = box(page, ".plane", "second")
    assert turned["width"] > turned["height"] and box(page, ".plane") == frontal
    for key in ("t", "m"):
        page.keyboard.press(key)
    expect(page.locator("#second")).to_be_hidden()
    expect(page.locator("#first .tabs [aria-pressed=true]")).to_have_text("Lateral")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#first .tabs [aria-pressed=true]")).to_have_text("Frontal")


def test_a_place_offers_only_what_fits_its_side_and_the_readers_findings(hospital, page):
    at = {"lung_opacity": RIGHT_BASE, "pneumothorax": LEFT_APEX}
    hospital.open(page, hospital.study(lung_opacity=SURE, at=at))
    add_finding(page, "pneumothorax")
    saved(page)
    with page.expect_response("**/page/offers?*") as answer:
        page.mouse.click(*point(page, 0.78, 0.4))
    x0, y0, x1, y1 = on_film(page, ".region")
    assert x0 - 0.01 < 0.78 < x1 + 0.01 and y0 - 0.01 < 0.4 < y1 + 0.01
    for offer in answer.value.json()["offers"]:
        assert "pneumothorax" not in offer["denies"] and "right" not in offer["text"].lower()
    page.keyboard.press("ArrowLeft")
    assert on_film(page, ".region")[2] == pytest.approx(x0, abs=0.005)
    text = page.locator(".offer span").first.inner_text()
    press(page, "6")
    expect(page.locator(".line[aria-current=true] .text")).to_have_text(text)


def test_a_picture_beside_a_patients_dicom_is_left_out_with_a_warning(hospital, page):
    dropped(hospital, page, film(new_uid()), png(film(new_uid(), offset=2)))
    expect(page.locator("#warnings")).to_contain_text("names no patient")
    expect(page.locator("#first .tabs button")).to_have_text(["Frontal"])


def test_a_picture_asks_whose_it_is_before_a_download(hospital, page):
    dropped(hospital, page, png(film(new_uid())))
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Download DICOM SR").click()
    page.get_by_label("Patient ID").fill("P-7")
    page.keyboard.press("Enter")
    expect(page.locator("#identity .problem")).to_contain_text("An SR belongs to a study")
    page.get_by_label("Study UID").fill("2.25.77")
    with downloading(page) as started:
        page.keyboard.press("Enter")
    sr = read(started.value.path().read_bytes())
    assert (sr.PatientID, sr.StudyInstanceUID) == ("P-7", "2.25.77")


@pytest.mark.skipif(FIREFOX, reason="only Chromium's own protocol can drag from the desktop")
def test_a_dropped_folder_is_drafted_and_copies_without_the_clipboard_api(hospital, page, tmp_path):
    (tmp_path / "series").mkdir()
    (tmp_path / "series" / "IM0001").write_bytes(data := film(new_uid()))
    (tmp_path / ".DS_Store").write_bytes(b"not an image")
    page.add_init_script("delete Navigator.prototype.clipboard")  # as over plain HTTP
    page.goto(hospital.service.url)
    expect(page.locator("#drop")).to_be_visible()
    devtools = page.context.new_cdp_session(page)
    drag = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}

    def send(step):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": drag})
        return page.evaluate("document.body.matches('.dropping')")

    send("dragEnter")
    until(lambda: send("dragOver"))  # as a hand does, until the page says that it will take it
    send("drop")
    shown(page)
    expect(page.locator("#patient")).to_contain_text("山田, 太郎")
    drafted = hospital.service.client.post("/report", content=data).json()
    assert copied(page) == drafted["text"].split("\n\nNOTICES")[0]


def test_a_refusal_takes_the_last_patient_off_the_screen(hospital, page):
    hospital.open(page, hospital.study())
    choose(page, data := lateral(new_uid()))
    problem = hospital.service.client.post("/report", content=data).json()
    expect(page.locator(".refusal p")).to_have_text(problem["detail"])
    expect(page.locator("#patient")).to_be_hidden()
    page.get_by_role("button", name="Back to the last report").click()
    shown(page)
    page.keyboard.press("p")
    expect(toast(page)).to_have_text("No prior study was found")


def test_no_name_or_sentence_is_cut_off_or_covered_at_any_width(hospital, page):
    name = "Wolfeschlegelsteinhausenbergerdorff^Hubert Blaine Maximilian"
    hospital.open(page, hospital.study(tags={"PatientName": name}))
    write(page, "A rather long sentence of the reader's own that runs over several lines. " * 3)
    saved(page)
    line = page.locator(".line[aria-current=true]")
    for width in (1400, 1000, 380):
        page.set_viewport_size({"width": width, "height": 760})
        for selector in ("html", "#reading", "#patient", "#patient h1"):
            assert page.locator(selector).evaluate("e => e.scrollWidth <= e.clientWidth")
        line.hover()
        words, tools = (line.locator(part).bounding_box() for part in (".text", ".tools"))
        assert words["x"] + words["width"] <= tools["x"]
        expect(page.locator("#first .plane")).to_be_in_viewport(ratio=0.9)


def test_every_control_has_a_name_and_probabilities_read_as_frequencies(hospital, page):
    hospital.open(page, hospital.study(pleural_effusion="open"))
    page.locator(".question").click()
    expect(page.locator("#detail")).to_contain_text(re.compile(r"\d in \d+ have it"))
    tree = page.locator("body").aria_snapshot()
    assert re.search(r'button ".*effusion.*\? Yes"', tree)
    assert not re.search(
        r"- (button|textbox|slider|link|img|application)(:|$| \[)", tree, re.MULTILINE
    )
    press(page, "n")
    expect(page.locator("#spoken")).to_have_text("Pleural effusion: absent")


def test_a_film_that_is_dropped_while_the_page_starts_is_opened(hospital, page):
    held = []
    page.route("**/auth/me", lambda route: held.append(route))
    page.route("**/page/open?*", lambda route: held.append(route))
    with page.expect_request("**/auth/me"):
        page.goto(hospital.service.url, wait_until="commit")
    with page.expect_request("**/page/open?*"):
        choose(page, film(new_uid()))
    until(lambda: page.title() and any("open" in route.request.url for route in held))
    for route in held:
        route.continue_()
        expect(page.locator("#reader")).to_contain_text("Ames")
    shown(page)
