"""A draft in the hospital's formats, and the DICOMweb client that talks to its PACS."""

from cxrdraft.exchange.formats import MEDIA_TYPES, Format, render
from cxrdraft.exchange.hl7.options import Hl7Options
from cxrdraft.exchange.identity import IDENTITY_FIELDS, identity_from_fields

__all__ = [
    "IDENTITY_FIELDS",
    "MEDIA_TYPES",
    "Format",
    "Hl7Options",
    "identity_from_fields",
    "render",
]
