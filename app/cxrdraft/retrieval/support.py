"""How far a film bears out each thing that a sentence can say, at each of some places."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.location import anatomy_of
from cxrdraft.findings.place import Place
from cxrdraft.findings.zones import ANATOMY, centres, lung_zones
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import View
from cxrdraft.reports.finding import Level, Side
from cxrdraft.retrieval.arrays import Vectors
from cxrdraft.retrieval.words import begins_denial, typed_side

NAMES = tuple(CATALOGUE)
SIDES: tuple[Side | None, ...] = (*get_args(Side), None)
LEVELS: tuple[Level | None, ...] = (*get_args(Level), None)

# These were chosen on the `val` films of Open-i and NIH.
_UNJUDGED = 0.003  # the chance of a finding that nothing has judged
_OF_WIDER = 0.2  # the chance of a kind, such as pneumonia, given its wider finding
_REACH = 0.05  # of the film's side: how far from a place its evidence may lie
_FOCUS = 1.6  # the power to which a map is raised
_DENIABLE = 0.1  # up to this chance, to deny a finding costs nothing
_MIDDLE = 0.08  # of the film's side: what lies this near the midline says nothing of a side
_DECISIVE = 3  # so that the film picks the side, and not a sentence's wording
_UNSAID = {"side": 0.3, "level": 0.9}  # a detail that is less likely than this is best left out
_LEAST = 1e-4
# Fitted on Open-i's `train`. To beat "bilateral", one side of a sure finding needs this many times
# the other's evidence, by `often_bilateral`; a less likely finding needs less. The map of two
# effusions shows little but the larger one.
_BOTH = {True: 3.0, False: 1.0}
_BOTH_EFFUSIONS = 12.0
# Chosen by hand: the least that a map counts for, within its anatomy, where a reader points.
_POINTED = 0.5
_WITHIN = 0.2  # a patch that has this share of the fullest one lies within an anatomy


@dataclass(frozen=True)
class Support:
    """Natural logarithms, with a row for each place.

    `evidence` has a column for affirming each of NAMES, one for denying each, and one for a place
    at which all is normal. `side` and `level` have a column for each name with each of SIDES or
    LEVELS, and are 0 for the one that agrees best.
    """

    evidence: Vectors
    side: Vectors
    level: Vectors

    def as_typed(self, text: str) -> "Support":
        """A side that the reader has typed overrules the film's.

        A denial that they have typed is about its own subject, however abnormal the rest is.
        """
        evidence = self.evidence.copy()
        if begins_denial(text):
            evidence[:, -1] = 0
        side = typed_side(text)
        return replace(self, evidence=evidence).on_sides(dict.fromkeys(NAMES, side) if side else {})

    def on_sides(self, sides: Mapping[str, Side]) -> "Support":
        """With these findings on these sides, whatever the film shows."""
        certain = np.eye(len(SIDES) - 1, dtype=np.float32)[None]
        rows = _agreement(certain, _UNSAID["side"]).reshape(-1, len(SIDES))
        table = self.side.reshape(len(self.side), len(NAMES), -1).copy()
        for column, name in enumerate(NAMES):
            if name in sides:
                table[:, column] = rows[SIDES.index(sides[name])]
        return replace(self, side=table.reshape(self.side.shape))


@dataclass(frozen=True, eq=False)
class FilmEvidence:
    """The calibrated probabilities of a study, and one film's map of each. `labels` names maps."""

    view: View
    encoding: Encoding
    labels: Sequence[str]
    probabilities: Mapping[str, float]

    def at(self, places: Sequence[Place], pointed: bool = False) -> Support:
        """A finding's evidence at a place is its probability, scaled by its map there.

        A map peaks at one of several nodules. Where a reader has `pointed`, there may be another.
        """
        weights = np.array([place.weights for place in places])
        reach = (weights / weights.max(1, keepdims=True)) @ _blur(self.encoding.grid)
        reach /= reach.max(1, keepdims=True)
        maps = self._maps
        if pointed:
            sided = np.array([[CATALOGUE[name].has_side] for name in NAMES])
            maps = np.maximum(maps, np.where(sided & (self._anatomy > _WITHIN), _POINTED, 0))
        nearby = reach[:, None] * maps  # places, findings, patches
        chances = chances_of(self.probabilities)
        here = chances * nearby.max(2) ** _FOCUS
        normal = np.prod(1 - here, 1, keepdims=True)
        evidence = np.hstack([here, np.broadcast_to(_denials(chances), here.shape), normal])
        _, levels = lung_zones(self.encoding.grid, self.view.anatomy)
        by_level = _shares(nearby, levels, LEVELS[:-1])
        return Support(
            _log(evidence),
            _agreement(self._by_side(nearby, chances), _UNSAID["side"]),
            _agreement(by_level, _UNSAID["level"]),
        )

    def place_of(self, finding: str, side: Side | None, level: Level | None) -> Place:
        """Where a finding is strongest, within the side and the level that a sentence names."""
        facts = CATALOGUE[finding]
        sides, levels = lung_zones(self.encoding.grid, self.view.anatomy)
        weights = self._maps[NAMES.index(finding)] + _LEAST
        if side in ("left", "right"):
            weights = weights * (sides == side)
        if level and weights[levels == level].any():
            weights = weights * (levels == level)
        zone = None if facts.has_side else ANATOMY.topics[facts.topic].zone
        return Place(self.view, self.encoding, weights, zone)

    @cached_property
    def _maps(self) -> Vectors:
        """By NAMES, each with a peak of 1. What no network looks for lies in its anatomy."""

        def map_of(name: str, anatomy: Vectors) -> Vectors:
            for label in (name, CATALOGUE[name].kind_of):
                if label in self.labels:
                    scores = self.encoding.maps[self.labels.index(label)].astype(np.float32)
                    return np.asarray(np.exp(scores - scores.max()))
            return anatomy

        return np.array(list(map(map_of, NAMES, self._anatomy)))

    @cached_property
    def _anatomy(self) -> Vectors:
        """By NAMES, the patches at which each can lie."""
        topics = (CATALOGUE[name].topic for name in NAMES)
        weights = np.array([anatomy_of((t,), self.view, self.encoding).weights for t in topics])
        return np.asarray(weights / weights.max(1, keepdims=True))

    def _by_side(self, nearby: Vectors, chances: Vectors) -> Vectors:
        """For left, right and both. The likeliest keeps its chance, and the others lose more."""
        if self.view.mirrored:
            return np.zeros((*nearby.shape[:2], len(SIDES) - 1), np.float32)
        grid, lungs = self.encoding.grid, self.view.anatomy.lungs
        is_aside = abs(centres(grid)[:, 0] - (lungs[0] + lungs[2]) / 2) > _MIDDLE
        sides = np.where(is_aside, lung_zones(grid, self.view.anatomy)[0], "")
        left, right = np.moveaxis(_shares(nearby, sides, SIDES[:2]), 2, 0)
        both = np.array([_BOTH[CATALOGUE[name].often_bilateral] for name in NAMES])
        both[NAMES.index("pleural_effusion")] = _BOTH_EFFUSIONS
        odds = np.stack([left * left, right * right, both * np.sqrt(chances) * left * right], 2)
        odds /= odds.max(2, keepdims=True) + 1e-12
        return np.asarray(odds**_DECISIVE / (odds.sum(2, keepdims=True) + 1e-12), np.float32)


def without_film(probabilities: Mapping[str, float]) -> Support:
    """One row, in which no side or level is likely enough to be named unasked."""
    chances = chances_of(probabilities)
    evidence = np.hstack([chances, _denials(chances), np.prod(1 - chances)])
    even = np.full((1, len(NAMES), 3), 0.2, np.float32)
    return Support(
        _log(evidence[None]), _agreement(even, _UNSAID["side"]), _agreement(even, _UNSAID["level"])
    )


def chances_of(probabilities: Mapping[str, float]) -> Vectors:
    """By NAMES."""

    def chance(name: str) -> float:
        wider = CATALOGUE[name].kind_of
        guess = _OF_WIDER * probabilities[wider] if wider and wider in probabilities else _UNJUDGED
        return probabilities.get(name, guess)

    return np.array([chance(name) for name in NAMES], np.float32)


def _denials(chances: Vectors) -> Vectors:
    """A small chance costs nothing, or the sentence that denies least would always win."""
    return np.asarray(np.minimum((1 - chances) / (1 - _DENIABLE), 1))


@cache
def _blur(grid: int) -> Vectors:
    squared = np.square(centres(grid)[:, None] - centres(grid)).sum(2)
    return np.asarray(np.exp(-squared / (2 * _REACH**2)).round(6), np.float32)


def _shares(nearby: Vectors, zone_of: NDArray[np.str_], zones: Sequence[str | None]) -> Vectors:
    sums = nearby @ np.array([zone_of == zone for zone in zones], np.float32).T
    return np.asarray(sums / (sums.sum(2, keepdims=True) + 1e-12))


def _agreement(chances: Vectors, unsaid: float) -> Vectors:
    options = np.concatenate([chances, np.full((*chances.shape[:2], 1), unsaid)], 2)
    return _log(options / options.max(2, keepdims=True)).reshape(len(chances), -1)


def _log(chances: NDArray[np.floating]) -> Vectors:
    return np.asarray(np.log(np.maximum(chances, _LEAST)), np.float32)
