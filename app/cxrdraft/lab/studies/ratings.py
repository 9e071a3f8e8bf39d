"""What raters made of a packet, and how far they agree."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal, get_args

from sklearn.metrics import cohen_kappa_score

from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.bootstrap import Bootstrap, Estimate
from cxrdraft.lab.studies.packet import Key
from cxrdraft.reports.value import Value

Error = Literal["none", "minor", "major"]

_ERRORS = get_args(Error)


class Rating(Value):
    """One rater on one draft."""

    error: Error
    useful: bool


class Ratings(Value):
    """The file that the packet's page saves."""

    format: Literal[1] = 1
    packet: str
    rater: str
    ratings: dict[str, Rating]


class Agreement(Value):
    """Cohen's kappa over the drafts that both rated; for errors, with linear weights."""

    raters: tuple[str, str]
    drafts: int
    error_kappa: float | None
    useful_kappa: float | None


class Readers(Value):
    """`systems` gives shares of all ratings; intervals come from resampling films."""

    format: Literal[1] = 1
    rated: dict[str, int]
    systems: dict[str, dict[str, Estimate]]
    agreement: tuple[Agreement, ...]


def summarise(key: Key, returned: Sequence[Ratings]) -> Readers:
    """Unblind. A draft that a rater skipped counts for nothing."""
    for file in returned:
        if file.packet != key.packet or not file.ratings.keys() <= key.items.keys():
            raise CxrdraftError(
                f"The ratings by {file.rater!r} are of another packet than the key."
            )
        if sum(other.rater.casefold() == file.rater.casefold() for other in returned) > 1:
            raise CxrdraftError(f"There are two files by {file.rater!r}. Give only the last.")
    rows = [(key.items[item], rating) for file in returned for item, rating in file.ratings.items()]
    if not rows:
        raise CxrdraftError("These files hold no ratings.")
    rate, systems = Bootstrap([origin.study for origin, _ in rows]).rate, {}
    for system in sorted({origin.system for origin, _ in rows}):
        own = [origin.system == system for origin, _ in rows]
        counts = {e: [o.system == system and r.error == e for o, r in rows] for e in _ERRORS}
        counts["useful"] = [o.system == system and r.useful for o, r in rows]
        systems[system] = {name: rate(count, own) for name, count in counts.items()}
    return Readers(
        rated={file.rater: len(file.ratings) for file in returned},
        systems=systems,
        agreement=tuple(_agreement(*pair) for pair in combinations(returned, 2)),
    )


def _agreement(one: Ratings, other: Ratings) -> Agreement:
    both = [
        (one.ratings[item], other.ratings[item]) for item in one.ratings if item in other.ratings
    ]
    errors = [(_ERRORS.index(a.error), _ERRORS.index(b.error)) for a, b in both]
    return Agreement(
        raters=(one.rater, other.rater),
        drafts=len(both),
        error_kappa=_kappa(errors, len(_ERRORS)),
        useful_kappa=_kappa([(int(a.useful), int(b.useful)) for a, b in both], 2),
    )


def _kappa(pairs: Sequence[tuple[int, int]], levels: int) -> float | None:
    if len({level for pair in pairs for level in pair}) < 2:
        return None
    return float(
        cohen_kappa_score(*zip(*pairs, strict=True), labels=range(levels), weights="linear")
    )
