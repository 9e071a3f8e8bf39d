"""What an operator can set, as `CXRDRAFT_*` environment variables."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, HttpUrl, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from redis.asyncio.connection import parse_url

from cxrdraft.errors import CxrdraftError
from cxrdraft.reports.requests import Options
from cxrdraft.text_files import read_text

MIB = 1024 * 1024
_GROUP = "CLAIM=VALUE, such as groups=radiologists, or * for everyone"


class Settings(BaseSettings):
    """The service's settings. docs/operations.md describes each."""

    model_config = SettingsConfigDict(env_prefix="CXRDRAFT_", env_ignore_empty=True, frozen=True)

    model: Path | None = None
    index: Path | None = None
    device: str = "auto"
    template: Path | None = None

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    api_keys: Annotated[tuple[SecretStr, ...], NoDecode] = ()
    allow_no_auth: bool = False
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ()
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    root_path: str = ""

    reader_keys: Annotated[tuple[tuple[str, SecretStr], ...], NoDecode] = ()
    organization: str | None = Field(None, max_length=64)
    public_url: HttpUrl | None = None
    oidc_issuer: HttpUrl | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_scope: str = "openid profile"
    oidc_audience: str | None = None
    oidc_signers: str | None = None
    oidc_viewers: str | None = None
    session_hours: float = Field(12, gt=0, le=24 * 366)

    redis_url: SecretStr | None = None
    redis_timeout_seconds: float = Field(0.2, gt=0)
    redis_retry_seconds: float = Field(2.0, gt=0)
    cache_ttl_seconds: int = Field(24 * 3600, ge=1)
    cache_mb: int = Field(64, ge=0)

    max_upload_mb: int = Field(256, ge=1)
    max_parts: int = Field(128, ge=1)
    max_buffered_mb: int = Field(1024, ge=1)
    upload_timeout_seconds: float = Field(30.0, gt=0)
    max_pending: int = Field(64, ge=1)
    max_batch: int | None = Field(None, ge=1)
    decode_threads: int = Field(2, ge=1)

    shutdown_timeout_seconds: int = Field(30, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("api_keys", "cors_origins", "allowed_hosts", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return [item.strip() for item in value.split(",") if item.strip()]

    @field_validator("reader_keys", mode="before")
    @classmethod
    def _names_and_keys(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        pairs = [item.partition(":") for item in value.split(",") if item.strip()]
        readers = [(name.strip(), key.strip()) for name, _, key in pairs]
        if not all(name.strip("^") and name.isprintable() and key for name, key in readers):
            raise ValueError("write each reader as Family^Given:KEY, with commas between readers")
        return readers

    @field_validator("oidc_signers", "oidc_viewers")
    @classmethod
    def _names_a_group(cls, rule: str | None) -> str | None:
        if rule is not None and not re.fullmatch(r"\*|[^=]+=.+", rule):
            raise ValueError(f"write {_GROUP}")
        return rule

    @field_validator("public_url")
    @classmethod
    def _one_trailing_slash(cls, url: HttpUrl | None) -> HttpUrl | None:
        return HttpUrl(f"{str(url).rstrip('/')}/") if url else None

    @model_validator(mode="after")
    def _readers_can_be_told_apart(self) -> Self:
        keys = [key for _, key in self.reader_keys]
        if len(set(keys)) < len(keys) or not set(keys).isdisjoint(self.api_keys):
            raise ValueError("CXRDRAFT_READER_KEYS: each needs a key of their own, and no API key")
        needed = self.oidc_issuer, self.oidc_client_id, self.public_url
        if (self.oidc_issuer or self.oidc_client_id or self.oidc_audience) and not all(needed):
            raise ValueError(
                "set all of CXRDRAFT_OIDC_ISSUER, CXRDRAFT_OIDC_CLIENT_ID and CXRDRAFT_PUBLIC_URL"
            )
        if self.oidc_issuer and not self.oidc_signers:
            raise ValueError(f"set CXRDRAFT_OIDC_SIGNERS to those who may sign: {_GROUP}")
        return self

    @property
    def authenticates(self) -> bool:
        """Whether a stranger is refused."""
        return bool(self.api_keys or self.reader_keys or self.oidc_issuer)

    @property
    def public_origin(self) -> str | None:
        """The page's, as a browser sends it."""
        url = self.public_url
        return str(url).removesuffix(url.path or "") if url else None

    @field_validator("cors_origins")
    @classmethod
    def _as_browsers_send(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(origin.rstrip("/").lower() for origin in origins)

    @field_validator("root_path")
    @classmethod
    def _one_leading_slash(cls, path: str) -> str:
        return f"/{path.strip('/')}".rstrip("/")

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> str:
        return str(value).lower()

    @field_validator("redis_url")
    @classmethod
    def _names_a_redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None:
            try:
                parse_url(url.get_secret_value())
            except ValueError:  # its message may quote the password
                raise ValueError("write it as redis://[:PASSWORD@]HOST:PORT/DB") from None
        return url

    def site_template(self) -> str | None:
        """The text of the site's normal report, if it has one."""
        try:
            text = read_text(self.template) if self.template else None
            return Options(template=text).template
        except OSError as error:
            fault = str(error.strerror)
        except CxrdraftError as error:
            fault = str(error)
        except ValidationError as error:
            fault = error.errors()[0]["msg"]
        raise CxrdraftError(f"CXRDRAFT_TEMPLATE: {fault}")

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """The environment, overruled by those of `overrides` that are not None."""
        try:
            return cls(**{name: value for name, value in overrides.items() if value is not None})
        except ValidationError as error:
            raise explain(error) from None


def explain(error: ValidationError) -> CxrdraftError:
    """One line that names each bad variable, and not its value, which may be a secret."""
    faults = (
        f"CXRDRAFT_{str(fault['loc'][0]).upper()}: {fault['msg']}" if fault["loc"] else fault["msg"]
        for fault in error.errors()
    )
    return CxrdraftError("; ".join(faults).replace("Value error, ", ""))
