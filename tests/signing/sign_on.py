"""npm's oidc-provider on loopback, and a client that walks its pages as a browser does."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from serving import free_port, listening, program, until

FOLDER = Path(__file__).with_name("provider")


@contextmanager
def provider(service_port):
    """Yields the settings that make a service on this port its client."""
    if not (FOLDER / "node_modules").is_dir():
        pytest.skip("needs: npm install --prefix tests/signing/provider --no-package-lock")
    port, service = free_port(), f"http://127.0.0.1:{service_port}"
    with subprocess.Popen([program("node"), "provider.js", str(port), service], cwd=FOLDER) as node:
        try:
            until(lambda: node.poll() is not None or listening(port))
            assert node.poll() is None
            yield {
                "port": service_port,
                "public_url": service,
                "oidc_issuer": f"http://127.0.0.1:{port}",
                "oidc_client_id": "cxrdraft",
                "oidc_client_secret": "secret",
                "oidc_signers": "groups=radiologists",
            }
        finally:
            node.terminate()


def browser(url):
    return httpx.Client(base_url=url, timeout=120, trust_env=False)


def to_callback(client, start, login):
    """Fill in the provider's forms. Returns the address to which it sends the browser back."""
    answer = client.get(start)
    for _ in range(12):
        if not answer.is_redirect:
            prompt = "login" if 'name="login"' in answer.text else "consent"
            answer = client.post(answer.url, data={"prompt": prompt, "login": login})
        elif (url := answer.next_request.url).path == "/auth/callback":
            return url
        else:
            answer = client.get(url)
    raise AssertionError(answer.text)


def sign_on(client, login, start="/auth/login"):
    return client.get(to_callback(client, start, login))
