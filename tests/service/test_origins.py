"""Without keys: pages of other origins, and names that are not ours."""

import pytest
from starlette.responses import Response
from starlette.testclient import TestClient

from cxrdraft.service.http.access import AccessLog
from cxrdraft.service.http.origins import OwnOrigin
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.settings import Settings

OTHER = "https://other.example.org"
PROXY = {"allowed_hosts": "CXR.example.org:8443"}
OPEN = {"allow_no_auth": True}


@pytest.mark.parametrize(
    ("settings", "headers", "code"),
    [
        ({}, {}, None),
        ({}, {"Host": "LocalHost:8000", "Origin": "http://localhost:8000"}, None),
        ({}, {"Host": "[::1]:8000", "Sec-Fetch-Site": "same-origin"}, None),
        ({}, {"Origin": OTHER}, "foreign_origin"),
        ({}, {"Origin": "null"}, "foreign_origin"),
        ({}, {"Origin": "http://127.0.0.1:9000"}, "foreign_origin"),
        ({}, {"Sec-Fetch-Site": "same-site"}, "foreign_origin"),
        ({}, {"Host": "other.example.org", "Sec-Fetch-Site": "same-origin"}, "foreign_host"),
        ({}, {"Host": "127.0.0.1.example.org"}, "foreign_host"),
        ({}, {"Host": "[::"}, "foreign_host"),
        ({"cors_origins": OTHER}, {"Origin": OTHER, "Sec-Fetch-Site": "cross-site"}, None),
        ({"cors_origins": "*"}, {"Origin": OTHER}, None),
        (PROXY, {"Host": "cxr.example.org"}, None),
        (PROXY, {"Origin": "http://cxr.example.org"}, None),
        (OPEN, {"Host": "any.example.org", "Origin": "http://any.example.org"}, None),
        (OPEN, {"Host": "any.example.org", "Origin": OTHER}, "foreign_origin"),
        (OPEN | PROXY, {"Host": "any.example.org"}, "foreign_host"),
    ],
)
def test_who_may_post(settings, headers, code):
    app = AccessLog(OwnOrigin(Response("{}"), Settings(**settings)), Metrics())
    answer = TestClient(app, "http://127.0.0.1:8000").post("/report", headers=headers)
    assert (answer.status_code, answer.json().get("code")) == (403 if code else 200, code)


def test_the_service_files_nothing_for_another_origin_and_lists_nothing_for_another_host(service):
    foreign = {"Host": "other.example.org"}
    posted = service.client.post("/dicomweb/studies", headers={"Origin": OTHER})
    assert posted.json()["code"] == "foreign_origin"
    assert service.client.get("/worklist", headers=foreign).json()["code"] == "foreign_host"
    assert service.client.get("/readyz", headers=foreign).status_code == 200
    assert service.client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
