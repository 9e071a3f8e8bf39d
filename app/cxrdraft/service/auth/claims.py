"""What a provider's claims say: whose token it is, what it is for, and what its bearer may do."""

from collections.abc import Mapping
from typing import Any

from cxrdraft.exchange.text import one_line
from cxrdraft.service.settings import Settings
from cxrdraft.store.audit import Actor

Claims = Mapping[str, Any]

# ADFS gives only `upn` or `unique_name` unless a rule adds more.
_NAMES = ("name", "upn", "unique_name", "preferred_username", "email")
_CLIENTS = ("client_id", "azp", "appid", "cid")
_OF_ID_TOKENS = {"nonce", "at_hash", "c_hash"}
_OF_ACCESS_TOKENS = {"scope", "scp", "client_id", "azpacr", "appidacr"}
_NOT_NAMED = "This account is not among CXRDRAFT_OIDC_SIGNERS or CXRDRAFT_OIDC_VIEWERS."
_NO_CLAIM = "The provider sent no claim `{}`."
_TOO_MANY_GROUPS = (
    "The provider left out the claim `groups`, because the account is in too many groups. Have it "
    "send only the groups that are assigned to this application, or use an app role."
)


def actor_of(claims: Claims, settings: Settings) -> Actor:
    """A program is as an API key. A person is a reader, a viewer, or is not let in."""
    subject = _text(claims, "sub", "upn")
    if _is_program(claims):
        return Actor(name=_text(claims, "preferred_username", "sub"), subject=subject)
    family, given = _text(claims, "family_name"), _text(claims, "given_name")
    person = f"{family}^{given}".rstrip("^") if family else _text(claims, *_NAMES)
    name, signers, viewers = person or subject, settings.oidc_signers, settings.oidc_viewers
    if _holds(claims, signers):
        return Actor(name=name, subject=subject, can_sign=bool(person))
    barred = None if _holds(claims, viewers) else _why_not(claims, signers, viewers)
    return Actor(name=name, subject=subject, can_edit=False, barred=barred)


def is_access_token(header: Claims, claims: Claims, client_id: str | None) -> bool:
    """False for an ID token, which says who signed on and entitles its bearer to nothing."""
    if str(header.get("typ")).lower().endswith("at+jwt"):  # RFC 9068
        return True
    if kind := _text(claims, "typ", "token_use"):  # Keycloak, Cognito
        return kind.lower() in ("bearer", "access")
    if _OF_ID_TOKENS & claims.keys():
        return False
    return client_id not in _listed(claims["aud"]) or bool(_OF_ACCESS_TOKENS & claims.keys())


def _is_program(claims: Claims) -> bool:
    """Whether it is a client's own token."""
    subject = claims.get("sub")
    if claims.get("idtyp") == "app" or (subject and claims.get("oid") == subject):
        return bool(claims.get("roles"))  # Entra gives a token to any application of the tenant
    if _text(claims, "preferred_username").startswith("service-account-"):  # Keycloak
        return True
    is_client = any(subject == claims.get(client) for client in _CLIENTS if client in claims)
    return is_client or claims.get("gty") == "client-credentials"


def _holds(claims: Claims, rule: str | None) -> bool:
    """Whether the claim that `rule` names is its value, or lists it."""
    name, _, wanted = (rule or "").partition("=")
    return rule == "*" or (bool(rule) and wanted in _listed(_claim(claims, name)))


def _why_not(claims: Claims, *rules: str | None) -> str:
    for name in (rule.partition("=")[0] for rule in rules if rule):
        if _claim(claims, name) is None:
            left_out = _claim(claims, "_claim_names.groups") or claims.get("hasgroups")
            cause = _TOO_MANY_GROUPS if name == "groups" and left_out else _NO_CLAIM.format(name)
            return f"{_NOT_NAMED} {cause}"
    return _NOT_NAMED


def _claim(claims: Claims, name: str) -> object:
    """Dots lead into objects."""
    value: object = claims
    for step in [name] if name in claims else name.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    return value


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _text(claims: Claims, *names: str) -> str:
    """The first of these claims that has a value."""
    return next((one_line(str(claims[name])) for name in names if claims.get(name)), "")
