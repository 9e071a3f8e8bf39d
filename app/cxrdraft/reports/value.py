"""The base of every value that is passed around, stored or sent."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Frozen, and compared by content."""

    model_config = ConfigDict(frozen=True)
