"""Against a real provider, a real Orthanc and a real MLLP listener."""

import time
from base64 import urlsafe_b64encode
from hashlib import sha256

import httpx
import pytest
from pydicom.uid import generate_uid

from pacs_samples import faults, film, read, texts
from pacs_servers import orthanc, ris
from serving import free_port, serving, until
from signing.sign_on import browser, provider, sign_on, to_callback

AUDIENCE = "urn:cxrdraft"
STRANGER = {"name": None, "authenticated": False, "can_sign": False, "sign_on": True}


@pytest.fixture(scope="module")
def oidc():
    with provider(free_port()) as settings:
        yield settings | {"oidc_audience": AUDIENCE, "oidc_viewers": "groups=staff"}


@pytest.fixture(scope="module")
def hospital(drafter, oidc, tmp_path_factory):
    with orthanc(tmp_path_factory.mktemp("orthanc"), oidc["public_url"]) as pacs, ris() as listener:
        peers = {"pacs_url": pacs.dicomweb_url, "mllp_address": listener.address}
        own = {"api_keys": "key", "settle_seconds": 0, "organization": "General Hospital"}
        with serving(drafter, **oidc, **peers, **own) as service:
            yield service, pacs, listener


@pytest.fixture
def client(hospital):
    with browser(hospital[0].url) as opened:
        yield opened


def me(client, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return client.get("/auth/me", headers=headers).json()


def test_from_orthanc_through_sign_on_to_a_verified_sr_and_an_acknowledged_oru(hospital, client):
    service, pacs, listener = hospital
    study = generate_uid()

    def delivered():
        until(lambda: service.client.get(f"/inbox/{study}").json().get("state") == "done")
        return {read(file).SOPInstanceUID: file for file in pacs.reports(study)}

    def save(**edit):
        headers = {"If-Match": client.get(f"{report}/current").headers["etag"]}
        saved = client.post(f"{report}/versions", json=edit, headers=headers)
        assert saved.status_code == 201, saved.text
        return saved.json()

    pacs.store([film(study, PlacerOrderNumberImagingServiceRequest="ORDER-7")])
    (draft_uid,) = delivered()
    back = sign_on(client, "jane", f"/auth/login?next=?study={study}")
    assert back.headers["location"] == f"{service.url}/?study={study}"
    (row,) = client.get("/worklist").json()["rows"]
    report = f"/reports/{row['report_id']}"
    edited = save(findings=["Large left pneumothorax."], mend=True)
    save(settled={question["finding"]: "absent" for question in edited["questions"]}, sign=True)

    ((final_uid, file),) = ((uid, f) for uid, f in delivered().items() if uid != draft_uid)
    sr = read(file)
    assert faults(file) == []
    assert (sr.VerificationFlag, sr.CompletionFlag) == ("VERIFIED", "COMPLETE")
    (observer,) = sr.VerifyingObserverSequence
    assert observer.VerifyingObserverName == "Röe^Jane"
    assert observer.VerifyingOrganization == "General Hospital"
    assert "Large left pneumothorax." in texts(sr) and predecessor(sr) == draft_uid

    save(findings=["Large right pneumothorax."], mend=True)
    assert save(settled="pneumothorax:present:right", sign=True)["status"] == "amended"
    (amended,) = (f for uid, f in delivered().items() if uid not in (draft_uid, final_uid))
    assert predecessor(read(amended)) == final_uid
    orders = [message.split("\r")[2].split("|") for message in listener.messages]
    assert [(obr[2], obr[25]) for obr in orders] == [("ORDER-7", status) for status in "FC"]
    assert "Large left pneumothorax." in listener.messages[0]

    captures = [client.post(f"{report}/capture").json()["sop_uid"] for _ in range(2)]
    query = {"Level": "Instance", "Query": {"StudyInstanceUID": study, "SeriesNumber": "9003"}}
    (found,) = pacs.client.post("/tools/find", json=query).json()
    picture = read(pacs.client.get(f"/instances/{found}/file").content)
    assert captures == [picture.SOPInstanceUID] * 2
    signatures = client.get("/audit?action=signed").json()
    assert [(entry["actor"], entry["subject"]) for entry in signatures] == [
        ("Röe^Jane", "jane")
    ] * 2


def predecessor(sr):
    (series,) = sr.PredecessorDocumentsSequence[0].ReferencedSeriesSequence
    return series.ReferencedSOPSequence[0].ReferencedSOPInstanceUID


def test_signing_out_ends_the_session_and_the_next_user_is_asked_who_they_are(client):
    assert (me(client), client.get("/worklist").status_code) == (STRANGER, 401)
    cookies = sign_on(client, "jane").headers["set-cookie"]
    assert "HttpOnly" in cookies and "SameSite=lax" in cookies
    assert (me(client)["name"], me(client)["can_sign"]) == ("Röe^Jane", True)
    old = {"Cookie": f"cxrdraft_session={client.cookies['cxrdraft_session']}"}
    assert client.post("/auth/logout").status_code == 204
    assert client.get("/auth/me", headers=old).json() == STRANGER
    assert "prompt=login" in client.get("/auth/login").headers["location"]


def test_a_viewer_only_looks_until_the_session_expires(client, monkeypatch):
    sign_on(client, "clerk")
    assert (me(client)["name"], me(client)["can_sign"]) == ("Front Desk", False)
    assert me(client)["view_only"]
    foreign = client.post("/auth/logout", headers={"Origin": "http://other.example"})
    assert (foreign.status_code, foreign.json()["code"]) == (403, "foreign_origin")
    own = {"Origin": str(client.base_url).rstrip("/")}
    assert client.get("/worklist", headers=own).status_code == 200
    for path in ("/reports/1/versions", "/dicomweb/studies", "/report", "/deliveries/parked/retry"):
        assert client.post(path, json={}).json()["code"] == "view_only"
    assert client.get("/audit").json()["code"] == "not_a_reader"
    later = time.time() + 13 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert me(client) == STRANGER


def test_one_whom_no_group_names_sees_nothing(client):
    refused = sign_on(client, "porter")
    assert (refused.status_code, refused.json()["code"]) == (403, "not_admitted")
    assert (me(client), client.get("/worklist").status_code) == (STRANGER, 401)
    assert "prompt=login" in client.get("/auth/login").headers["location"]


def test_a_callback_serves_once_and_only_the_browser_that_began(client):
    url = to_callback(client, "/auth/login?next=//other.example/", "jane")
    before = httpx.Cookies(client.cookies)
    with browser(client.base_url) as other:
        assert other.get(url).json()["code"] == "sign_on_failed"
        assert client.get(url).headers["location"].rstrip("/") == str(client.base_url).rstrip("/")
        other.cookies = before
        assert "invalid_grant" in other.get(url).json()["detail"]
    assert "access_denied" in client.get("/auth/callback?error=access_denied").json()["detail"]


def test_bearer_tokens(client, oidc, monkeypatch):
    def token(**form):
        answer = client.post(f"{oidc['oidc_issuer']}/token", data=form, auth=("cxrdraft", "secret"))
        return answer.json()["access_token"]

    verifier = "v" * 43
    shared = {"redirect_uri": f"{oidc['public_url']}/auth/callback", "resource": AUDIENCE}
    asked = shared | {
        "client_id": "cxrdraft",
        "response_type": "code",
        "scope": "openid reports",
        "code_challenge": urlsafe_b64encode(sha256(verifier.encode()).digest()).decode()[:-1],
        "code_challenge_method": "S256",
    }
    back = to_callback(client, httpx.URL(f"{oidc['oidc_issuer']}/auth", params=asked), "jane")
    code = {"code": back.params["code"], "code_verifier": verifier}
    reader = token(grant_type="authorization_code", **code, **shared)
    machine = token(grant_type="client_credentials", resource=AUDIENCE)
    assert (me(client, reader)["name"], me(client, reader)["can_sign"]) == ("Röe^Jane", True)
    assert (me(client, machine)["name"], me(client, machine)["can_sign"]) == ("cxrdraft", False)

    elsewhere = token(grant_type="client_credentials", resource="urn:other")
    spliced = f"{reader.rpartition('.')[0]}.{machine.rpartition('.')[2]}"
    for refused in (elsewhere, spliced, "a.b.c", "..", "e30.e30.", "W10.W10.x"):
        assert me(client, refused) == STRANGER
    later = time.time() + 2 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert me(client, reader) == STRANGER


def test_while_the_provider_is_down_keys_work_and_sign_on_says_so(drafter):
    with provider(free_port()) as stopped:
        pass
    with serving(drafter, **stopped, api_keys="key") as service:
        assert service.client.get("/worklist").status_code == 200
        answer = service.client.get("/auth/login")
        assert (answer.status_code, answer.json()["code"]) == (503, "sign_on_unavailable")
