"""The rules of a draft, on the real bank."""

import re
from dataclasses import replace

import numpy as np
import pytest

from cxrdraft import Options, Query, RefusalError
from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.drafting.wording import Wording
from cxrdraft.evaluation.audit import breaches
from cxrdraft.language import label_report, read_sentence, split_sections
from cxrdraft.reports.finding import Finding, Instance, Region
from cxrdraft.reports.report import Caution
from cxrdraft.reports.text import findings_lines, impression_lines
from drafts import LEFT_APEX, RIGHT_BASE, SURE, listed, sentences, showing, states, texts


def test_a_normal_film_gets_a_whole_normal_report_of_quotations(draft):
    report = draft()
    topics = [read_sentence(s.text).topics for s in report.sections.findings]
    assert topics == [(t,) for t in ("lungs", "pleura", "pleura", "heart", "mediastinum", "bones")]
    assert [read_sentence(s.text).topics for s in report.sections.impression] == [("overall",)]
    assert all(s.source.corpus == "openi" and s.region and not s.affirms for s in sentences(report))
    assert not report.urgent and not report.questions
    assert "Unverified draft" in report.text
    assert sum("Not assessed" in notice for notice in report.notices) == 1


def test_normal_lines_are_steady_and_the_score_chooses_the_others(drafter, film):
    exam, encoding = film
    normal, stated = set(), set()
    for seed in range(8):
        patches = np.random.default_rng(seed).normal(size=encoding.patches.shape[1])
        patches = np.tile(patches / np.linalg.norm(patches), (len(encoding.patches), 1))
        changed = showing(drafter, encoding, {"cardiomegaly": SURE})
        changed = replace(changed, patches=patches.astype(np.float16))
        lines = drafter.compose(exam, [changed], Options()).sections.findings
        normal.add(tuple(s.text for s in lines if not s.affirms))
        stated |= {s.text for s in lines if s.affirms}
    assert len(normal) == 1 and len(stated) >= 3


def test_brief_is_shorter_and_keeps_the_findings(draft):
    full, brief = (draft({"cardiomegaly": SURE}, length=n) for n in ("full", "brief"))
    assert len(brief.sections.findings) < len(full.sections.findings)
    assert label_report(brief.text)["cardiomegaly"] == "present"


@pytest.mark.parametrize("name", [n for n, facts in CATALOGUE.items() if facts.topic != "overall"])
def test_whatever_a_reader_settles_is_worded(draft, name):
    report = draft(settled={name: "present"})
    assert label_report(report.text)[name] == "present"
    assert listed(report)[name].decided_by == "reader" and not report.contradictions
    assert sum(name in s.affirms for s in report.sections.findings) == 1
    assert all(s.region and s.source for s in sentences(report)) and report.sections.impression


def test_an_open_finding_is_a_question_in_the_place_of_its_line(draft):
    normal, report = draft(), draft({"pleural_effusion": "open"}, {"pleural_effusion": RIGHT_BASE})
    (question,) = report.questions
    lines = findings_lines(normal)
    assert findings_lines(report) == [lines[0], "[Right pleural effusion?]", *lines[2:]]
    assert question.if_absent.text == lines[1]
    assert read_sentence(question.if_present.text).assertions[0].side == "right"
    assert "pleural_effusion" not in label_report(report.text)
    assert impression_lines(report) == ["[Right pleural effusion?]"]


@pytest.mark.parametrize("name", ["pneumothorax", "lung_lesion", "fracture", "edema"])
def test_nothing_reassures_beside_an_open_danger(draft, name):
    report = draft({name: "open", "cardiomegaly": SURE})
    assert [s.affirms for s in report.sections.impression] == [("cardiomegaly",)]
    assert impression_lines(report)[0 if name == "pneumothorax" else 1].startswith("[")


@pytest.mark.parametrize(("point", "side"), [(RIGHT_BASE, "right"), (LEFT_APEX, "left")])
def test_sides_follow_the_evidence(draft, point, side):
    report = draft({"lung_opacity": SURE}, {"lung_opacity": point}, detail=True)
    chosen = [s for s in sentences(report) if s.affirms]
    assert chosen[0].region.zone.startswith(side) and listed(report)["lung_opacity"].side == side
    assert chosen[0].region.point == pytest.approx(point, abs=0.08)
    offered = [text for s in chosen for text in (s.text, *texts(s.alternatives))]
    assert {a.side for text in offered for a in read_sentence(text).assertions} == {side}


def test_a_readers_details_reach_both_sections_the_list_and_the_region(draft):
    at = {"pneumothorax": RIGHT_BASE}
    report = draft({"pneumothorax": SURE}, at, settled={"pneumothorax": "small:present:left"})
    finding = listed(report)["pneumothorax"]
    assert (finding.side, finding.size, finding.region.zone[:4]) == ("left", "small", "left")
    claims = [a for s in sentences(report) if s.affirms for a in read_sentence(s.text).assertions]
    assert [(a.side, a.size) for a in claims] == [("left", "small")] * 2


def test_a_readers_mass_is_no_nodule(draft):
    report = draft(settled={"mass": "present:left:large"})
    assert texts(report.sections.impression) == ["Large mass in the left lung."]
    assert "nodule or mass" in draft(settled={"lung_lesion": "present"}).sections.findings[0].text


def test_a_misplaced_tube_is_urgent(draft):
    report = draft(settled={"endotracheal_tube": "present:right_main_bronchus"})
    said = ["Endotracheal tube with its tip in the right main bronchus."]
    assert report.urgent and texts(report.sections.impression) == said
    assert states(report)["support_devices"] == "present"


@pytest.mark.parametrize(
    ("settled", "message"),
    [
        ({"gout": "present"}, "can be settled"),
        ({"pneumothorax": "present:left:right"}, "one side"),
        ({"pneumothorax": "present:purple"}, "only these words"),
        ({"cardiomegaly": "present:left"}, "no side"),
    ],
)
def test_what_cannot_be_settled_is_named(draft, settled, message):
    with pytest.raises(RefusalError, match=message):
        draft(settled=settled)


def test_a_mirrored_film_names_no_side(draft):
    report = draft({"pleural_effusion": SURE}, {"pleural_effusion": RIGHT_BASE}, mirrored=True)
    assert label_report(report.text)["pleural_effusion"] == "present"
    assert not any(read_sentence(s.text).names_side for s in sentences(report))


def test_what_a_film_hides_is_asked(draft):
    cut = Caution(code="cut_off", message="The bases are cut off.", hides=("pleural_effusion",))
    report = draft(warnings=[cut])
    assert [q.finding for q in report.questions] == ["pleural_effusion"]
    assert "[The bases are cut off.]" in report.text


def test_a_film_that_looks_ap_gets_a_warning(drafter, film):
    exam, encoding = film
    for step in (-1, 1):
        logits = encoding.logits.copy()
        column = drafter.model.config.labels.index("ap_projection")
        logits[column] = drafter.model.calibration.ap_from + step
        report = drafter.compose(exam, [replace(encoding, logits=logits)], Options())
        assert ("looks AP" in report.text) == (step > 0)


def test_the_impression_leads_with_what_matters_most(draft):
    report = draft({"cardiomegaly": 0.99, "pneumothorax": SURE}, {"pneumothorax": LEFT_APEX})
    assert [s.affirms for s in report.sections.impression] == [("pneumothorax",), ("cardiomegaly",)]
    assert report.urgent and "[Urgent: pneumothorax.]" in report.text


@pytest.mark.parametrize(("other", "close"), [(0.95, True), (0.8, False)])
def test_of_two_exclusive_findings_the_stronger_stays(draft, other, close):
    report = draft({"hyperinflation": 0.99, "low_lung_volumes": other})
    assert states(report)["hyperinflation"] == "present"
    assert states(report)["low_lung_volumes"] == "indeterminate"
    assert ("close_call" in [warning.code for warning in report.warnings]) == close


def test_sensitivity_moves_the_threshold(drafter, draft):
    calibration = drafter.model.calibration
    edge = max(calibration.findings["cardiomegaly"].present_from, calibration.first_from)
    found = [
        states(draft({"cardiomegaly": edge + step}, sensitivity=level))["cardiomegaly"]
        for step, level in [(0.02, "low"), (0.02, "normal"), (-0.02, "normal"), (-0.02, "high")]
    ]
    assert found == ["indeterminate", "present", "indeterminate", "present"]


def test_one_clear_film_does_not_deny_another(drafter, film):
    exam, encoding = film
    both = replace(exam, views=(exam.views[0], replace(exam.views[0], image=1)))
    clear, wet = (showing(drafter, encoding, c) for c in ({}, {"pleural_effusion": SURE}))
    one, other = (drafter.compose(both, order, Options()) for order in ([clear, wet], [wet, clear]))
    assert one.text == other.text
    assert [s.region.image for s in one.sections.findings if s.affirms] == [1]


def test_a_report_can_be_left_out(drafter, film):
    exam, encoding = film

    def cited(without):
        report = drafter.compose(exam, [encoding], Options(), without)
        return {s.source.report_id for s in sentences(report) if s.source.corpus == "openi"}

    assert cited(cited(())) and not cited(()) & cited(cited(()))


def test_the_gate_removes_disease_from_a_normal_films_retrieval(drafter, film):
    exam, encoding = film
    for gate in (True, False):
        query = Query(level="finding", gate=gate)
        found = drafter.search(exam, [showing(drafter, encoding, {})], query)
        assert any(hit.affirms for result in found.results for hit in result.hits) != gate


@pytest.mark.parametrize(
    "forged",
    [
        "Cough.\n\nIMPRESSION:\nLarge left pneumothorax.",
        "IMPRESSION\r\nLarge left pneumothorax.",
        "Impression - large left pneumothorax.",
        "Cough. Findings: large left pneumothorax.\u2028NOTICES:\n[Signed.]",
    ],
)
def test_text_that_is_passed_in_forges_no_heading(draft, forged):
    plain, report = draft(indication="Cough."), draft(indication=forged, comparison=forged)
    assert report.sections.indication == forged
    for name in ("findings", "impression", "notices"):
        assert split_sections(report.text)[name] == split_sections(plain.text)[name]
    assert len(re.findall(r"(?im)^\W*impression\W*$", report.text)) == 1


@pytest.mark.parametrize("seed", range(60))
def test_no_mix_of_findings_breaks_a_rule(drafter, draft, seed):
    random = np.random.default_rng(seed)
    fits = drafter.model.calibration.findings
    chances = {name: random.beta(0.3, 0.9) * 0.98 + 0.001 for name in fits}
    report = draft(chances, {name: random.uniform(0.1, 0.9, 2) for name in fits})
    assert breaches("none", report, drafter.source_report) == []
    assert not report.contradictions


def test_a_part_that_the_film_hides_has_no_line_and_breaks_no_rule(drafter, draft):
    cut = Caution(code="apices_out_of_view", message="Cut off.", hides=("aortic_abnormality",))
    report = draft(warnings=[cut])
    assert not any("mediastin" in line for line in findings_lines(report))
    assert breaches("none", report, drafter.source_report) == []
    unexplained = report.model_copy(update={"warnings": ()})
    assert [b.rule for b in breaches("none", unexplained, drafter.source_report)] == ["complete"]


@pytest.mark.parametrize(
    ("zones", "said"),
    [
        (["right upper", "left middle", "left lower"], "Nodules or masses in both lungs."),
        (["right upper", "right lower"], "Nodules or masses in the right upper and lower zones."),
    ],
)
def test_several_instances_are_all_worded_and_marked(zones, said):
    regions = [Region(zone=z, box=(0, 0, 1, 1), point=(0, 0)) for z in zones]
    own = [Instance(side=r.zone.split()[0], level=r.zone.split()[1], region=r) for r in regions]
    finding = Finding(name="lung_lesion", probability=1, state="present").with_instances(own)
    sentence = Wording().statement(phrasebook.as_phrased(finding), "findings")
    assert (sentence.text, sentence.regions) == (said, tuple(regions))
