"""Separate peaks of a finding's map become separate instances."""

import numpy as np
import pytest

from cxrdraft.findings.peaks import instances_at_peaks
from cxrdraft.findings.place import Place

RIGHT_UPPER, RIGHT_LOWER, LEFT_MIDDLE = (4, 6), (13, 5), (9, 15)


@pytest.fixture
def found(film):
    def found(name, peaks, holds=False):
        (exam, encoding), grid = film, film[1].grid
        weights = np.full((grid, grid), 1e-4, np.float32)
        for cell, height in peaks.items():
            weights[cell] = height
        place = Place(exam.views[0], encoding, weights.ravel() / weights.sum())
        return instances_at_peaks(name, place, lambda change: holds)

    return found


def test_each_mass_has_its_own_side_level_and_box(found):
    masses = found("lung_lesion", {RIGHT_UPPER: 1, LEFT_MIDDLE: 0.9, RIGHT_LOWER: 0.8})
    places = [("right", "upper"), ("left", "middle"), ("right", "lower")]
    assert [(each.side, each.level) for each in masses] == places
    assert [each.region.zone for each in masses] == [f"{s}_{level}_lung" for s, level in places]
    assert [each.region.box[2] < 0.5 for each in masses] == [True, False, True]


def test_a_weak_peak_counts_only_if_it_would_alone(found):
    peaks = {RIGHT_UPPER: 1, LEFT_MIDDLE: 0.15}
    assert [each.side for each in found("lung_lesion", peaks)] == ["right"]
    assert [each.side for each in found("lung_lesion", peaks, holds=True)] == ["right", "left"]


def test_neighbouring_patches_and_one_pleural_space_are_one_place(found):
    assert len(found("lung_lesion", {(4, 6): 1, (4, 7): 1, (6, 6): 0.9}, holds=True)) == 1
    (one,) = found("pleural_effusion", {RIGHT_UPPER: 1, RIGHT_LOWER: 1}, holds=True)
    assert one.side == "right"


def test_a_pneumothorax_with_a_peak_on_each_side_is_not_called_bilateral(found):
    (one,) = found("pneumothorax", {RIGHT_UPPER: 1, LEFT_MIDDLE: 0.9}, holds=True)
    assert one.side is None


def test_no_level_is_given_without_its_side(found):
    (one,) = found("lung_lesion", {(9, 5): 1, LEFT_MIDDLE: 0.4})
    assert (one.side, one.level) == (None, None)
