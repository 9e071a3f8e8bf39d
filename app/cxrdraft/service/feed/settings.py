"""The settings of the HL7 feed."""

from typing import Annotated

from pydantic import BaseModel, Field, IPvAnyNetwork, field_validator
from pydantic_settings import NoDecode

from cxrdraft.exchange.hl7.message import codec_of


class FeedSettings(BaseModel):
    """A part of the hospital's settings; docs/hl7-feed.md lists them."""

    mllp_port: int | None = Field(default=None, ge=1, le=65535)
    mllp_senders: Annotated[tuple[IPvAnyNetwork, ...], NoDecode] = ()
    hl7_encoding: str = "utf-8"

    @field_validator("mllp_senders", mode="before")
    @classmethod
    def _split_senders(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("hl7_encoding")
    @classmethod
    def _is_a_character_set(cls, name: str) -> str:
        if not (codec := codec_of(name)):
            raise ValueError("name a character set that extends ASCII, such as windows-1252")
        return codec
