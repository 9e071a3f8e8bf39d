"""A patient as the hospital has them registered now, which a film's header may not say."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cxrdraft.exchange.identity import conform
from cxrdraft.exchange.patients import different_people
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.value import Value

Details = tuple[str, str, str]  # name, birth date and sex, as DICOM spells them

_FIELDS = ("patient_name", "birth_date", "sex")
_RECORD_NUMBERS = ("", "MR", "MRN", "PI", "PT")


class Number(Value):
    """A patient's number, with its issuer and its HL7 type where the message gives them."""

    value: str
    issuer: str = ""
    issuer_oid: str = ""
    kind: str = ""

    def __repr__(self) -> str:
        return "Number(...)"

    def is_of(self, film: Identity) -> bool:
        """Without issuers to compare, an insurer's or an account's number is never a film's."""
        if self.value != film.patient_id:
            return False
        if self.issuer_oid and film.issuer_oid:
            return self.issuer_oid == film.issuer_oid
        own, its = ({one.issuer, one.issuer_oid} - {""} for one in (self, film))
        return bool(own & its) if own and its else self.kind.upper() in _RECORD_NUMBERS


class Entry(Value):
    """What ADT messages have said of one number, the last of them on the DICOM date `day`.

    `formerly` holds the details on this patient's films that were here at a correction or merge.
    """

    format: Literal[1] = 1
    number: Number
    merged_into: Number | None = None
    details: Details = ("", "", "")
    formerly: tuple[Details, ...] = ()
    day: str = ""

    def __repr__(self) -> str:
        return "Entry(...)"

    def corrects(self, film: Identity) -> bool:
        """Not a film that was taken since, and not a stranger's under a mistyped number."""
        known = conform(film)
        if details_of(known) in self.formerly:
            return True
        return known.study_date <= self.day and not different_people(known, self.applied(known))

    def is_of_a_stranger(self, film: Identity, survivor: Identity) -> bool:
        """A number that was merged away may be given out again, or be typed by mistake."""
        known = [Identity(patient_name=n, birth_date=b, sex=s) for n, b, s in self.formerly]
        people = map(conform, (*known, survivor))
        return bool(known) and all(different_people(conform(film), one) for one in people)

    def applied(self, film: Identity) -> Identity:
        """A detail that no message gave stays, and so do the other scripts of an unchanged name."""
        new = {field: value for field, value in zip(_FIELDS, self.details, strict=True) if value}
        if self.details[0].casefold() in film.patient_name.casefold().split("="):
            new.pop("patient_name", None)
        return _changed(film, new)


@dataclass(frozen=True, repr=False)
class Registration:
    """The entries of a number and of all that it was merged with, the latest first."""

    entries: Sequence[Entry] = ()

    def of(self, film: Identity) -> Identity:
        """The film's identity, after any merge and correction."""
        if (entry := self.entry_of(film)) is None:
            return film
        if (survivor := entry.merged_into) is None:
            return entry.applied(film) if entry.corrects(film) else film
        moved = {"patient_id": survivor.value}
        if survivor.issuer != entry.number.issuer and (film.issuer or film.issuer_oid):
            moved |= {"issuer": survivor.issuer, "issuer_oid": survivor.issuer_oid}
        merged = _changed(film, moved)
        now = (self.entry_of(merged) or entry).applied(merged)
        return film if entry.is_of_a_stranger(film, now) else now

    def entry_of(self, film: Identity) -> Entry | None:
        """That of the film's own number."""
        return next((entry for entry in self.entries if entry.number.is_of(film)), None)

    def numbers(self, film: Identity) -> list[str]:
        """Those that this patient's studies may be filed under, the present one first."""
        now = self.of(film)
        former = (
            e.number.value for e in self.entries if e.merged_into and e.merged_into.is_of(now)
        )
        return list(dict.fromkeys([now.patient_id, film.patient_id, *former]))


def details_of(identity: Identity) -> Details:
    """Those of a conformed identity."""
    return identity.patient_name, identity.birth_date, identity.sex


def _changed(film: Identity, values: dict[str, str]) -> Identity:
    spelt = {field: data for field, data in film.source_bytes.items() if field not in values}
    return film.model_copy(update={**values, "source_bytes": spelt})
