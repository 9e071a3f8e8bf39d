"""Keys, CORS, the root path, and the settings that govern them."""

import re

import httpx
import pytest
from fastapi import routing

from cxrdraft.errors import CxrdraftError
from cxrdraft.service.http.listener import bind
from cxrdraft.service.settings import Settings
from serving import serving

ORIGIN = "https://viewer.example.org"


@pytest.fixture(scope="module")
def guarded(drafter):
    values = {"api_keys": "first, second", "cors_origins": f"{ORIGIN}/", "root_path": "cxr/"}
    with serving(drafter, **values) as service:
        yield service


@pytest.fixture(scope="module")
def stranger(guarded):
    with httpx.Client(base_url=guarded.url, timeout=60) as client:
        yield client


def test_every_route_but_the_probes_needs_a_key(guarded, stranger, problem):
    public = re.compile(r"/(|assets/.*|docs.*|openapi.json|healthz|readyz|metrics|auth/.*)")
    flattened = getattr(routing, "iter_route_contexts", iter)  # older releases nest no routers
    routes = [
        (method, route.path)
        for route in flattened(guarded.app.routes)
        for method in getattr(route, "methods", None) or ()
        if not public.fullmatch(route.path)
    ]
    assert {("POST", "/report"), ("GET", "/reports"), ("GET", "/worklist")} < set(routes)
    for method, path in routes:
        # Not even a body is parsed for a stranger: this one would get 422.
        sent = {"content": b"{", "headers": {"Content-Type": "application/json"}}
        response = stranger.request(method, re.sub(r"\{.*?\}", "1", path), **sent)
        assert problem(response) == (401, "unauthorized"), path
        assert response.headers["www-authenticate"] == "Bearer"
    for path in ("/", "/healthz", "/readyz", "/metrics"):
        assert stranger.get(path).status_code == 200


@pytest.mark.parametrize(
    ("header", "status"),
    [
        (b"Bearer first", 200),
        (b"bearer second", 200),
        (b"Bearer", 401),
        (b"Bearer firs", 401),
        (b"Bearer first, second", 401),
        (b"Basic first", 401),
        (b"Bearer f\xefrst", 401),
    ],
)
def test_keys(stranger, png, header, status):
    response = stranger.post("/report", content=png, headers={b"Authorization": header})
    assert response.status_code == status


def test_cors_admits_only_the_listed_origins(stranger, service):
    def preflight(client, origin):
        asking = {"Access-Control-Request-Method": "POST", "Origin": origin}
        asking["Access-Control-Request-Headers"] = "authorization"
        return client.options("/report", headers=asking).headers.get("access-control-allow-origin")

    assert preflight(stranger, ORIGIN) == ORIGIN
    assert preflight(stranger, "https://other.example.org") is None
    assert preflight(service.client, ORIGIN) is None
    refused = stranger.post("/report", headers={"Origin": ORIGIN})
    assert refused.headers["access-control-allow-origin"] == ORIGIN


@pytest.mark.parametrize("prefix", ["/cxr", ""], ids=["kept", "stripped"])
def test_docs_work_below_a_root_path_and_need_no_other_host(stranger, prefix):
    html = stranger.get(f"{prefix}/docs").text
    links = re.findall(r"""(?:href=|src=|url: )["'](.*?)["']""", html)
    assert len(links) == 4 and all(link.startswith("/cxr/") for link in links)
    for link in links:
        assert stranger.get(prefix + link.removeprefix("/cxr")).status_code == 200
    assert stranger.get(f"{prefix}/openapi.json").json()["servers"] == [{"url": "/cxr"}]


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_no_address_beyond_loopback_without_keys(host):
    with pytest.raises(CxrdraftError, match="CXRDRAFT_API_KEYS"):
        bind(Settings(host=host, port=0, api_keys=" , "))


@pytest.mark.parametrize("values", [{"api_keys": "k"}, {"allow_no_auth": True}])
def test_keys_or_plain_words_allow_it(values):
    with bind(Settings(host="0.0.0.0", port=0, **values)) as unlistening:
        assert unlistening.getsockname()[0] == "0.0.0.0"


def test_a_port_in_use_is_named(service):
    with pytest.raises(CxrdraftError, match="choose another --host or --port"):
        bind(Settings(port=service.client.base_url.port))


def test_settings_come_from_the_environment_unless_given(monkeypatch):
    for name, value in {"API_KEYS": "s3cret,b", "PORT": "1", "REDIS_URL": "", "HOST": "h"}.items():
        monkeypatch.setenv(f"CXRDRAFT_{name}", value)
    settings = Settings.load(port=2, host=None)
    assert (settings.port, settings.host, settings.redis_url) == (2, "h", None)
    assert len(settings.api_keys) == 2 and "s3cret" not in repr(settings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CXRDRAFT_PORT", "s3cret"),
        ("CXRDRAFT_REDIS_URL", "s3cret@localhost:6379"),
        ("CXRDRAFT_REDIS_URL", "redis://:s3cret/@localhost"),
    ],
)
def test_a_bad_setting_is_named_in_one_line_without_its_value(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(CxrdraftError, match=f"^{name}: [^\n]+$") as raised:
        Settings.load()
    assert "s3cret" not in str(raised.value)
