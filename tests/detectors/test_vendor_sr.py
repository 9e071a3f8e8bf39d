"""A vendor's TID 1500 SR. highdicom writes these: no vendor's own has been tried."""

import pytest
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from cxrdraft import Options, exchange
from cxrdraft.detectors.panel import Panel
from detector_samples import (
    ABSENT,
    ACME,
    PNEUMOTHORAX,
    PRESENCE,
    PRESENT,
    group,
    vendor_sr,
    with_detectors,
    written,
)
from drafts import listed
from pacs_samples import filed_report, film

FILM, SECOND = film("1.2.3"), film("1.2.3", offset=1)
APEX = (0.6, 0.1, 0.85, 0.3)


@pytest.fixture(scope="module")
def reading(drafter, tmp_path_factory):
    return with_detectors(drafter, tmp_path_factory.mktemp("acme"), ACME)


@pytest.fixture(scope="module")
def exam(drafter):
    return drafter.read([FILM])


@pytest.fixture(scope="module")
def scores(reading, exam):
    def read(*documents):
        given = reading.detectors.ask(exam, [FILM], documents).given
        return {s.name: round(s.probability, 3) for s in given[0].scores} if given else None

    return read


def test_an_sr_among_the_files_gives_a_finding_its_score_and_its_place(reading):
    report = reading.draft([vendor_sr(FILM, group(PNEUMOTHORAX, 96, FILM, APEX)), FILM])
    found = listed(report)["pneumothorax"]
    assert (found.opinions[-1].state, found.probability, found.side) == ("present", 0.96, "left")
    assert found.region.image == 1 and found.region.box == pytest.approx(APEX, abs=0.06)
    assert found.state == ("indeterminate" if found.opinions[0].state == "absent" else "present")
    assert "Not analysed" not in report.text


def test_a_side_is_read_from_the_finding_site(reading):
    sr = vendor_sr(FILM, group("Pleural effusion", 95, side=codes.SCT.Right))
    assert listed(reading.draft([FILM, sr]))["pleural_effusion"].side == "right"


def test_the_ways_to_say_found_and_not_found(scores):
    nodule, edema = Code("n", "99ACME", "Nodule"), Code("e", "99ACME", "Edema")
    groups = [
        group(Code("36118008", "SCT", "Neumotórax"), 12),
        group("Atelectasis"),
        group("Cardiomegaly", evaluations=[(PRESENCE, ABSENT)]),
        group("Fracture", 30, evaluations=[(PRESENCE, PRESENT)]),
        group("Mass", 80, evaluations=[(Code("c", "99ACME", "Calcified"), codes.SCT.No)]),
        group(None, evaluations=[(nodule, PRESENT), (edema, ABSENT)]),
    ]
    assert scores(vendor_sr(FILM, *groups)) == {
        **{"pneumothorax": 0.12, "Atelectasis": 1, "Cardiomegaly": 0, "Fracture": 0.5},
        **{"Mass": 0.8, "Nodule": 1, "Edema": 0},
    }


def test_a_later_sr_replaces_only_the_one_that_it_names(scores):
    first = vendor_sr(FILM, group("Nodule", 90))
    assert scores(first, vendor_sr(FILM, group("Edema", 5))) == {"Nodule": 0.9, "Edema": 0.05}
    assert scores(first, vendor_sr(FILM, group("Nodule", 5), replaces=first)) == {"Nodule": 0.05}


def test_what_is_not_this_vendors_word_on_this_film_is_passed_over(scores):
    found = group("Nodule", 90)
    whole = vendor_sr(FILM, found)
    for stranger in (
        vendor_sr(FILM, found, Manufacturer="Other"),
        vendor_sr(FILM, found, PatientID="MRN-43"),
        vendor_sr(FILM, found, StudyInstanceUID="1.2.4"),
        vendor_sr(SECOND, found),
        vendor_sr(FILM, group("Nodule", 900)),
        filed_report(FILM, "Nodule.", Manufacturer="Acme"),
        whole[:-200],
        b"not DICOM",
    ):
        assert scores(stranger) is None


def test_our_own_sr_is_never_a_detectors(drafter, exam, tmp_path):
    ours = exchange.render("sr-tid1500", drafter.draft(FILM, Options()), exam.identity)
    file = written(tmp_path, name="Any", sr={"manufacturer": "c"})
    assert not Panel.open(file, drafter.model, "cpu").reads(ours)


def test_an_sr_of_one_film_denies_nothing_on_another(reading):
    sr = vendor_sr(FILM, group("Cardiomegaly", 1), group("Fracture", 95))
    one, both = (listed(reading.draft([*films, sr])) for films in ([FILM], [FILM, SECOND]))
    assert [f["cardiomegaly"].decided_by for f in (one, both)] == ["detector", "model"]
    assert both["fracture"].state == "present"
