"""Whether two studies are of one patient, and whether a report is still filed under its own."""

import re
import unicodedata

from cxrdraft.exchange import released
from cxrdraft.exchange.identity import conform
from cxrdraft.imaging.radiograph import Identity

# What sites enter for any patient whom they cannot identify, less case and punctuation.
_PLACEHOLDER = re.compile(
    r"0*|9{3,}|1{5,}|x+|z{3,}"
    r"|(patient|pt)?(unk|unkn|unknown|unidentified|anon|anonymous|anonymi[sz]ed)(patient|id)?0*"
    r"|(no|not|none|null|nil|na|nn|tbd)(id|pid|mrn|known|given|available|assigned|patientid)?"
    r"|(john|jane)?doe|default|dummy|emergency|er|trauma|te?mp|temporary|patient|patientid|id"
    r"|unbekannt|notfall|inconnu|desconocido|desconhecido|sconosciuto|onbekend|不明|未知|无名氏"
)
_DETAILS = {*released.IDENTITY, "placer_order"}


def is_placeholder(patient_id: str) -> bool:
    """Whether an ID is blank, or one that strangers share, such as `UNKNOWN`, `0` or `-`."""
    return _PLACEHOLDER.fullmatch(re.sub(r"[\W_]", "", patient_id).casefold()) is not None


def same_patient(one: Identity, other: Identity) -> bool:
    """Whether they are known to be: one real ID of one issuer, and nothing that speaks against."""
    one, other = conform(one), conform(other)
    same_id = one.patient_id == other.patient_id and not is_placeholder(one.patient_id)
    if one.issuer_oid and other.issuer_oid:
        same_issuer = one.issuer_oid == other.issuer_oid
    else:
        same_issuer = one.issuer == other.issuer and names_issuer(one) == names_issuer(other)
    return same_id and same_issuer and not different_people(one, other)


def different_patients(one: Identity, other: Identity) -> bool:
    """Whether they are known not to be. A value that either leaves blank says nothing."""
    one, other = conform(one), conform(other)
    issuer = "issuer_oid" if one.issuer_oid and other.issuer_oid else "issuer"
    if _differ(one.patient_id, other.patient_id) or _differ(*_both(issuer, one, other)):
        return True
    if is_placeholder(one.patient_id) and is_placeholder(other.patient_id):
        names = _words(one.patient_name), _words(other.patient_name)
        if all(names) and names[0] != names[1]:
            return True
    return different_people(one, other)


def misfiled(report: Identity, study: Identity) -> bool:
    """Whether a report of this study would now reach another chart, or another order."""
    moved = report.patient_id != study.patient_id or _differ(report.accession, study.accession)
    return moved or different_patients(report, study)


def same_details(one: Identity, other: Identity) -> bool:
    """Whether a report would show the same patient, study and order under either."""
    details = [each.model_dump(include=_DETAILS) for each in (one, other)]
    return details[0] == details[1] and not _differ(one.issuer_oid, other.issuer_oid)


def names_issuer(identity: Identity) -> bool:
    """Whether it says, in either way, who issued its patient ID."""
    return bool(identity.issuer or identity.issuer_oid)


def different_people(one: Identity, other: Identity) -> bool:
    """People marry and change their sex on record, so one birth date outweighs either, not both."""
    if _differ(one.birth_date, other.birth_date):
        return True
    names = [{w for w in _words(each.patient_name) if w.isascii()} for each in (one, other)]
    other_name = all(names) and names[0].isdisjoint(names[1])
    other_sex = {one.sex, other.sex} == {"M", "F"}
    if one.birth_date and other.birth_date:
        return other_name and other_sex
    return other_name or other_sex


def _words(name: str) -> set[str]:
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return set(re.findall(r"\w+", "".join(letters).casefold()))


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and one != other


def _both(field: str, one: Identity, other: Identity) -> tuple[str, str]:
    return getattr(one, field), getattr(other, field)
