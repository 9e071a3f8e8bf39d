"""The page's own routes, asked as no well-behaved browser would."""

import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cxrdraft.service.page import catalogue, evidence, films, offers, opening
from pacs_samples import film, lateral

EXAMPLES = int(os.environ.get("CXRDRAFT_TEST_EXAMPLES", "15"))
ROUTES = [
    (method, f"/page{route.path}")
    for part in (opening, catalogue, films, evidence, offers)
    for route in part.router.routes
    for method in route.methods
]


@pytest.fixture(scope="module")
def client(hospital):
    return hospital.service.client


def test_only_the_page_itself_needs_no_key(client):
    keyless = {"Authorization": ""}
    page = client.get("/", headers=keyless)
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert client.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    for name in ("assets.py", "%2E%2E/assets.py", "types.d.ts"):
        assert client.get(f"/assets/{name}").status_code == 404
    for method, path in ROUTES:
        assert client.request(method, path, headers=keyless).status_code == 401


def test_the_same_files_open_the_same_draft_unless_it_would_differ(client):
    files = {"file": film("2.25.1")}

    def opened(options="{}", **query):
        answer = client.post("/page/open", params=query, files=files, data={"options": options})
        return answer.json()["id"]

    first = opened()
    assert opened() == first
    assert len({first, opened('{"indication": "Cough"}'), opened(sample=1), opened(sample=1)}) == 4
    assert all(row["study_uid"] != "2.25.1" for row in client.get("/worklist").json()["rows"])


def test_files_of_two_patients_and_films_that_can_be_drafted_get_no_blank_report(client):
    def code(*files):
        return client.post("/page/blank", files=[("file", file) for file in files]).json()["code"]

    assert code(lateral("2.25.4"), film("2.25.4", 3, PatientID="other")) == "mixed_patients"
    assert code(film("2.25.4")) == "not_refused"


def test_a_damaged_film_is_among_the_films_with_no_pixels(client):
    files = [("file", film("2.25.5")), ("file", lateral("2.25.5")[:-5000])]
    opened = client.post("/page/open", files=files).json()
    in_order = [files[index] for index in opened["order"]]
    stream = client.post("/page/films", params={"draft": opened["id"]}, files=in_order).content
    assert json.loads(stream[stream.rindex(b'{"image"') :])["rows"] == 0


def test_every_choice_of_the_catalogue_can_be_settled(client):
    draft = client.post("/page/open", content=film("2.25.2")).json()["id"]
    for name, entry in client.get("/page/catalogue").json().items():
        details = {key: values[-1] for key, values in entry["details"].items() if values}
        details["change"] = "worse"
        details.pop("lobe", None)  # which may disagree with a zone
        settled = {name: ":".join(["present", "only", *details.values()])}
        answer = client.post(f"/reports/{draft}/preview", json={"settled": settled}).json()
        (finding,) = (f for f in answer["findings"] if f["name"] == name)
        assert details.items() <= finding.items() and not answer["contradictions"]


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        ("open", b"", "empty"),
        ("open?study=..", b"", "invalid_parameter"),
        ("open?study=1.2", b"", "no_pacs"),
        ("open?draft=%00", b"", "report_not_found"),
        ("prior?draft=%00", b"", "no_prior"),
        ("blank", b"", "empty"),
        ("blank?study=1.2", b"", "no_pacs"),
    ],
)
def test_bad_input_is_a_problem(client, path, body, code):
    assert client.post(f"/page/{path}", content=body).json()["code"] == code


def test_no_request_breaks_a_route(hospital, client):
    study, dicom = hospital.study(), film("2.25.3")
    ids = [
        hospital.current(study).json()["id"],
        client.post("/page/open", content=dicom).json()["id"],
    ]
    text = st.text(max_size=70)
    query = st.fixed_dictionaries(
        {"draft": st.sampled_from(ids) | text, "id": text},
        optional={"study": st.just(study) | text, "sample": st.just("1") | text},
    )
    contents = st.lists(
        st.just(dicom) | st.just(dicom[:2000]) | st.binary(max_size=200), max_size=2
    )

    @settings(
        max_examples=4 * EXAMPLES,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.sampled_from(ROUTES), query, st.booleans(), contents, st.just("{}") | text)
    def attempt(route, query, of_draft, contents, options):
        params = {name: value for name, value in query.items() if of_draft or name != "draft"}
        files = [("file", ("film", content)) for content in contents]
        answer = client.request(*route, params=params, files=files, data={"options": options})
        assert answer.status_code == 200 or (answer.status_code < 500 and answer.json()["code"])

    attempt()
