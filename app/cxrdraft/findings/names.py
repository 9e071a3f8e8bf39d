"""Which finding of the catalogue a reader or a detector means by a name."""

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language import read_sentence


def identify(name: str) -> tuple[str, str | None] | None:
    """The finding and its kind, for its own name or any words for it: "Mass", "Effusion"."""
    key = "_".join(name.lower().replace("-", " ").split())
    if key in CATALOGUE:
        return None if CATALOGUE[key].topic == "overall" else (key, None)
    claims = read_sentence(key.replace("_", " ")).assertions
    # "Hydropneumothorax" and "cavitary lesion" are a kind of one finding, and a second finding too.
    kinds = [
        claim
        for claim in claims
        if claim.kind and claim.kind in CATALOGUE[claim.finding].rare_kinds
    ]
    claims = tuple(kinds[:1]) or claims
    if len({claim.finding for claim in claims}) != 1 or claims[0].polarity != "affirmed":
        return None
    return claims[0].finding, claims[0].kind if len(claims) == 1 else None
