"""The settings of the store and of the link to the PACS."""

from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

import httpx
from pydantic import (
    Field,
    FilePath,
    HttpUrl,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import NoDecode

from cxrdraft.errors import CxrdraftError
from cxrdraft.exchange import Hl7Options
from cxrdraft.exchange.transport.dicomweb import DicomWeb
from cxrdraft.exchange.transport.peers import Peer
from cxrdraft.exchange.transport.tokens import (
    ClientCredentials,
    FixedToken,
    TokenFile,
    fits_a_header,
)
from cxrdraft.service.feed.settings import FeedSettings
from cxrdraft.service.settings import explain
from cxrdraft.store.settings import DatabaseSettings

_URI = r"^([A-Za-z]+:\S+)?$"
_TOKEN_SOURCES = ("token", "token_file", "oauth_url")


class PacsSettings(DatabaseSettings, FeedSettings):
    """Each is read from CXRDRAFT_ and its name in capitals; docs/integration.md lists them."""

    retention_days: float = Field(default=30, gt=0)
    image_retention_hours: float = Field(default=72, gt=0)
    audit_retention_days: float = Field(default=3650, gt=0)
    settle_seconds: float = Field(default=2, ge=0, le=3600)
    lease_seconds: float = Field(default=15, ge=1, le=3600)
    silent: bool = False
    deliver: Literal["all", "signed"] | None = None

    pacs_url: HttpUrl | None = Field(default=None, repr=False)
    pacs_token: SecretStr | None = None
    pacs_token_file: Path | None = None
    pacs_oauth_url: HttpUrl | None = Field(default=None, repr=False)
    pacs_oauth_scope: str | None = None
    pacs_ca_file: FilePath | None = None
    pacs_timeout_seconds: float = Field(default=60, gt=0, le=3600)
    prior_timeout_seconds: float = Field(default=3, ge=0, le=600)
    pacs_objects: Annotated[tuple[Literal["sr", "sr-tid1500"], ...], NoDecode] = ("sr",)

    webhook_url: HttpUrl | None = Field(default=None, repr=False)
    webhook_token: SecretStr | None = None
    webhook_token_file: Path | None = None
    webhook_oauth_url: HttpUrl | None = Field(default=None, repr=False)
    webhook_oauth_scope: str | None = None
    webhook_format: Literal["json", "fhir", "hl7"] = "json"
    webhook_method: Literal["POST", "PUT"] | None = None

    mllp_address: Annotated[tuple[str, int] | None, NoDecode] = None
    hl7_status: Literal["R", "P"] = "R"
    hl7_sending_facility: str = ""
    hl7_receiving_application: str = ""
    hl7_receiving_facility: str = ""
    fhir_patient_system: str = Field(default="", pattern=_URI)
    fhir_accession_system: str = Field(default="", pattern=_URI)

    @field_validator("pacs_objects", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return () if value == "none" else tuple(dict.fromkeys(value.replace(",", " ").split()))

    @field_validator("pacs_url")
    @classmethod
    def _is_a_root(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and (url.query is not None or url.fragment is not None):
            raise ValueError("give the DICOMweb root, with no query or fragment")
        return url

    @field_validator("pacs_token", "webhook_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token is None:
            return None
        value = token.get_secret_value().strip()
        if not fits_a_header(value):
            raise ValueError("a token is one line of printable ASCII")
        return SecretStr(value)

    @field_validator("webhook_method", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.upper() if isinstance(value, str) else value

    @field_validator("deliver", mode="before")
    @classmethod
    def _lower_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("mllp_address", mode="before")
    @classmethod
    def _host_and_port(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        address = urlsplit(f"//{value.strip().removeprefix('mllp://')}")
        if not (address.hostname and address.port):
            raise ValueError("write it as HOST:PORT")
        return address.hostname, address.port

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.webhook_method == "PUT" and self.webhook_format != "fhir":
            raise ValueError("CXRDRAFT_WEBHOOK_METHOD=PUT needs CXRDRAFT_WEBHOOK_FORMAT=fhir")
        for peer in ("pacs", "webhook"):
            names = [f"{peer}_{source}" for source in _TOKEN_SOURCES]
            given = [f"CXRDRAFT_{name.upper()}" for name in names if getattr(self, name)]
            if len(given) > 1:
                raise ValueError(f"set only one of {' and '.join(given)}")
        return self

    @classmethod
    def load(cls) -> Self:
        """The environment. A bad variable is named in one line."""
        try:
            return cls()
        except ValidationError as error:
            raise explain(error) from None

    @property
    def destinations(self) -> tuple[str, ...]:
        """The kinds of delivery that each signature gets."""
        objects = self.pacs_objects if self.pacs_url else ()
        others = {"webhook": self.webhook_url, "mllp": self.mllp_address}
        return () if self.silent else (*objects, *(kind for kind in others if others[kind]))

    @property
    def draft_destinations(self) -> tuple[str, ...]:
        """Those that a pushed study's unsigned draft gets. By default, none writes to the chart."""
        if self.deliver:
            return self.destinations if self.deliver == "all" else ()
        chart = {"mllp"} if self.webhook_format == "json" else {"mllp", "webhook"}
        return tuple(kind for kind in self.destinations if kind not in chart)

    @property
    def webhook_puts(self) -> bool:
        """A FHIR server would make a new resource of each POST. Its address gives it away."""
        if self.webhook_method:
            return self.webhook_method == "PUT"
        path = (self.webhook_url and self.webhook_url.path) or ""
        return self.webhook_format == "fhir" and path.rstrip("/").endswith("/DiagnosticReport")

    def archive(self) -> DicomWeb:
        """A client of the PACS, to be entered with `async with`."""
        if self.pacs_url is None:
            raise CxrdraftError("No PACS is configured. Set CXRDRAFT_PACS_URL.")
        auth = _auth(
            self.pacs_token,
            self.pacs_token_file,
            self.pacs_oauth_url,
            self.pacs_oauth_scope,
            self.pacs_ca_file,
        )
        return DicomWeb(str(self.pacs_url), self._peer("The PACS", self.pacs_url, auth))

    def webhook(self) -> Peer:
        """A client of the webhook."""
        auth = _auth(
            self.webhook_token,
            self.webhook_token_file,
            self.webhook_oauth_url,
            self.webhook_oauth_scope,
            self.pacs_ca_file,
        )
        return self._peer("The webhook", self.webhook_url, auth)

    def _peer(self, name: str, url: HttpUrl | None, auth: httpx.Auth | None) -> Peer:
        basic = url and (url.username or url.password)  # httpx takes these from the URL
        return Peer(name, self.pacs_timeout_seconds, None if basic else auth, self.pacs_ca_file)

    @property
    def hl7(self) -> Hl7Options:
        """What the HL7 receiver expects."""
        return Hl7Options(
            self.hl7_status,
            self.hl7_sending_facility,
            self.hl7_receiving_application,
            self.hl7_receiving_facility,
            self.fhir_patient_system,
            self.fhir_accession_system,
        )


def _auth(
    token: SecretStr | None,
    file: Path | None,
    oauth_url: HttpUrl | None,
    scope: str | None,
    ca_file: Path | None,
) -> httpx.Auth | None:
    if oauth_url:
        return ClientCredentials(str(oauth_url), scope, ca_file)
    if file:
        return TokenFile(file)
    return FixedToken(token.get_secret_value()) if token else None
