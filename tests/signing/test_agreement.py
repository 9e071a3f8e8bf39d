"""After any edits, the text, the codes, the sides and the urgency agree in every format."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import narrower_finding
from cxrdraft.drafting.sentences import parse
from cxrdraft.editing.signing import signed
from cxrdraft.exchange import codes, render
from cxrdraft.exchange.document import Document
from cxrdraft.reports.requests import Revision
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.text import findings_lines
from cxrdraft.reports.version import ReportVersion
from drafts import RIGHT_BASE, SURE, draft_of
from pacs_samples import identity, read, texts

TYPED = [
    "Large left pneumothorax.",
    "No pneumothorax.",
    "Free air under the right hemidiaphragm.",
    "Small right pleural effusion.",
    "Left lower lobe pneumonia.",
    "Possible edema.",
    "The heart is normal in size.",
    "The lungs are clear.",
    "A button overlies the shoulder | ^ & ~.",
]
SETTLED = st.tuples(
    st.sampled_from(["pneumothorax", "pleural_effusion", "lung_opacity", "fracture"]),
    st.sampled_from(["absent", "present", "present:left", "present:right:small"]),
)
STEPS = st.one_of(
    st.tuples(st.just("settle"), SETTLED),
    st.tuples(st.just("type"), st.sampled_from(TYPED)),
    st.tuples(st.just("remove"), st.integers(0, 9)),
)
FILMS = [{}, {"cardiomegaly": SURE, "pneumothorax": "open"}, {"pleural_effusion": SURE}]
LATERALITY = codes.LATERALITY.value


def revision(report, step, value):
    lines = [sentence.text for sentence in report.sections.findings]
    if step == "settle":
        return Revision(settled=dict([value]))
    if step == "type":
        return Revision(findings=[*lines, value], mend=True)
    return Revision(findings=[line for n, line in enumerate(lines) if n != value % len(lines)])


def from_sr(file):
    """Each reader gives: findings, impression, {finding: (state, side)} as codes, and urgency."""
    sr = read(file)
    chapters = {item.ConceptNameCodeSequence[0].CodeValue: item for item in sr.ContentSequence}

    def value(concepts):
        return concepts[0].get("CodeValue") or concepts[0].LongCodeValue

    def coded(container):
        return {
            value(item.ConceptNameCodeSequence): (value(item.ConceptCodeSequence), item)
            for item in container.get("ContentSequence", ())
        }

    found = {
        name: (state, coded(item).get(LATERALITY, [None])[0])
        for name, (state, item) in coded(chapters["assessment"]).items()
    }
    body = [texts(chapters[c]) if c in chapters else [] for c in ("59776-5", "19005-8")]
    return *body, found, sr.SeriesDescription.startswith("URGENT")


def from_fhir(file):
    def code(concept):
        return concept["coding"][0]["code"]

    def side(result):
        parts = (p for p in result.get("component", ()) if code(p["code"]) == LATERALITY)
        return next((code(part["valueCodeableConcept"]) for part in parts), None)

    resource = json.loads(file)
    results = [r for r in resource["contained"] if r["resourceType"] == "Observation"]
    found = {
        code(r["code"]): (code(r["valueCodeableConcept"]), side(r))
        for r in results
        if "valueCodeableConcept" in r
    }
    body = [
        [r["valueString"] for r in results if code(r["code"]) == c] for c in ("59776-5", "19005-8")
    ]
    return *body, found, resource["meta"]["tag"][0]["code"] == "urgent"


def from_hl7(file):
    def plain(text):
        for escape, character in zip("FSTR", "|^&~", strict=True):
            text = text.replace(f"\\{escape}\\", character)
        return text

    rows = [segment.split("|") for segment in file.decode().split("\r")]
    obx = [(r[2], r[3].split("^")[0], r[4], r[5].split("^")[0]) for r in rows if r[0] == "OBX"]
    sides = {sub.split(".")[0]: value for _, name, sub, value in obx if name == LATERALITY}
    found = {name: (value, sides.get(sub)) for kind, name, sub, value in obx if kind == "CE"}
    body = [
        [plain(value) for _, name, _, value in obx if name == c] for c in ("59776-5", "19005-8")
    ]
    return *body, found, rows[2][27].endswith("S")


def check(report):
    findings, impression, coded, urgent = said = from_hl7(render("hl7", report, identity()))
    assert from_sr(render("sr", report, identity())) == said
    assert from_fhir(render("fhir", report, identity())) == said
    assert findings == findings_lines(report)
    assert all(line in report.text for line in (*findings, *impression))
    assert urgent == report.urgent
    for finding in report.findings:
        if finding.stated and not narrower_finding(finding):
            sides = {i.side and codes.SIDES[i.side].value for i in finding.instances} or {None}
            state, side = coded[codes.finding(finding.name).value]
            assert state == codes.STATES[finding.state].value and side in sides
    if report.contradictions:
        return

    # The words that were sent, parsed afresh, against the codes that were sent.
    statements = [line for line in (*findings, *impression) if not line.startswith("[")]
    assertions = [a for line in statements for a in parse(Sentence(text=line)).assertions]
    affirmed = [a for a in assertions if a.polarity == "affirmed" and a.certain]
    present = {code for code, (state, _) in coded.items() if state == codes.STATES["present"].value}
    assert {codes.finding(assertion.finding).value for assertion in affirmed} == present
    for assertion in affirmed:
        (finding,) = (each for each in report.findings if each.name == assertion.finding)
        if assertion.side and CATALOGUE[assertion.finding].has_side:
            assert {assertion.side, "bilateral"} & {each.side for each in finding.instances}
    if any(CATALOGUE[assertion.finding].urgent for assertion in affirmed):
        assert urgent
    elif report.status == "final":
        assert not urgent


def test_every_format_says_the_same_after_any_edits(drafter, film):
    drafts = [draft_of(drafter, film, c, {"pleural_effusion": RIGHT_BASE}) for c in FILMS]

    @settings(max_examples=25, derandomize=True, deadline=None, database=None, phases=["generate"])
    @given(
        st.sampled_from(range(len(drafts))), st.lists(STEPS, min_size=1, max_size=6), st.booleans()
    )
    def edit(draft, steps, sign):
        report = drafts[draft]
        for step in steps:
            report = drafter.revise(report, revision(report, *step))
        ready = report.sections.impression and report.sections.findings
        if sign and ready and not (report.questions or report.contradictions):
            report = signed(report, "final")
        check(ReportVersion.of(report, len(steps), "Roe^Jane"))

    edit()


def test_a_dictated_report_is_coded_as_it_was_dictated(drafter, draft):
    dictated = Revision(
        findings=[
            "6 mm nodule in the right upper lobe.",
            "12 mm nodule in the left lower lobe.",
            "Heart size cannot be assessed.",
            "No pneumothorax.",
        ],
        impression=["Two nodules."],
        recommendations=["RECOMMENDATION: CT to exclude pneumonia [urgent]."],
    )
    report = ReportVersion.of(signed(drafter.revise(draft(), dictated), "final"), 1, "Roe^Jane")
    coded = [
        (one.name, one.state, one.instance.side, one.instance.lobe, one.instance.millimetres)
        for one in Document.of(report, identity(), None).assessments
    ]
    assert sorted(coded, key=str) == [
        ("lung_lesion", "present", "left", "lower", 12),
        ("lung_lesion", "present", "right", "upper", 6),
        ("pneumothorax", "absent", None, None, None),
    ]
    assert b"|RECOMMENDATION: CT to exclude pneumonia [urgent].|" in render(
        "hl7", report, identity()
    )
