"""The version routes, as two readers and a program use them."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from pydicom.uid import generate_uid

from cxrdraft.errors import CxrdraftError
from cxrdraft.service.settings import Settings
from drafts import SURE, draft_of
from pacs_samples import film as dicom
from pacs_samples import identity, lateral, read, related
from pacs_servers import peer
from serving import serving, until

JANE, OMAR = ({"Authorization": f"Bearer {key}"} for key in ("jane:1", "omar"))


@pytest.fixture(scope="module")
def webhook():
    with peer() as listening:
        yield listening


@pytest.fixture(scope="module")
def service(drafter, webhook):
    keys = {"api_keys": "program", "reader_keys": "Roe^Jane:jane:1, Poe^Omar:omar"}
    with serving(drafter, **keys, webhook_url=webhook.url, settle_seconds=0) as running:
        yield running


class Open:
    """A report in somebody's tab, which remembers the ETag that it last saw."""

    def __init__(self, service, report_id, key=JANE):
        self.client, self.id, self.key = service.client, report_id, key
        self.etag = self.get("current").headers["etag"]

    def get(self, path):
        return self.client.get(f"/reports/{self.id}/{path}", headers=self.key)

    def post(self, headers=(), **edit):
        headers = {**self.key, "If-Match": self.etag, **dict(headers)}
        return self.client.post(f"/reports/{self.id}/versions", json=edit, headers=headers)

    def save(self, **edit):
        saved = self.post(**edit)
        assert saved.status_code == 201, saved.text
        self.etag = saved.headers["etag"]
        return saved.json()

    def sign(self):
        questions = self.get("current").json()["questions"]
        return self.save(settled={q["finding"]: "absent" for q in questions}, sign=True)

    def authors(self):
        return [version["author"] for version in self.get("versions").json()]


@pytest.fixture
def kept(service, drafter, film):
    """Keeps a draft with these probabilities for a new study."""

    def keep(**chances):
        draft = draft_of(drafter, film, chances)
        return service.app.state.store.keep(draft, identity(generate_uid())).report.id

    return keep


def refusal(answer):
    return answer.status_code, answer.json()["code"]


def push(service, study, *files):
    service.client.post("/dicomweb/studies", **related(*files))
    until(lambda: service.client.get(f"/inbox/{study}").json()["state"] in ("done", "refused"))
    return service.client.get(f"/inbox/{study}").json()["report_id"]


def row(service, study):
    (found,) = service.client.get("/worklist", params={"q": f"A{study[-8:]}"}).json()["rows"]
    return found


def test_a_second_tab_is_told_and_nothing_is_lost(service, kept):
    jane = Open(service, kept())
    omar, draft = Open(service, jane.id, OMAR), service.client.get(f"/reports/{jane.id}").content
    saved = jane.save(settled="pneumothorax:present:left:small")
    assert (saved["version"], saved["status"], saved["urgent"]) == (1, "draft", True)
    stale = omar.post(indication="Cough")
    assert refusal(stale) == (412, "stale") and "Roe, Jane" in stale.json()["detail"]
    assert Open(service, jane.id, OMAR).save(indication="Cough")["urgent"]
    assert "It changes: indication." in jane.post(indication="Fever").json()["detail"]
    assert jane.authors() == ["cxrdraft", "Roe^Jane", "Poe^Omar"]
    assert jane.get("versions/1").json() == saved
    assert service.client.get(f"/reports/{jane.id}").content == draft


def test_retries_of_one_save_store_it_once_even_after_a_later_save(service, kept):
    tab = Open(service, kept())

    def attempt(_=None, indication="Fever"):
        return tab.post({"Idempotency-Key": "once"}, indication=indication)

    with ThreadPoolExecutor(3) as threads:
        answers = list(threads.map(attempt, range(3)))
    Open(service, tab.id, OMAR).save(indication="Cough")
    assert {(a.status_code, a.json()["version"]) for a in (*answers, attempt())} == {(201, 1)}
    assert refusal(attempt(indication="Other")) == refusal(tab.post()) == (412, "stale")
    assert len(tab.authors()) == 3


def test_what_is_refused_stores_nothing(service, kept):
    tab = Open(service, kept(pleural_effusion="open", cardiomegaly=SURE))
    answered = {"settled": {"pleural_effusion": "absent"}, "sign": True}
    assert refusal(Open(service, tab.id, {}).post(**answered)) == (403, "not_a_reader")
    assert refusal(tab.post(sign=True)) == (409, "open_questions")
    both = {"findings": ["Cardiomegaly."], "impression": ["The heart is normal in size."]}
    assert refusal(tab.post(**answered, **both)) == (409, "contradiction")
    assert refusal(tab.post({"If-Match": ""})) == (428, "missing_if_match")
    assert refusal(tab.post(finding=["Misspelt."])) == (422, "invalid_parameter")
    assert refusal(tab.post(settled="gout:present")) == (422, "unknown_finding")
    assert refusal(tab.post(restore=7)) == refusal(tab.get("versions/7"))
    assert refusal(tab.get("versions/7")) == (404, "report_not_found")
    preview = tab.client.post(f"/reports/{tab.id}/preview", json=answered).json()
    assert (preview["questions"], preview["status"], tab.authors()) == ([], "draft", ["cxrdraft"])
    assert tab.post({"If-Match": f"W/{tab.etag}"}, **answered).status_code == 201


def test_a_signed_report_is_corrected_by_an_amendment_and_all_is_audited(service, kept):
    tab = Open(service, kept())
    assert "NOTICES" in tab.get("current?format=text").text
    assert "NOTICES" not in tab.get("current?format=text&notices=false").text
    final = tab.save(sign=True)
    assert (final["status"], final["notices"]) == ("final", [])
    assert refusal(Open(service, tab.id, {}).post(indication="Cough")) == (403, "not_a_reader")
    sr = tab.get("current?format=sr")
    assert "ACC-9-final-v1.dcm" in sr.headers["content-disposition"]
    edited = tab.save(settled="pneumothorax:present")
    assert edited["status"] == "draft" and edited["notices"]
    assert read(tab.get("current?format=sr").content).VerificationFlag == "UNVERIFIED"
    amended = tab.save(restore=1, sign=True)
    assert amended["status"] == "amended" and amended["text"].endswith(final["text"])
    assert amended["text"].startswith(
        "AMENDED REPORT:\nThis replaces the report signed by Roe, Jane"
    )
    assert tab.get("versions/1?format=sr").content == sr.content
    log = service.client.get(f"/audit?report_id={tab.id}&actor=Roe^Jane", headers=OMAR).json()[::-1]
    assert [(e["action"], e["version"], e["detail"]) for e in log if e["detail"] != "text"] == [
        ("opened", 0, "json"),
        ("signed", 1, "final"),
        ("exported", 1, "sr"),
        ("changed", 2, None),
        ("exported", 2, "sr"),
        ("signed", 3, "amended"),
        ("exported", 1, "sr"),
    ]
    path = f"/audit?report_id={tab.id}&before={log[2]['id']}&limit=1"
    assert service.client.get(path, headers=OMAR).json() == [log[1]]
    assert refusal(service.client.get(path)) == (403, "not_a_reader")


def test_a_flag_is_overruled_on_the_record_and_what_is_sent_is_signed_as_sent(service, kept):
    tab = Open(service, kept())
    body = [line["text"] for line in tab.get("current").json()["sections"]["findings"]]
    sent = {"findings": [*body, "Left  pneumothorax [small]."], "impression": ["As above."]}
    assert refusal(tab.post(**sent, mend=True, sign=True)) == (409, "contradiction")
    final = tab.save(**sent, mend=True, sign=True, overrule=True)
    assert "\n".join(sent["findings"]) in final["text"] and final["contradictions"]
    (entry,) = service.client.get(f"/audit?report_id={tab.id}&action=signed", headers=JANE).json()
    assert "overruled" in entry["detail"]


def test_an_addendum_leaves_the_first_text_and_an_amendment_can_be_abandoned(service, kept):
    tab, late = Open(service, kept()), "On review there is a small left pneumothorax."
    assert (
        refusal(tab.post(addendum=late)) == refusal(tab.post(abandon=True)) == (409, "not_signed")
    )
    final = tab.save(sign=True)
    assert tab.save(settled="edema:present")["amends"]["version"] == 1
    assert refusal(tab.post(abandon=True, sign=True)) == (422, "invalid_parameter")
    back = tab.save(abandon=True)
    assert (back["status"], back["text"]) == ("final", final["text"])
    added = tab.save(addendum=late, sign=True)
    assert added["status"] == "amended" and added["urgent"]
    assert final["text"] in added["text"] and added["text"].endswith(late)
    (found,) = (each for each in added["findings"] if each["name"] == "pneumothorax")
    assert (found["state"], found["side"], found["stated"]) == ("present", "left", True)
    again = tab.save(addendum="Dr Lee was told.", sign=True)
    assert [each["text"] for each in again["sections"]["addenda"]] == [late, "Dr Lee was told."]


def test_edits_are_carried_over_within_a_study_alone(service, kept):
    study = generate_uid()
    first = Open(service, push(service, study, dicom(study)))
    first.save(indication="Fever", recommendations=["CT."])
    second = Open(service, push(service, study, dicom(study, offset=1)))
    assert "INDICATION:\nFever" in second.save(carry_over=first.id)["text"]
    assert refusal(second.post(carry_over=kept())) == (422, "invalid_parameter")


def test_a_further_frontal_is_unread_pointed_out_and_signed_as_an_amendment(service, webhook):
    study = generate_uid()
    first = Open(service, push(service, study, dicom(study)))
    first.sign()
    assert push(service, study, lateral(study)) == first.id
    sent = len(webhook.requests)
    second = Open(service, push(service, study, dicom(study, offset=1)))
    assert len(webhook.requests) == sent, "a draft followed the signed report"
    assert (row(service, study)["state"], row(service, study)["changed"]) == ("unread", True)
    earlier = second.get("current").json()["earlier"]
    assert earlier["message"] == "A frontal image has been added since this study was signed."
    assert first.get("current?format=hl7").status_code == 200
    assert refusal(first.post(sign=True)) == (409, "superseded")
    assert second.sign()["status"] == "amended"
    assert row(service, study)["state"] == "signed"


def test_after_a_correction_an_open_tab_keeps_its_edits_but_cannot_export_them(service):
    study, uid = generate_uid(), generate_uid()
    assert push(service, study, lateral(study)) is None
    refused = row(service, study)
    assert (refused["state"], refused["refusal"]["code"]) == ("refused", "lateral_view")
    tab = Open(service, push(service, study, dicom(study, SOPInstanceUID=uid)))
    name = {"SOPInstanceUID": uid, "PatientName": "Corrected^Name"}
    corrected = push(service, study, dicom(study, **name))
    superseded = tab.save(indication="Typed meanwhile")["superseded"]
    assert superseded["by"] == corrected and "corrected" in superseded["message"]
    for format in ("text", "sr", "fhir", "hl7"):
        assert refusal(tab.get(f"current?format={format}")) == (409, "superseded")
    assert row(service, study)["patient"]["patient_name"] == "Corrected^Name"


def test_a_png_is_signed_and_amended_for_the_patient_that_the_query_names(service, drafter, film):
    draft = draft_of(drafter, film)
    service.app.state.store.keep_upload(draft, None)
    tab = Open(service, draft.id)
    assert [tab.sign()["status"] for _ in range(2)] == ["final", "amended"]
    assert refusal(tab.get("current?format=sr")) == (422, "no_identity")
    final, amended = (tab.get(f"versions/{n}?format=fhir&patient_id=7").json() for n in (1, 2))
    assert (amended["id"], amended["status"]) == (final["id"], "amended")


@pytest.mark.parametrize(
    "values",
    [
        {"reader_keys": "s3cret"},
        {"reader_keys": "A^B:s3cret,C^D:s3cret"},
        {"reader_keys": "A^B:s3cret", "api_keys": "s3cret"},
        {"oidc_client_id": "s3cret"},
        {"oidc_client_id": "s3cret", "oidc_issuer": "http://a", "public_url": "http://b"},
        {"oidc_viewers": "s3cret"},
    ],
)
def test_readers_that_are_set_up_wrongly_are_explained_and_not_quoted(values):
    with pytest.raises(CxrdraftError, match=r"CXRDRAFT_(READER_KEYS|OIDC_)") as raised:
        Settings.load(**values)
    assert "s3cret" not in str(raised.value)
