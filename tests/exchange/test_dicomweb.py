import asyncio
import json
import ssl
import subprocess
from contextlib import aclosing, nullcontext
from urllib.parse import parse_qs, urlsplit

import pytest

from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.exchange.transport.dicomweb import DicomWeb, Retrieved
from cxrdraft.exchange.transport.peers import Peer, PeerError
from cxrdraft.exchange.transport.tokens import ClientCredentials, FixedToken, TokenFile
from pacs_servers import DRIP, peer
from serving import program


@pytest.fixture
def pacs():
    with peer() as scripted:
        yield scripted


def call(url, method, *arguments, auth=None, ca_file=None, timeout=30, **keys):
    async def run():
        async with DicomWeb(url, Peer("The PACS", timeout, auth, ca_file)) as archive:
            return await getattr(archive, method)(*arguments, **keys)

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("method", "drops", "sent"), [("GET", 1, 2), ("GET", 9, 2), ("POST", 1, 1)]
)
def test_only_a_get_is_repeated_when_its_connection_is_closed(pacs, method, drops, sent):
    def answer(request):
        if len(pacs.requests) <= drops:
            raise ConnectionAbortedError
        return 200, {}, b"whole"

    async def ask():
        async with aclosing(Peer("The PACS", 30)) as client:
            return await client.request(method, pacs.url, {})

    pacs.answer = answer
    with pytest.raises(PeerError) if drops >= sent else nullcontext():
        assert asyncio.run(ask()).succeeded
    assert len(pacs.requests) == sent


def parts(*files, status=200):
    body = b"".join(b"--b\r\nContent-Type: application/dicom\r\n\r\n%s\r\n" % f for f in files)
    return status, {"Content-Type": 'multipart/related; boundary="b"'}, body + b"--b--"


def matches(tag, values, headers=None):
    return (
        200,
        headers or {},
        json.dumps([{tag: {"vr": "UI", "Value": [v]}} for v in values]).encode(),
    )


def failure(reason):
    item = {"00081197": {"vr": "US", "Value": [reason]}}
    return json.dumps({"00081198": {"vr": "SQ", "Value": [item]}}).encode()


XML_FAILURE = b"""<NativeDicomModel xmlns="http://dicom.nema.org/PS3.19/models/NativeDICOM">
<DicomAttribute tag="00081198"><Item number="1"><DicomAttribute tag="00081197">
<Value number="1">%d</Value></DicomAttribute></Item></DicomAttribute></NativeDicomModel>"""


def test_a_study_is_asked_for_as_it_is_stored(pacs):
    pacs.answer = parts(b"one\r\n\r\n", b"two")
    answer = call(f"{pacs.url}/root/", "retrieve", "1.2.3", 1000, auth=FixedToken("secret"))
    assert answer == Retrieved([b"one\r\n\r\n", b"two"], complete=True)
    (request,) = pacs.requests
    assert request.path == "/root/studies/1.2.3"
    assert request.headers["Authorization"] == "Bearer secret"
    assert request.headers["Accept"].endswith("transfer-syntax=*")


@pytest.mark.parametrize(
    "uid", ["", ".", "..", "1/../2", "1.2?x", "1.2#", "1%2F2", "1.2\n", "1..2", "٢.٣", "1" * 65]
)
def test_only_a_uid_is_ever_put_in_the_path(pacs, uid):
    with pytest.raises(RefusalError, match="Study Instance UID"):
        call(pacs.url, "retrieve", uid, 100)
    assert pacs.requests == []


@pytest.mark.parametrize("status", [301, 302, 307, 308])
@pytest.mark.parametrize("request_", [("retrieve", "1.2", 100), ("store", b"file")])
def test_a_redirect_is_not_followed(pacs, status, request_):
    with peer() as other:
        pacs.answer = (status, {"Location": other.url}, b"")
        with pytest.raises(PeerError, match="redirect"):
            call(pacs.url, *request_)
        assert other.requests == []


def test_a_proxy_in_the_environment_is_not_used(pacs, monkeypatch):
    with peer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        call(pacs.url, "retrieve", "1.2", 100)
        assert (len(pacs.requests), proxy.requests) == (1, [])


def test_a_study_over_the_limit_is_refused(pacs):
    pacs.answer = (200, {}, bytes(101))
    with pytest.raises(RefusalError) as raised:
        call(pacs.url, "retrieve", "1.2", 100)
    assert raised.value.code == "too_large"


@pytest.mark.parametrize(
    ("status", "body", "outcome"),
    [
        (200, b'{"00081198": {"vr": "SQ"}, "00081199": {"vr": "SQ", "Value": [{}]}}', "stored"),
        (200, b"", "stored"),
        (200, b'{"00081190": {"vr": "UR"}}', "stored"),
        (202, b'{"00081199": {"vr": "SQ", "Value": [{"00081196": {}}]}}', "stored"),
        (409, failure(45070), "stored"),
        (202, failure(0x0111), "stored"),
        (409, XML_FAILURE % 0x0111, "stored"),
        (409, b"The instance is already stored.", "stored"),
        (202, b'{"00081198": {"Value": [{"00081197": {}}]}, "00081199": {"vr": "SQ"}}', "lasting"),
        (200, XML_FAILURE % 0x0122, "lasting"),
        (409, b"{}", "lasting"),
        (400, b"", "lasting"),
        (413, b"", "lasting"),
        (415, b"", "lasting"),
        (409, failure(0xA700), "passing"),
        (409, failure(0xA771), "lasting"),
        (409, failure(0xA778), "lasting"),
        (409, failure(45071), "passing"),
        (200, b"<html>Please sign in</html>", "passing"),
        (202, b"", "passing"),
        *((status, b"", "passing") for status in (401, 404, 408, 429, 500, 503)),
    ],
)
def test_only_a_receipt_counts_as_stored(pacs, status, body, outcome):
    pacs.answer = (status, {}, body)
    if outcome == "stored":
        call(pacs.url, "store", b"file")
        assert b"\r\n\r\nfile\r\n--" in pacs.requests[0].body
    else:
        with pytest.raises(PeerError, match=str(status)) as raised:
            call(pacs.url, "store", b"file")
        assert raised.value.lasting == (outcome == "lasting")


@pytest.mark.parametrize(
    "request_", [("retrieve", "1.2", 10**6), ("store", b"file"), ("search_studies",)]
)
def test_a_pacs_that_drips_bytes_meets_the_deadline(pacs, request_):
    pacs.answer = (200, {}, DRIP)
    with pytest.raises(PeerError, match="did not answer in time"):
        call(pacs.url, *request_, timeout=0.3)


def test_a_part_is_not_taken_for_the_whole(pacs):
    pacs.answer = parts(b"one", status=206)
    assert call(pacs.url, "retrieve", "1.2", 1000) == Retrieved([b"one"], complete=False)


@pytest.mark.parametrize("status", [400, 403, 404, 405, 501])
def test_an_archive_that_serves_only_series_is_pulled_by_series(pacs, status):
    served = {
        "/studies/1.2/series": matches("0020000E", ["1.2.1", "../x", "1.2.2"]),
        "/studies/1.2/series/1.2.1": parts(bytes(200)),
        "/studies/1.2/series/1.2.2": parts(b"two"),
    }
    pacs.answer = lambda request: served.get(urlsplit(request.path).path, (status, {}, b""))
    assert call(pacs.url, "retrieve", "1.2", 1000) == Retrieved([bytes(200), b"two"])
    with pytest.raises(RefusalError, match="over"):
        call(pacs.url, "retrieve", "1.2", 248)
    served["/studies/1.2/series/1.2.1"] = (404, {}, b"")
    assert call(pacs.url, "retrieve", "1.2", 1000) == Retrieved([b"two"], complete=False)


@pytest.mark.parametrize(("most", "offsets", "found"), [(100, 1, 230), (40, 1, 230), (100, 0, 100)])
def test_a_search_is_read_to_its_end(pacs, most, offsets, found):
    uids = [f"1.{number}" for number in range(230)]

    def page(request):
        start = int(parse_qs(urlsplit(request.path).query)["offset"][0]) * offsets
        more = {"Warning": "299 pacs: There are additional results"} if most < 100 else {}
        return matches("0020000D", uids[start : start + most], more)

    pacs.answer = page
    studies = call(pacs.url, "search_studies", PatientID="a&b c")
    assert [study.StudyInstanceUID for study in studies] == uids[:found]
    assert pacs.requests[0].path.startswith("/studies?PatientID=a%26b%20c&")


@pytest.mark.parametrize("body", [b"<html>", b'{"error": 1}', b"[1]", b'[{"x": {}}]', b"7"])
def test_a_search_that_gets_something_else_is_an_error(pacs, body):
    pacs.answer = (200, {}, body)
    with pytest.raises(PeerError, match="DICOM JSON"):
        call(pacs.url, "search_studies")


def test_a_token_file_is_read_anew(pacs, tmp_path):
    auth = TokenFile(tmp_path / "token")
    with pytest.raises(PeerError, match="token file"):
        call(pacs.url, "store", b"file", auth=auth)
    (tmp_path / "token").write_text("first", "utf-16")
    with pytest.raises(PeerError, match="must be UTF-8"):
        call(pacs.url, "store", b"file", auth=auth)
    for token in ("first\r\n", "second"):
        (tmp_path / "token").write_text(token)
        call(pacs.url, "store", b"file", auth=auth)
    assert [r.headers["Authorization"] for r in pacs.requests] == ["Bearer first", "Bearer second"]


def test_an_oauth_token_is_kept_until_it_expires_or_is_refused(pacs):
    def grant(token, life):
        return 200, {}, json.dumps({"access_token": token, "expires_in": life}).encode()

    with peer() as issuer:
        auth = ClientCredentials(issuer.url.replace("//", "//id:secret@"), "dicom")
        for token, life in [("a", 0), ("b", "3600"), ("c", 3600)]:
            issuer.answer = grant(token, life)
            call(pacs.url, "store", b"file", auth=auth)
        pacs.answer = lambda r: (401 if r.headers["Authorization"] == "Bearer b" else 200, {}, b"")
        call(pacs.url, "store", b"file", auth=auth)
        assert [r.headers["Authorization"][-1] for r in pacs.requests] == list("abbbc")
        assert pacs.requests[-1].body == pacs.requests[-2].body
        assert issuer.requests[0].body == b"grant_type=client_credentials&scope=dicom"
        assert issuer.requests[0].headers["Authorization"] == "Basic aWQ6c2VjcmV0"
        issuer.answer = (400, {}, b'{"error": "invalid_client"}')
        with pytest.raises(PeerError, match="OAuth server answered 400") as raised:
            call(pacs.url, "store", b"file", auth=ClientCredentials(issuer.url, None))
        assert not raised.value.lasting


def test_an_error_holds_neither_password_nor_uid(pacs):
    pacs.answer = (401, {}, b"")
    with pytest.raises(PeerError) as raised:
        call(pacs.url.replace("//", "//user:secret@"), "retrieve", "1.2.3", 100)
    assert str(raised.value) == "The PACS answered 401. Check its credentials."
    assert pacs.requests[0].headers["Authorization"] == "Basic dXNlcjpzZWNyZXQ="


def test_a_hospital_certificate_is_trusted_only_when_configured(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pacs"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *request.split(), *files], check=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    with peer(tls) as pacs:
        with pytest.raises(PeerError, match="not trusted"):
            call(pacs.url, "store", b"file")
        call(pacs.url, "store", b"file", ca_file=certificate)
        assert len(pacs.requests) == 1
    with pytest.raises(CxrdraftError, match="no PEM certificate"):
        Peer("The PACS", 1, ca_file=key)
