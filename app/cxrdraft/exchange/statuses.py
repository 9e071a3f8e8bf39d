"""Whether a report is signed, by the status that HL7, FHIR or a RIS's export gives it."""

import re

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.text import one_line

# A letter is HL7's. Many systems send A for an addendum.
_SIGNED = """
    f, c, a, b, final, finalized, finalised, final report, final result, edited result final,
    signed, signed off, electronically signed, verified, auth verified, authorized, authorised,
    authenticated, approved, validated, released, reported, complete, completed, amended,
    amendment, corrected, correction, modified, edited, revised, appended, addendum, addended,
    final addendum, addendum final, final amended, final corrected, final signed"""
_UNSIGNED = """
    p, r, o, i, s, m, n, y, z, prelim, preliminary, preliminary report, preliminary result,
    provisional, interim, partial, draft, wet read, dictated, transcribed, typed, unsigned,
    not signed, unverified, not verified, unauthorized, unauthorised, unapproved, not final,
    unreported, not reported, unread, incomplete, pending, pending signature, pending review,
    pending approval, awaiting signature, in progress, in process, on hold, registered, ordered,
    scheduled, arrived, unknown"""
_WITHDRAWN = """
    x, d, w, cancelled, canceled, deleted, void, voided, entered in error, in error, retracted,
    withdrawn, discontinued"""


def _key(status: str) -> str:
    return re.sub(r"[\W_]+", "", status.casefold())


_KINDS = {
    _key(status): kind
    for kind, statuses in {"signed": _SIGNED, "unsigned": _UNSIGNED, "void": _WITHDRAWN}.items()
    for status in statuses.split(",")
}


def is_signed(status: str) -> bool:
    """Whatever its case and punctuation. Raises RefusalError for a status that is not known."""
    if _key(status) not in _KINDS:
        raise RefusalError(
            "unknown_status",
            f'The report status "{one_line(status)[:40]}" is not known. '
            'Give it as "Final" if such a report is signed, and as "Preliminary" if not.',
        )
    return _KINDS[_key(status)] == "signed"


def is_addendum(status: str) -> bool:
    """Whether it adds to a report, where a correction replaces it."""
    return bool(re.match("a$|.*(addend|append)", _key(status)))


def is_withdrawn(status: str) -> bool:
    """Whether it takes a report back, as "Entered in error" does."""
    return _KINDS.get(_key(status)) == "void"
