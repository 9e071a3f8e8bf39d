import socket
import urllib.error
import urllib.request

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrdraft.service.http.problems import Problem
from cxrdraft.service.http.uploads import unpack
from serving import serving, until

DICOM_PART = b"Content-Type: application/dicom\r\n"
MIB = 1 << 20


def multipart(*parts, boundary=b"b0undary"):
    """A body of (headers, content) parts, with no CRLF before or after it."""
    opened = (b"--%s\r\n%s\r\n%s\r\n" % (boundary, headers, body) for headers, body in parts)
    return b"".join(opened) + b"--%s--" % boundary


def named(name):
    return b'Content-Disposition: form-data; name="%s"\r\n' % name


def chunks(data, size=50_000):
    return (data[start : start + size] for start in range(0, len(data), size))


@pytest.fixture(scope="module")
def expected(service, dicom, content):
    return content(service.client.post("/report", content=dicom))


def post(service, body, content_type=None, path="/report"):
    headers = {"Content-Type": content_type} if content_type else {}
    return service.client.post(path, content=body, headers=headers)


@pytest.mark.parametrize(
    ("content_type", "before", "after"),
    [
        ('multipart/related; type="application/dicom"; boundary="b0undary"', b"", b"\r\n"),
        ("multipart/related; type=application/dicom; boundary=b0undary", b"", b""),
        ('Multipart/Related;boundary=b0undary;type="application/dicom"', b"\r\n", b""),
        ('multipart/related; type=application/dicom; Boundary="b0undary"', b"\r\n", b"\r\n"),
        ("multipart/related; boundary=b0undary", b"A preamble.\r\n", b"\r\nAn epilogue."),
        ("multipart/related; boundary=another", b"", b""),
        ("multipart/form-data", b"", b""),
        ("application/dicom", b"", b""),
        (None, b"", b""),
    ],
)
def test_multipart_related(service, dicom, expected, content, content_type, before, after):
    body = before + multipart((DICOM_PART, dicom)) + after
    assert content(post(service, body, content_type)) == expected


@pytest.mark.parametrize(
    "content_type",
    [
        None,
        "image/png",
        "application/json",
        "text/plain; charset=utf-8",
        "application/x-www-form-urlencoded",
        "multipart/form-data",
        "multipart/form-data; boundary=unused",
    ],
)
def test_a_wrong_content_type_is_ignored(service, dicom, expected, content, content_type):
    assert content(post(service, dicom, content_type)) == expected


def test_a_wrong_name_and_extension_are_ignored(service, dicom, expected, content):
    files = {"image": ("scan.txt", dicom, "text/plain")}
    assert content(service.client.post("/report", files=files)) == expected


def test_a_chunked_body(service, dicom, expected, content):
    for body in (dicom, multipart((DICOM_PART, dicom))):
        response = post(service, chunks(body))
        assert "content-length" not in response.request.headers
        assert content(response) == expected


@pytest.mark.parametrize("name", [b"file", b"image"])
def test_a_large_part_with_no_filename(service, chest, name):
    assert chest.stat().st_size > MIB
    body = multipart((named(name), chest.read_bytes()), (named(b"indication"), b"Cough"))
    draft = post(service, body, "multipart/form-data; boundary=b0undary").json()
    assert draft["sections"]["indication"] == "Cough"
    assert [image["used"] for image in draft["study"]["images"]] == [True]


def test_an_indication_attached_as_a_file_is_still_text(service, png):
    files = {"file": png, "indication": "Fièvre".encode("utf-8-sig")}
    assert service.client.post("/report", files=files).json()["sections"]["indication"] == "Fièvre"


def test_the_parts_of_a_study_keep_their_order(service, png):
    files = [("file", b"no image"), ("file", png)]
    images = service.client.post("/report", files=files).json()["study"]["images"]
    assert [image["used"] for image in images] == [False, True]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        multipart(),
        multipart((named(b"indication"), b"Cough")),
        multipart((named(b"file"), b"")),
        multipart((b'Content-Disposition: form-data; name="file"; filename=""\r\n', b"")),
    ],
)
@pytest.mark.parametrize("path", ["/report", "/retrieve"])
def test_nothing_sent(service, problem, body, path):
    response = post(service, body, "multipart/form-data; boundary=b0undary", path)
    assert problem(response) == (400, "empty")


def test_a_damaged_body(service, dicom, problem):
    whole = multipart((DICOM_PART, dicom))
    latin = multipart((DICOM_PART, dicom), (named(b"indication"), "Fièvre".encode("latin-1")))
    for body in (whole[:-200], whole.replace(b"\r\n", b"\n", 3), latin):
        response = post(service, body, "multipart/related; boundary=b0undary")
        assert problem(response) == (400, "malformed_multipart")
    zipped = service.client.post("/report", content=dicom, headers={"Content-Encoding": "gzip"})
    assert problem(zipped) == (415, "compressed_body")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.lists(st.sampled_from([b"\r\n", b"\r", b"--", b"b0und", b"\0"])), max_size=4))
def test_any_files_come_back_whole(pieces):
    files = tuple(b"".join(piece) for piece in pieces)
    assert unpack(multipart(*((DICOM_PART, f) for f in files)), b"b0undary", 4).files == files


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, 150), st.integers(0, 20), st.binary(max_size=8))
def test_any_damage_gives_an_upload_or_a_problem(start, length, filling):
    body = multipart((named(b"indication"), b"Cough"), (DICOM_PART, b"\0pixels"))
    try:
        upload = unpack(body[:start] + filling + body[start + length :], b"b0undary", 4)
    except Problem as problem:
        assert (problem.status, problem.code) == (400, "malformed_multipart")
    else:
        assert len(upload.files) + len(upload.fields) <= 2


def begin(service, length, sent=b""):
    """A connection that has sent the head of a request, and only `sent` of its body."""
    connection = socket.create_connection(("127.0.0.1", service.client.base_url.port), 60)
    head = b"POST /report HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length
    connection.sendall(head + sent)
    return connection


@pytest.fixture(scope="module")
def small(drafter):
    with serving(drafter, max_upload_mb=1, max_buffered_mb=1, max_parts=3) as running:
        yield running


def test_a_declared_size_is_refused_before_the_body(small):
    with begin(small, MIB + 1) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize("path", ["/report", "/dicomweb/studies"])
def test_size_is_counted_on_the_stream(small, problem, path):
    assert problem(post(small, chunks(bytes(MIB + 1)), path=path)) == (413, "too_large")


def test_a_body_at_the_limit_is_read(small, problem):
    assert problem(post(small, chunks(b"x" * MIB))) == (415, "unsupported_format")


def test_a_client_that_only_reads_after_sending_sees_why(small):
    with pytest.raises(urllib.error.HTTPError, match="413") as raised:
        urllib.request.urlopen(f"{small.url}/report", bytes(20 * MIB))
    raised.value.close()


def test_parts_are_counted(small, problem):
    body = multipart(*[(DICOM_PART, b"x")] * 4)
    assert problem(post(small, body)) == (413, "too_many_parts")


def test_bodies_share_a_budget_that_a_vanished_client_gives_back(small, dicom, problem):
    with begin(small, MIB, bytes(MIB - 1)):
        until(lambda: small.metric("cxrdraft_buffered_bytes") == MIB - 1)
        assert problem(post(small, dicom)) == (503, "overloaded")
    until(lambda: small.metric("cxrdraft_buffered_bytes") == 0)
    assert post(small, dicom).status_code == 200
    assert small.metric("cxrdraft_requests_total", status="500") == 0


def test_a_stalled_upload_is_given_up(drafter):
    with serving(drafter, upload_timeout_seconds=0.1) as hasty, begin(hasty, 9, b"x") as slow:
        assert slow.recv(12) == b"HTTP/1.1 408"
