"""Orders, patients' changes and the hospital's own reports, in the orders in which they come."""

import random
from contextlib import closing

import pytest
import sqlalchemy as sa

from cxrdraft.exchange.hl7.message import read_messages
from cxrdraft.store import tables
from cxrdraft.store.database import StoreUnavailableError
from cxrdraft.store.pilot import read_returned
from cxrdraft.store.versions import ReportedElsewhereError
from pacs.feed import correction, final, merge, message, order, pid, segment
from pacs.ward import DAY, Ward, patient_of, tiny
from pacs_samples import rejection_note
from serving import new_database

STUDY, LATER = "1.1", "1.2"
either_order = pytest.mark.parametrize("first", ["message", "images"])


@pytest.fixture
def ward(tmp_path, monkeypatch):
    with closing(Ward(new_database(tmp_path), monkeypatch)) as opened:
        yield opened


def film(ward, study=STUDY, patient="A", **tags):
    file = tiny(study, 1, patient, AccessionNumber=f"ACC{study[-1]}", **tags)
    ward.push(file)
    ward.work()
    return file


def both(ward, first, *messages, **tags):
    if first == "images":
        film(ward, **tags)
    assert set(ward.hear(*messages)) == {"AA"}
    if first == "message":
        film(ward, **tags)


def rows(ward, *names):
    with ward.store.database.connect() as connection:
        count = sa.select(sa.func.count())
        return [connection.scalar(count.select_from(getattr(tables, name))) for name in names]


@either_order
def test_an_order_gives_its_indication_and_priority_and_gets_its_fields_back(ward, first):
    both(ward, first, order("acc1", reason="R05^Cough \\T\\ fever", priority="S"))
    ward.wait(1)
    film(ward, LATER, "B")
    assert ward.current(STUDY).identity.indication == "Cough & fever"
    assert [(uid, row.priority) for uid, row in ward.listed().items()] == [
        (STUDY, "stat"),
        (LATER, None),
    ]
    ward.save(ward.current(STUDY), "Clear.")
    ward.work()
    (sent,) = read_messages(ward.received[0].encode())
    visit, common, request = map(sent.first, ("PV1", "ORC", "OBR"))
    assert (visit.text(3), visit.get(19)) == ("ER^4", "V55")
    assert [common.text(n) for n in (1, 2, 12)] == ["RE", "P7^EPIC", "9^Wells^Ida"]
    assert [request.text(n) for n in (2, 4)] == ["P7^EPIC", "71046^XR CHEST^C4"]


def test_a_late_order_keeps_a_readers_edits_and_leaves_a_signed_report_alone(ward):
    film(ward)
    ward.save(ward.current(STUDY), "My words.", "draft")
    ward.hear(order("ACC1", reason="Cough"))
    assert "My words." in ward.current(STUDY).report.text
    ward.save(ward.current(STUDY), "Signed.")
    signed = ward.current(STUDY)
    ward.hear(order("ACC1", control="XO", reason="Fever"), order("ACC1", control="CA"))
    assert ward.current(STUDY) == signed and ward.listed()[STUDY].state == "signed"


@either_order
def test_a_cancelled_order_leaves_the_worklist_until_it_is_placed_again(ward, first):
    placed = order("ACC1")
    cancelled = message("ORM^O01", pid("A"), "ORC|CA|P7^EPIC")
    both(ward, first, placed, cancelled, placed, order("ACC1", control="SC"))
    assert not ward.listed() and STUDY in ward.listed(state=["cancelled"])
    ward.hear(order("ACC1", sent="20240531"))  # an old message that was held up
    assert not ward.listed()
    ward.hear(order("ACC1", placer="P8"))
    assert ward.listed()[STUDY].state == "unread"


def test_what_is_said_of_another_patient_or_study_changes_nothing(ward):
    film(ward)
    before = ward.current(STUDY), ward.listed()
    others = order("ACC1", "B", "CA"), final("ACC1", "Mass.", "B"), order("ACC2", control="CA")
    assert ward.hear(order("ACC1"), *others, correction("B", "Other^Name")) == ["AA"] * 5
    assert (ward.current(STUDY), ward.listed()) == before


def pdf(accession, kind="ED", value="^AP^PDF^Base64^JVBERg=="):
    request = segment("OBR", _3=accession, _25="F")
    return message("ORU^R01", pid("A"), request, segment("OBX", _2=kind, _5=value))


@pytest.mark.parametrize(
    "sent", [pdf("ACC1"), pdf("ACC1", "RP", "report.pdf^RIS")], ids=["ED", "RP"]
)
def test_a_final_that_is_only_a_pdf_ends_the_study_and_is_no_priors_text(ward, sent):
    both(ward, "images", sent)
    assert STUDY in ward.listed(state=["reported"])
    with pytest.raises(ReportedElsewhereError):
        ward.save(ward.current(STUDY), "Clear.")
    film(ward, LATER)
    assert ward.prior(LATER) is None and not list(read_returned(ward.store.database))
    ward.wait(1)
    assert ward.hear(final("ACC1", "", status="X")) == ["AA"]
    assert ward.listed()[STUDY].state == "unread"


def test_a_pdf_replaces_no_text_of_theirs_or_ours(ward):
    both(ward, "images", final("ACC1", "Left mass."))
    ward.wait(1)
    ward.hear(pdf("ACC1"))
    film(ward, LATER)
    assert ward.prior(LATER).text == "Left mass."
    ward.save(ward.current(LATER), "Clear.")
    assert ward.hear(pdf("ACC2")) == ["AA"]
    assert ward.store.record(ward.current(LATER)).final is None


@either_order
def test_the_hospitals_final_ends_the_study_here_and_is_the_next_prior(ward, first):
    both(ward, first, final("ACC1", "Mass.", status="P"), *[final("0ACC1", "Left mass.")] * 2)
    assert not ward.listed() and STUDY in ward.listed(state=["reported"])
    with pytest.raises(ReportedElsewhereError):
        ward.save(ward.current(STUDY), "Clear.")
    assert len(list(read_returned(ward.store.database))) == 1
    ward.wait(400 * DAY)
    film(ward, LATER)
    assert (ward.prior(LATER).source, ward.prior(LATER).text) == ("hospital", "Left mass.")
    ward.hear(final("ACC1", "ADDENDUM: It is on the right.", status="C"))
    assert ward.prior(LATER).text == "Left mass.\n\nADDENDUM: It is on the right."


@pytest.mark.parametrize("undone", ["in error", "rejected"])
def test_a_final_that_is_taken_back_is_no_prior(ward, undone):
    file = film(ward)
    film(ward, LATER)
    ward.hear(final("ACC1", "Mass."))
    assert ward.prior(LATER).text == "Mass."
    ward.wait(1)
    if undone == "rejected":
        ward.push(rejection_note(file))
        ward.work()
    else:
        ward.hear(final("ACC1", "", status="Entered in error"))
        assert ward.listed()[STUDY].state == "unread"
    assert ward.prior(LATER) is None


def test_our_own_report_coming_back_neither_bars_nor_replaces_an_amendment(ward):
    film(ward)
    signed = ward.save(ward.current(STUDY), "No mass.")
    ward.work()
    assert ward.hear(ward.received[0].encode(), final("ACC1", "FINDINGS: No~mass.")) == ["AA"] * 2
    ward.save(signed, "Left mass.")
    film(ward, LATER)
    assert ward.prior(LATER).source == "signed" and "Left mass." in ward.prior(LATER).text


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("No mass.", "No mass. Small left pneumothorax."),
        ("Left pneumothorax.", "No left pneumothorax."),
        ("6 mm nodule.", "16 mm nodule."),
        ("Left effusion.", "Left effusion. Large right effusion."),
    ],
)
def test_the_hospitals_correction_of_our_report_is_the_prior(ward, ours, theirs):
    film(ward)
    ward.save(ward.current(STUDY), ours)
    ward.hear(final("ACC1", theirs))
    film(ward, LATER)
    assert ward.prior(LATER).text == theirs


def test_the_hospitals_addendum_is_added_to_our_report_though_it_gives_only_its_day(ward):
    film(ward)
    signed = ward.save(ward.current(STUDY), "Left mass.")
    day = f"{signed.report.created:%Y%m%d}"
    ward.hear(final("ACC1", "Old news.", issued="20000101"))
    film(ward, LATER)
    assert ward.prior(LATER).source == "signed"
    ward.hear(final("ACC1", "Rib fracture.", status="A", issued=day))
    assert ward.prior(LATER).text == f"{signed.report.text}\n\nADDENDUM:\nRib fracture."


FIRST = "FINDINGS: Left mass.\nIMPRESSION: Mass."


@pytest.mark.parametrize(
    ("status", "text", "now"),
    [
        ("A", "Told Dr Roe.", f"{FIRST}\n\nADDENDUM:\nTold Dr Roe."),
        ("C", "ADDENDUM\nIMPRESSION: Edema.", f"{FIRST}\n\nADDENDUM\nIMPRESSION: Edema."),
        ("Addendum", f"ADDENDUM: Edema.\n{FIRST}", f"ADDENDUM: Edema.\n{FIRST}"),
        ("C", "Edema.", "Edema."),
    ],
)
def test_an_addendum_loses_nothing_of_the_report(ward, status, text, now):
    film(ward)
    ward.hear(final("ACC1", FIRST, issued="29990101"))  # a sender's clock may be ahead
    for issued in ("29990102", ""):
        ward.wait(1)
        ward.hear(final("ACC1", text, status=status, issued=issued))
    film(ward, LATER)
    assert ward.prior(LATER).text == now


def test_a_void_signature_does_not_let_a_second_final_through(ward):
    film(ward)
    ward.save(ward.current(STUDY), "Clear.")
    film(ward, patient="B")
    ward.hear(final("ACC1", "Mass.", "B"))
    assert STUDY in ward.listed(state=["reported"])
    with pytest.raises(ReportedElsewhereError):
        ward.save(ward.current(STUDY), "Clear.")


def test_a_correction_reaches_the_worklist_the_chart_and_the_priors(ward):
    film(ward, PatientName="Doe^John", PatientBirthDate="19000101")
    ward.receiver = "down"
    ward.save(ward.current(STUDY), "Mass.")
    first, second = correction("A", "Lee^Al"), correction("A", "Lee^Alan^^Jr", "196103041200", "M")
    ward.hear(first, second, first)
    assert ward.listed(q="alan")[STUDY].patient.patient_name == "Lee^Alan^^^Jr"
    ward.receiver = "up"
    ward.wait(100)
    film(ward, LATER, PatientName="Lee^Alan", PatientBirthDate="19610304")
    assert "|Lee^Alan^^Jr^^^^A||19610304|M" in ward.received[0]
    assert "Mass." in ward.prior(LATER).text


@pytest.mark.parametrize("stranger", ["before", "after"])
def test_a_correction_does_not_make_a_stranger_the_patient(ward, stranger):
    film(ward, LATER, PatientName="Lee^Al", PatientBirthDate="19610304")
    details = {"PatientName": "Kay^Eve", "PatientBirthDate": "19900101"}
    both(
        ward,
        "images" if stranger == "before" else "message",
        correction("A", "Lee^Al", "19610304"),
        **details,
    )
    ward.save(ward.current(STUDY), "Mass.")
    ward.work()
    assert ward.listed()[STUDY].patient.patient_name == "Kay^Eve" and ward.prior(LATER) is None


@pytest.mark.parametrize("elsewhere", [False, True])
def test_merged_patients_share_their_priors(database_url, monkeypatch, elsewhere):
    with closing(Ward(database_url, monkeypatch)) as ward:
        film(ward, PatientName="Trauma^One", PatientBirthDate="19000101")
        ward.hear(final("ACC1", "Mass.")) if elsewhere else ward.save(ward.current(STUDY), "Mass.")
        ward.wait(40 * DAY)
        film(ward, LATER, "C", PatientName="Lee^Al", PatientBirthDate="19610304")
        ward.hear(order("ACC2", "C"), merge("A", "B^^^GENERAL^MR"))
        assert ward.prior(LATER) is None
        ward.hear(merge("B^^^GENERAL^MR", "77^^^SSA^SS~C^^^GENERAL^MR", "Lee^Al", "19610304"))
        assert "Mass." in ward.prior(LATER).text
        ward.wait(40 * DAY)
        film(ward, "1.3", "C", PatientName="Lee^Al")
        assert "Mass." in ward.prior("1.3").text


@pytest.mark.parametrize(
    ("name", "born", "listed"),
    [("Trauma^One", "19000101", "B"), ("Lee^Al", "19610304", "B"), ("Kay^Eve", "19900101", "A")],
)
def test_a_late_film_under_a_merged_number_moves_unless_it_is_a_strangers(ward, name, born, listed):
    film(ward, PatientName="Trauma^One", PatientBirthDate="19000101")
    ward.save(ward.current(STUDY), "Mass.")
    ward.hear(merge("A", "B", "Lee^Al", "19610304"))
    film(ward, LATER, PatientName=name, PatientBirthDate=born)
    ward.hear(merge("A", "B", "Lee^Al", "19610304"), correction("A", name, born))
    assert ward.listed()[LATER].patient.patient_id == listed
    assert (ward.prior(LATER) is not None) == (listed == "B")


def test_each_former_number_of_a_merge_counts_in_whichever_field(ward):
    film(ward)
    film(ward, LATER, "B")
    merged = message("ADT^A40", "PID||C|||Lee^Al||1961-03-04", "MRG|A", "MRG||||B")
    assert ward.hear(merged, correction("C", "Lee^Al", "1961")) == ["AA"] * 2
    now = {(row.patient.patient_id, row.patient.birth_date) for row in ward.listed().values()}
    assert now == {("C", "19610304")}


def test_a_number_that_counts_up_is_a_real_one(ward):
    film(ward, patient="123456")
    assert ward.hear(final("ACC1", "Mass.", "123456"), correction("123456", "Lee^Al")) == ["AA"] * 2
    film(ward, LATER, "123456")
    assert ward.prior(LATER).text == "Mass."


def test_a_merge_keeps_a_signature_also_when_the_pacs_sends_the_film_again(ward):
    film(ward)
    ward.save(ward.current(STUDY), "First.")
    signed = ward.current(STUDY)
    ward.hear(merge("A", "B", "Lee^Al"))
    film(ward, patient="B", PatientName="Lee^Al")
    assert ward.current(STUDY) == signed and ward.listed()[STUDY].patient.patient_id == "B"
    ward.save(signed, "Second.")
    ward.work()
    assert patient_of(ward.received[-1]) == "B"
    ward.hear(merge("B", "A"))
    assert ward.listed()[STUDY].patient.patient_id == "A"


def test_a_number_of_another_issuer_is_another_patients(ward):
    film(ward, IssuerOfPatientID="GENERAL")
    film(ward, LATER, "77")
    ward.hear(merge("A^^^NORTH", "B^^^NORTH"), correction("77^^^SSA^SS~C", "Lee^Al"))
    assert {
        (row.patient.patient_id, row.patient.patient_name) for row in ward.listed().values()
    } == {("A", ""), ("77", "")}


def test_what_is_not_kept_is_not_acknowledged(ward, monkeypatch):
    refused = [
        message("ADT^A01", pid("A")),
        message("SIU^S12", pid("A")),
        message("ORM^O01", pid("A"), "ORC|NW"),
        order("ACC1", control="ZZ"),
        merge("UNKNOWN", "A"),
        correction("0", "Lee^Al"),
        correction("A", "Lee^Al", "03/04/1961"),
        final("ACC1", "Mass.", status=""),
        final("ACC1", "See notes"),
        final("ACC1", "Mass.", status="Frobbed"),
        order("ACC1") + final("", "Mass."),
        b"MSH|",
    ]
    assert ward.hear(*refused) == ["AE"] * len(refused)
    assert rows(ward, "orders", "patients", "returned_reports") == [0, 0, 0]

    def down(*_):
        raise StoreUnavailableError("The database is unavailable.")

    monkeypatch.setattr("cxrdraft.store.feed.transaction", down)
    assert ward.hear(order("ACC1"), final("ACC1", "Mass."), merge("A", "B")) == ["AR"] * 3


def test_a_damaged_message_is_taken_or_refused_and_never_fails(ward):
    film(ward)
    chance = random.Random(1)
    whole = [
        order("ACC1", reason="a^b"),
        final("ACC1", "Mass."),
        merge("A^^^G&1.2", "B", "L^A", "1961"),
    ]
    for data in whole * 50:
        at, junk = chance.randrange(len(data)), chance.choice(b'|^~\\&\r\n\0\xff"')
        damaged = data[:at] + bytes([junk]) * chance.randrange(3) + data[at + chance.randrange(9) :]
        assert ward.hear(damaged) != ["AR"], damaged


def test_what_concerns_no_study_here_expires(database_url, monkeypatch):
    with closing(Ward(database_url, monkeypatch)) as ward:
        film(ward)
        ward.hear(order("ACC1"), order("CT9", "Z", placer="P9"), final("CT9", "Normal.", "Z"))
        ward.hear(correction("A", "Lee^Al"), correction("Z", "Kay^Eve"))
        ward.save(ward.current(STUDY), "Clear.")
        ward.wait(31 * DAY)
        assert rows(ward, "orders", "patients", "returned_reports", "messages") == [2, 1, 0, 0]
