"""Signed reports joined to a silent pilot's drafts, its page, and its retention."""

import json
import time

import pytest

from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.exchange.incoming import read_reports
from cxrdraft.imaging import read_identity
from cxrdraft.reports.finding import Finding, Opinion
from cxrdraft.service.pacs import PacsSettings
from cxrdraft.site.archive.export import read_export
from cxrdraft.site.pilot.advice import advise
from cxrdraft.site.pilot.disagreements import worst_disagreements
from cxrdraft.site.pilot.reports import stored_pairs
from cxrdraft.store.current import NewDraft, make_current
from cxrdraft.store.database import transaction
from cxrdraft.store.drafts import Store
from cxrdraft.store.feed import keep_reports
from cxrdraft.store.pilot import note_outcome, read_outcomes, read_returned
from cxrdraft.store.retention import purge
from cxrdraft.store.worklist import WorklistQuery, read_worklist
from pacs_samples import related, report
from pilot_site import (
    NORMAL,
    diagnostic_report,
    oru,
    row,
    signed_sr,
    tags,
    tiny_film,
    write_export,
)
from serving import new_database, serving

DAY = 86400


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("CXRDRAFT_DATABASE_URL", new_database(tmp_path))
    with Store(PacsSettings().database_url) as opened:
        yield opened


def pushed(store, number, states=None, silent=True, opinions=(), **changes):
    """A study whose draft has these states; with none, a study that was refused."""
    whose = read_identity(tiny_film(number, **changes))
    with transaction(store.database) as connection:
        if states is None:
            return note_outcome(connection, whose.study_uid, whose, silent, refusal="not_chest")
        findings = tuple(
            Finding(name=n, probability=0.1, state=s, opinions=opinions) for n, s in states.items()
        )
        draft = report().model_copy(update={"findings": findings})
        kept = make_current(connection, NewDraft(draft, whose))
        note_outcome(connection, whose.study_uid, whose, silent, kept.report.id)


def test_reports_come_back_in_every_format_and_the_last_word_counts(drafter, store):
    for number in range(5):
        pushed(store, number, {})
    url = PacsSettings().database_url
    with serving(drafter, silent=True, database_url=url, api_keys="key") as service:

        def send(body, **options):
            return service.client.post("/signed-reports", content=body, **options)

        assert b"MSA|AA|7" in send(oru(0, "Corrected.", "C", "20240603")).content
        send(oru(0, "First."))
        send(oru(0, "ADDENDUM: Added.", "C", "20240604"))
        send(oru(0, "Not yet signed.", "P", "20240605"))
        assert send(diagnostic_report(1, "By FHIR.")).json() == {"kept": 1, "unsigned": 0}
        send(diagnostic_report(1, "By FHIR."))
        send(signed_sr(2, "Posted.", "SR."))
        service.client.post("/dicomweb/studies", **related(signed_sr(3, "Stored.", "SR.")))
        send(oru(4, "Of someone else.").replace(b"MRN", b"X"))
        send(oru(5, "Before its films."))
        send(oru(6, "Of a CT."))
        refused = [
            send(b"hello"),
            send(b"{}"),
            send(oru(1, "")),
            send(b"", headers={"Authorization": ""}),
        ]
        assert [answer.json()["code"] for answer in refused] == [
            *("unsupported_format", "unreadable_report", "unreadable_report", "unauthorized")
        ]
    pushed(store, 5, {})
    pairs, left_out = stored_pairs(url)
    assert [pair.signed and " ".join(pair.signed.text.split()) for pair in pairs] == [
        "Corrected. ADDENDUM: Added.",
        "IMPRESSION: By FHIR.",
        "FINDINGS: Posted. IMPRESSION: SR.",
        "FINDINGS: Stored. IMPRESSION: SR.",
        None,
        "Before its films.",
    ]
    assert left_out == {"of another patient than the films": 1, "of no study that was pushed": 1}


def test_the_page_counts_corrections_and_leads_with_the_denied_pneumothorax(store, run, tmp_path):
    effusion, marked_up = "IMPRESSION: Left effusion.", {"AccessionNumber": "<b>&x"}
    rows = [row(n, effusion) for n in range(20)]
    for number in range(20):
        state = "present" if number < 17 else "indeterminate" if number < 19 else "absent"
        pushed(store, number, {"pleural_effusion": state})
    ward = {"StationName": "WARD", "ViewPosition": "AP"}
    pushed(store, 40, {"pneumothorax": "absent"}, **ward, **marked_up)
    pushed(store, 41, {"edema": "present"}, **ward)
    pushed(store, 42, None, **ward)
    pushed(store, 43, {"edema": "present"}, **ward)
    rows += [["<b>&x", *row(40, "IMPRESSION: Okafor has a pneumothorax.")[1:]]]
    rows += [row(41, NORMAL), row(42, effusion)]
    page = tmp_path / "page.html"
    command = ["pilot", "--reports", write_export(tmp_path / "signed.csv", rows), "--out", page]

    summary = json.loads(run(*command, "--json", "--viewer", "https://pacs.test/?a={accession}"))
    overall = summary["overall"]
    assert (overall["studies"], overall["signed"], overall["refusals"]) == (
        24,
        23,
        {"not_chest": 1},
    )
    assert overall["corrections_vs_template"]["value"] == pytest.approx((2 + 1 + 1 + 1 + 1) / 22)
    fates = overall["findings"]["pleural_effusion"]
    assert [fates[fate] for fate in ("stated", "asked", "denied", "not_judged")] == [17, 2, 1, 1]
    assert overall["normals_given_a_finding"]["count"] == 1
    assert {
        by: {n: s["studies"] for n, s in groups.items()} for by, groups in summary["by"].items()
    } == {
        "month": {"2024-01": 20, "2024-02": 4},
        "scanner": {"ROOM 1": 20, "WARD": 4},
        "projection": {"AP": 4, "PA": 20},
        "age": {"18 to 39": 10, "40 to 59": 10, "60 to 79": 4},
        "sex": {"female": 12, "male": 12},
    }
    html = page.read_text()
    assert "The drafts needed fewer corrections" in html
    assert "<h1>Do not go live yet. About 50 more studies would settle it." in html
    assert "<b>1</b> of 1 urgent findings were denied" in html
    assert "Pneumothorax</b>" in html.split('class="case"')[1]
    assert "https://pacs.test/?a=%3Cb%3E%26x" in html
    assert not any(text in html for text in ("<b>&x", "Okafor", "MRN", "<script", "src="))

    assert "Too few findings" in run(*command, "--since", "2024-02-01")
    assert "24 studies, 0 of them" in run("pilot", "--out", page)
    with pytest.raises(CxrdraftError, match="from 2024-01-01 to 2024-02-13"):
        run(*command, "--until", "2023-12-31")


def test_the_gravest_come_first_and_incidental_findings_never(store, tmp_path):
    cases = [
        ({"pneumothorax": "absent"}, "Small left pneumothorax."),
        ({"pneumothorax": "absent"}, "Free air under the diaphragm."),
        ({"lung_lesion": "not_assessed"}, "Innumerable bilateral lung nodules."),
        ({"lung_lesion": "indeterminate"}, "Innumerable bilateral lung nodules."),
        ({"lung_lesion": "absent"}, "Left lung nodule."),
        ({"pneumothorax": "present"}, "No acute disease."),
        ({"pleural_effusion": "absent"}, "Left pleural effusion."),
        ({"fracture": "absent"}, "Old healed rib fracture."),
        ({"lung_opacity": "present"}, "Right lower lobe pneumonia."),
        ({"spine_degeneration": "absent"}, "Degenerative changes of the spine."),
    ]
    for number, (states, _) in enumerate(cases):
        pushed(store, number, states)
    rows = [row(n, f"IMPRESSION: {text}") for n, (_, text) in enumerate(cases)]
    reports = read_export(write_export(tmp_path / "signed.csv", rows))
    worst = worst_disagreements(stored_pairs(PacsSettings().database_url, reports)[0])
    assert [case.pair.accession for case in worst] == [row(n)[0] for n in range(8)]
    assert [case.fault for case in worst[:3]] == ["denied", "left out", "left out"]


@pytest.mark.parametrize(
    ("interval", "denied", "urgent", "decision", "more"),
    [
        ((0.7, 0.8, 0.9), 0, 17, "go", 0),
        ((0.7, 0.8, 0.9), 3, 60, "go", 0),
        ((0.7, 0.8, 0.9), 0, 10, "wait", 700),  # 17 urgent findings, at one in 100 studies
        ((0.7, 0.8, 0.9), 0, 0, "wait", 1700),
        ((0.625, 0.875, 1.125), 0, 17, "wait", 3000),  # half the interval needs four times as many
        ((0.9, 1.0, 1.1), 0, 17, "wait", None),
        ((0.7, 0.8, 0.9), 8, 16, "no", 0),
        ((1.1, 1.2, 1.3), 0, 0, "no", 0),
    ],
)
def test_going_live_takes_fewer_corrections_and_few_urgent_denials(
    interval, denied, urgent, decision, more
):
    low, value, high = interval
    advice = advise(1000, Estimate(value=value, low=low, high=high, of=500), denied, urgent)
    assert (advice.decision, advice.more_studies) == (decision, more)


def test_retention_spares_a_pilot_until_it_has_been_over_for_as_long(store, monkeypatch):
    start = time.time()

    def held(days, **settings):
        while purge(store.database, PacsSettings(**settings), start + days * DAY):
            pass
        drafts = [outcome.draft for outcome in read_outcomes(store.database)]
        return len(drafts), len(list(read_returned(store.database)))

    pushed(store, 0, {})
    pushed(store, 1, None)
    pushed(store, 2, {}, silent=False)
    keep_reports(store.database, read_reports(oru(0, NORMAL) + b"\r" + oru(9, "Of a CT.")))
    listed = read_worklist(store.database, WorklistQuery()).rows
    assert [listing.study_uid for listing in listed] == [tags(2)["StudyInstanceUID"]]
    assert held(29) == (3, 2)
    assert held(400, silent=True) == (2, 1)

    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda: start + 400 * DAY)
        pushed(store, 3, {})
    assert held(429) == (3, 1)
    assert store.find(tags(0)["StudyInstanceUID"])
    assert held(431) == (0, 0)
    assert not store.find(tags(0)["StudyInstanceUID"])


def test_the_page_shows_each_detector_alone_and_together(store, run, tmp_path):
    for number in range(8):
        sees = {"probability": 0.9, "state": "present"}
        denies = {"probability": 0.1, "state": "absent"}
        theirs = Opinion(source="<Acme>", **(sees if number < 4 else denies))
        opinions = Opinion(source="cxrdraft", **denies), theirs
        pushed(store, number, {"edema": "present" if number < 3 else "absent"}, opinions=opinions)
    rows = [row(n, "IMPRESSION: Pulmonary edema." if n < 4 else NORMAL) for n in range(8)]
    page, signed = tmp_path / "page.html", write_export(tmp_path / "signed.csv", rows)
    summary = json.loads(run("pilot", "--reports", signed, "--out", page, "--json"))
    scores = summary["detectors"]["edema"].items()
    assert {source: (s["stated"], s["denied"], s["auroc"]["value"]) for source, s in scores} == {
        "cxrdraft": (0, 4, 0.5),
        "<Acme>": (4, 0, 1),
        "together": (3, 1, 0.5),
    }
    assert "<th>&lt;Acme&gt;</th>" in page.read_text()
