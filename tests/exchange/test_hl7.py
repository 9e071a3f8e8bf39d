import re

import pytest
from hl7apy.consts import VALIDATION_LEVEL
from hl7apy.parser import parse_message
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cxrdraft.exchange import Hl7Options, render
from cxrdraft.exchange.text import lines
from cxrdraft.imaging.radiograph import Identity
from pacs_samples import EFFUSION, NOTICES, identity, report, saying

ESCAPED = {"E": "\\", "F": "|", "S": "^", "T": "&", "R": "~"}


def segments(draft, known=None, **options):
    message = render("hl7", draft, known or identity(), hl7=Hl7Options(**options)).decode()
    assert message.endswith("\r")
    return [segment.split("|") for segment in message[:-1].split("\r")]


def values(rows, code):
    found = [row[5] for row in rows if row[0] == "OBX" and row[3].startswith(f"{code}^")]
    return [re.sub(r"\\(.)\\", lambda escape: ESCAPED[escape[1]], value) for value in found]


@pytest.mark.parametrize(
    ("draft", "known"),
    [
        (report(indication="a|b^c&d~e\\f\r\nPID|1||9", urgent=True), identity()),
        (saying("Edited."), Identity(accession="7")),
    ],
)
def test_hl7apy_accepts_it(draft, known):
    text = render("hl7", draft, known, predecessor="2.25.1").decode()
    message = parse_message(text, validation_level=VALIDATION_LEVEL.STRICT)
    assert message.validate()
    assert message.name == "ORU_R01"
    assert len(message.oru_r01_patient_result) == 1


def test_it_is_an_unverified_result_of_this_patient():
    rows = segments(report(urgent=True), receiving_application="RIS")
    msh, pid, obr = rows[:3]
    assert (msh[4], msh[8], msh[17]) == ("RIS", "ORU^R01^ORU_R01", "UNICODE UTF-8")
    assert pid[3] == "MRN-42^^^GENERAL^MR"
    assert pid[5].split("~")[:2] == ["Yamada^Tarou^^^^^^A", "山田^太郎^^^^^^I"]
    assert (obr[3], obr[18], obr[25], obr[27]) == ("ACC-9", "ACC-9", "R", "^^^^^S")
    assert obr[16] == "^Müller^Jörg^^^Dr."  # HL7 puts the suffix before the prefix
    assert {row[11] for row in rows if row[0] == "OBX"} == {"R"}
    assert values(rows, "status") == ["URGENT - UNVERIFIED DRAFT"]
    assert values(rows, "59776-5") == [EFFUSION.text]
    assert values(rows, "notices")[-2:] == list(NOTICES)
    assert values(rows, "113014") == ["1.2.3"]
    assert "model-ab12" in values(rows, "model")[0]
    assert ["NTE", "1", "L", "Quoted from example report r7, findings, characters 12-42"] in rows


def test_the_last_row_holds_the_whole_report_as_ihe_has_it():
    draft = report(indication="a|b", urgent=True)
    *rows, payload = segments(draft)
    assert payload[2:4] == ["TX", "18748-4^Diagnostic Imaging Report^LN"]
    assert (
        payload[5].replace("~", "\n").replace("\\F\\", "|")
        == f"URGENT - UNVERIFIED DRAFT\n\n{draft.text}"
    )
    assert (payload[8], payload[15].split("^")[0], rows[3][9]) == ("AA", "RID49480", "S")
    assert not values(rows, "18748-4")


def test_the_status_is_a_setting():
    rows = segments(report(), status="P")
    assert {rows[2][25], *(row[11] for row in rows if row[0] == "OBX")} == {"P"}


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from("|^~\\&\r\n\x0b\x1c\0 E.brMSHé山\u2028"), max_size=30))
@example("\\.br\\ \\F\\")
def test_no_text_becomes_structure(text):
    fields = {"patient_id": f"1{text}", "patient_name": text, "accession": text, "issuer": text}
    rows = segments(report(indication=text), identity(**fields))
    assert values(rows, "18785-6") == lines(text)
    assert [row[0] for row in rows[:3]] == ["MSH", "PID", "OBR"]
    assert {(row[0], len(row)) for row in rows[1:]} == {
        ("PID", 9),
        ("OBR", 45),
        ("TQ1", 10),
        ("OBX", 12),
        ("OBX", 16),
        ("NTE", 4),
    }
    assert rows[1][3].split("^")[4] == "MR"
    assert all(field.isprintable() for row in rows for field in row)
