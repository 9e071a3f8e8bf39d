"""A detector behind an address. A scripted server stands in for a vendor's."""

import json
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from cxrdraft import CxrdraftError
from cxrdraft.detectors.http_answer import read_answer
from cxrdraft.detectors.panel import Panel
from cxrdraft.detectors.picture import Picture
from cxrdraft.imaging import Pose
from detector_samples import answering, with_detectors, written
from drafts import listed
from pacs_samples import film
from pacs_servers import DRIP, peer

FILM = film("1.2.3")
HEART = {"name": "Cardiomegaly", "probability": 0.93}


@pytest.fixture(scope="module")
def server():
    with peer() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def asking(drafter, server, tmp_path_factory):
    file = {"name": "Acme", "url": server.url}
    return with_detectors(drafter, tmp_path_factory.mktemp("acme"), file)


def sent(server):
    return Image.open(BytesIO(server.requests[-1].body))


def png(picture):
    file = BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def test_it_gets_a_bare_picture_and_is_credited(asking, server):
    for body in ({"findings": [HEART]}, [HEART]):
        server.answer = 200, {}, json.dumps(body).encode()
        report = asking.draft(FILM)
        found = listed(report)["cardiomegaly"]
        assert (found.state, found.probability, found.decided_by) == ("present", 0.93, "detector")
        assert report.detector == "Acme" and "Judged by Acme: " in report.text
    request = server.requests[-1]
    assert (request.method, request.headers["Content-Type"]) == ("POST", "image/png")
    assert not sent(server).info and sent(server).mode == "L"
    assert not any(mark in repr(request) for mark in ("MRN-42", "Yamada", "1.2.3"))


@pytest.mark.parametrize(
    ("place", "side", "box"),
    [
        ({"side": "L", "box": [10, 20, 200, 300]}, "left", None),
        ({"side": "Both ", "box": []}, "bilateral", None),
        ({"side": "n/a", "box": [0, 0, 0, 0]}, None, None),
        ({"side": None, "box": [float("nan"), 0, 1, 1]}, None, None),
        ({"box": [-0.01, 0.1, 0.3, 1.002]}, None, (0, 0.1, 0.3, 1)),
    ],
)
def test_a_faulty_place_does_not_lose_the_finding(place, side, box):
    (found,) = read_answer("Acme", json.dumps([HEART | place]).encode("utf-8-sig"))
    assert (found.probability, found.side, found.box) == (0.93, side, box)


@pytest.mark.parametrize("score", [87, float("nan"), None, "87%"])
def test_a_score_that_cannot_be_read_is_named(score):
    with pytest.raises(CxrdraftError, match=r"findings\.1\.probability"):
        read_answer("Acme", json.dumps([HEART, {"name": "Edema", "probability": score}]).encode())


def test_white_letters_on_bright_tissue_are_painted_over_too():
    picture = Image.new("L", (1024, 1024), 225)
    ImageDraw.Draw(picture).text((370, 950), "Jane Doe", 255, ImageFont.load_default(44))
    whole = Picture(np.float32(picture) / 255, Pose(), (0, 0, 1, 1))
    assert np.asarray(Image.open(BytesIO(whole.png(1024)))).max() <= 226


def test_it_gets_the_film_upright_and_its_box_is_turned_back(asking, server, pixels):
    upright = Image.fromarray(np.uint8(pixels * 255))
    box = [0.6, 0.1, 0.85, 0.3]
    server.answer = answering({"name": "Nodule", "probability": 0.95, "box": box})
    found = listed(asking.draft(png(upright.rotate(90, expand=True))))["lung_lesion"]
    assert np.abs(np.asarray(sent(server), float) - np.asarray(upright)).mean() < 2
    assert found.side == "left"
    assert found.region.box == pytest.approx((0.1, 0.15, 0.3, 0.4), abs=0.07)


def test_a_name_in_the_pixels_is_painted_over_or_the_film_is_not_sent(asking, server, pixels):
    server.answer = answering(HEART)
    picture = Image.fromarray(np.uint8(pixels * 200)).resize((1100, 1160))
    ImageDraw.Draw(picture).text((30, 30), "DOE JANE 19610304", 255, ImageFont.load_default(26))
    asking.draft(png(picture))
    assert np.asarray(sent(server))[:80, :400].max() <= 210

    before = len(server.requests)
    report = asking.draft(film("1.2.3", BurnedInAnnotation="YES"))
    assert len(server.requests) == before
    assert "detector_unavailable" in [warning.code for warning in report.warnings]


def test_the_dicom_and_a_key_go_only_where_the_file_asks(drafter, server, tmp_path, monkeypatch):
    file = {"name": "Acme", "url": server.url, "send": "dicom", "key_variable": "ACME_KEY"}
    with pytest.raises(CxrdraftError, match="Set ACME_KEY"):
        with_detectors(drafter, tmp_path, file)
    monkeypatch.setenv("ACME_KEY", "secret")
    with_detectors(drafter, tmp_path, file).draft(FILM)
    request = server.requests[-1]
    assert (request.body, request.headers["Authorization"]) == (FILM, "Bearer secret")


def test_while_it_fails_the_draft_is_the_models_and_says_so(drafter, server, tmp_path):
    file = {"name": "Acme", "url": server.url, "timeout_seconds": 2}
    asking, alone = with_detectors(drafter, tmp_path, file), drafter.draft(FILM)
    failures = [
        (503, {}, b""),
        (200, {}, DRIP),
        (200, {}, b"<html>"),
        (200, {}, b'{"error": "busy"}'),
        (302, {"Location": server.url}, b""),
        answering({"name": "Nodule", "probability": 87}),
    ]
    for server.answer in failures:
        report = asking.draft(FILM)
        assert report.findings == alone.findings and report.detector is None
        (warning,) = set(report.warnings) - set(alone.warnings)
        assert warning.code == "detector_unavailable" and warning.message in report.text
    server.answer = answering(HEART)
    assert asking.draft(FILM).detector == "Acme"


def test_the_variable_names_several_files(drafter, server, tmp_path, monkeypatch):
    one, two = (written(tmp_path, name=name, url=server.url) for name in ("One", "Two"))
    monkeypatch.setenv("CXRDRAFT_DETECTOR", f"{one}, {two},")
    assert list(Panel.open(None, drafter.model, "cpu").fingerprints) == ["One", "Two"]
    assert not Panel.open([], drafter.model, "cpu")
    with pytest.raises(CxrdraftError, match="its own name"):
        Panel.open([one, one], drafter.model, "cpu")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "is no file, nor one of densenet121"),
        ("name: A", "exactly one of"),
        ("{name: A, url: acme}", "url"),
        ("{name: A, url: 'http://127.0.0.1/', timeout: 3}", "timeout"),
        ("{name: A, url: 'http://127.0.0.1/', ask_from: 0.7, state_from: 0.4}", "not be above"),
        ("{name: A, url: 'http://127.0.0.1/', format: 2}", "unknown format"),
        (
            "{name: A, onnx: a.onnx, input: {fit: crop}, outputs: [x]}",
            "a.onnx, which is not a file",
        ),
    ],
)
def test_a_faulty_file_is_refused_with_its_fault(drafter, tmp_path, content, message):
    if content:
        (tmp_path / "a.yaml").write_text(content)
    with pytest.raises(CxrdraftError, match=message):
        Panel.open(tmp_path / "a.yaml", drafter.model, "cpu")
