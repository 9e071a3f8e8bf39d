"""Whose draft it is: from form fields, and from DICOM values as devices really write them."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydicom.config import IGNORE
from pydicom.valuerep import TM, PersonName

from cxrdraft.dates import read_day
from cxrdraft.errors import RefusalError
from cxrdraft.exchange.text import one_line
from cxrdraft.exchange.uids import is_uid
from cxrdraft.imaging.radiograph import Identity

# What each form field must be. Each is named for the attribute of Identity that it fills.
IDENTITY_FIELDS = {
    "patient_id": "at most 64 characters",
    "issuer": "the authority that issued patient_id, in at most 64 characters",
    "patient_name": "Family^Given, in at most 64 characters",
    "birth_date": "YYYY-MM-DD or YYYYMMDD",
    "sex": "M, F or O",
    "study_uid": "a DICOM UID",
    "study_date": "YYYY-MM-DD or YYYYMMDD",
    "accession": "at most 16 characters",
}

_SEXES = {"M": "M", "F": "F", "O": "O", "MALE": "M", "FEMALE": "F", "OTHER": "O"}


@dataclass(frozen=True, repr=False)
class Name:
    """One spelling of a person's name. `script` is Alphabetic, Ideographic or Phonetic."""

    script: str
    family: str = ""
    given: str = ""
    middle: str = ""
    prefix: str = ""
    suffix: str = ""


def spellings(person_name: str) -> list[Name]:
    """The spellings that a DICOM person name holds."""
    return [
        Name(script, *(part.strip() for part in parts))
        for script, group in zip(
            "AIP", PersonName(person_name, validation_mode=IGNORE).components, strict=False
        )
        if any(map(str.strip, parts := group.split("^")[:5]))
    ]


def conform(identity: Identity) -> Identity:
    """Dates, time and sex in DICOM's present spelling, or blank. Names and numbers are kept."""
    values = {name: one_line(value) for name, value in identity if isinstance(value, str)}
    values |= {
        "birth_date": _date(values["birth_date"]),
        "study_date": _date(values["study_date"]),
        "study_time": _time(values["study_time"]),
        "sex": _SEXES.get(values["sex"].upper(), ""),
        "study_uid": values["study_uid"] if is_uid(values["study_uid"]) else "",
    }
    return identity.model_copy(update=values)


def identity_from_fields(fields: Mapping[str, str], known: Identity | None) -> Identity | None:
    """`known`, with its blanks filled from form fields. Refuses a field that contradicts it."""
    given = {name: text for name in IDENTITY_FIELDS if (text := fields.get(name, "").strip())}
    if not given:
        return known
    identity = conform(known or Identity())
    for name, text in given.items():
        value = _parse(name, text)
        if not value:
            detail = f"The field {name} must be {IDENTITY_FIELDS[name]}, with no \\ or line break."
            raise RefusalError("invalid_identity", detail)
        if getattr(identity, name).rstrip("^=") not in ("", value.rstrip("^=")):
            detail = f"The field {name} differs from the DICOM file's. Leave the field out."
            raise RefusalError("identity_conflict", detail)
        identity = identity.model_copy(update={name: value})
    return identity


def _parse(name: str, text: str) -> str:
    """The DICOM value of a form field; blank if there is none."""
    if "\\" in text or one_line(text) != text:
        return ""
    match name:
        case "birth_date" | "study_date":
            return _date(text)
        case "sex":
            return _SEXES.get(text.upper(), "")
        case "study_uid":
            fits = is_uid(text)
        case "patient_name":
            groups = text.split("=")
            fits = len(groups) <= 3 and all(len(g) <= 64 and g.count("^") < 5 for g in groups)
        case _:
            fits = len(text) <= (16 if name == "accession" else 64)
    return text if fits else ""


def _time(text: str) -> str:
    digits = text.replace(":", "")
    try:
        return digits if digits.isascii() and TM(digits) else ""
    except ValueError:
        return ""


def _date(text: str) -> str:
    day = read_day(text)
    return f"{day:%Y%m%d}" if day else ""
