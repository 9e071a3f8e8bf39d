"""Tokens as ADFS, Entra and Keycloak document them, from a mock that signs with a real key."""

import asyncio
import json
import time

import pytest
from joserfc import jwt
from joserfc.jwk import ECKey

from cxrdraft.service.auth.sign_on import Attempt, SignOn
from cxrdraft.service.settings import Settings
from pacs_servers import peer

KEY = ECKey.generate_key("P-256", auto_kid=True)
JANE = {"sub": "jane", "name": "Jane Roe", "groups": ["radiologists"]}
ADFS = "http://adfs.example/adfs/services/trust"


class Provider:
    """Nothing but the mock is ever asked: the other issuers are only names in tokens."""

    def __init__(self, mock):
        self.issuer, self.answers = f"{mock.url}/tenant/v2.0", {}
        self.answers["jwks"] = 200, {"keys": [KEY.as_dict()]}
        self.answers["openid-configuration"] = 200, {
            "issuer": self.issuer,
            "access_token_issuer": ADFS,
            "id_token_signing_alg_values_supported": ["ES256"],
            "jwks_uri": f"{mock.url}/jwks",
            "token_endpoint": f"{mock.url}/token",
            "userinfo_endpoint": f"{mock.url}/userinfo",
        }  # fmt: skip
        mock.answer = self._answer

    def _answer(self, request):
        status, body = self.answers[request.path.rpartition("/")[2]]
        return status, {"Content-Type": "application/json"}, json.dumps(body).encode()

    def token(self, claims):
        now = int(time.time())
        usual = {"iss": self.issuer, "aud": "client", "iat": now, "exp": now + 600}
        return jwt.encode({"alg": "ES256", "kid": KEY.kid}, usual | claims, KEY)

    def service(self, **values):
        usual = {"oidc_client_id": "client", "oidc_audience": "client"}
        usual |= {"oidc_signers": "groups=radiologists", "public_url": "http://127.0.0.1"}
        return SignOn(Settings(oidc_issuer=self.issuer, **usual | values))

    def sign_on(self, claims, access="opaque", userinfo=None, **values):
        tokens = {"id_token": self.token(claims | {"nonce": "n"}), "access_token": access}
        self.answers["token"] = 200, tokens | {"token_type": "Bearer"}
        self.answers["userinfo"] = userinfo or (200, {"sub": claims["sub"]})
        attempt = Attempt(state="s", nonce="n", code_verifier="v")
        return asyncio.run(self.service(**values).finish(attempt, "code"))

    def bearer(self, claims, **values):
        return asyncio.run(self.service(**values).bearer_of(self.token(claims)))


@pytest.fixture(scope="module")
def provider():
    with peer() as mock:
        yield Provider(mock)


@pytest.mark.parametrize("userinfo", [(401, {}), None])
def test_adfs_names_a_reader_in_the_id_token_alone(provider, userinfo):
    claims = {"sub": "x1", "upn": "jroe@example.org", "groups": "radiologists"}
    actor = provider.sign_on(claims, userinfo=userinfo)
    assert (actor.name, actor.can_sign) == ("jroe@example.org", True)


def test_keycloak_has_its_roles_in_the_access_token(provider):
    roles = {"aud": "account", "typ": "Bearer", "realm_access": {"roles": ["reader"]}}
    for subject, can_sign in (("jane", True), ("another", False)):
        access = provider.token(roles | {"sub": subject})
        actor = provider.sign_on(JANE, access, oidc_signers="realm_access.roles=reader")
        assert actor.can_sign == can_sign


@pytest.mark.parametrize("overage", [{"_claim_names": {"groups": "src1"}}, {"hasgroups": True}])
def test_groups_that_entra_left_out_are_named_as_the_cause(provider, overage, caplog):
    assert "too many groups" in provider.sign_on({"sub": "x", "name": "X"} | overage).barred
    assert "too many groups" in caplog.text


@pytest.mark.parametrize(
    ("claims", "accepted"),
    [
        ({"scp": "reports", "iss": "https://sts.windows.net/tenant/", "aud": "api://client"}, True),
        ({"scp": "reports", "iss": "https://sts.windows.net/other/"}, False),
        ({"scp": "reports", "iss": ADFS}, True),
        ({"scp": "reports", "aud": "other"}, False),
        ({"typ": "Bearer", "nonce": "n"}, True),
        ({"typ": "ID"}, False),
        ({"token_use": "id"}, False),
        ({"nonce": "n", "scp": "openid"}, False),
        ({"azp": "client"}, False),
    ],
)
def test_only_an_access_token_for_this_service_is_a_bearer_token(provider, claims, accepted):
    actor = provider.bearer(JANE | claims)
    assert actor.can_sign if accepted else actor is None


@pytest.mark.parametrize(
    ("claims", "values", "role"),
    [
        ({"sub": "x", "name": "X"}, {}, "barred"),
        ({"sub": "x"}, {}, "barred"),
        ({"sub": "x", "name": "X"}, {"oidc_signers": "*"}, "reader"),
        ({"sub": "x", "name": "X"}, {"oidc_viewers": "*"}, "viewer"),
        (JANE | {"client_id": "jane"}, {}, "program"),
        ({"sub": "x", "preferred_username": "service-account-pacs"}, {}, "program"),
        ({"sub": "x", "oid": "x", "roles": ["push"]}, {}, "program"),
        ({"sub": "x", "oid": "x"}, {}, "barred"),
    ],
)
def test_what_a_bearer_may_do(provider, claims, values, role):
    actor = provider.bearer(claims | {"scope": "reports"}, **values)
    roles = {"barred": actor.barred, "reader": actor.can_sign, "program": actor.can_edit}
    assert next((name for name, holds in roles.items() if holds), "viewer") == role
