import numpy as np
import pytest

from cxrdraft.inference.preprocess import prepare
from cxrdraft.lab.training.examples import LUNG_GRID, Example
from cxrdraft.lab.training.synthetic_nodules import with_nodule
from cxrdraft.lab.training.synthetic_pneumothorax import with_pneumothorax
from cxrdraft.lab.training.synthetic_tubes import with_tubes
from cxrdraft.lab.training.synthetic_wires import with_wires

LABELS = ("granuloma", "lung_lesion", "edema", "normal")


def lungs(size):
    y, x = np.mgrid[:size, :size] / size
    return np.hypot((abs(x - 0.5) - 0.215) / 0.156, (y - 0.45) / 0.33) < 1


def example(pixels, *targets):
    square, mask = prepare(pixels, 256).pixels, lungs(LUNG_GRID).astype(np.float32)
    return Example(None, "site", square, np.array(targets, np.float32), (), mask)


@pytest.mark.parametrize("seed", range(5))
def test_a_spot_is_small_bright_labelled_and_inside_its_box(pixels, seed):
    clean = example(pixels, 0, 0, 0, 1)
    drawn = with_nodule(clean, LABELS, 2, np.random.default_rng(seed))
    added = drawn.pixels.astype(int) - clean.pixels
    assert drawn.regions
    for label, bounds in drawn.regions:
        left, top, right, bottom = (round(edge * 256) for edge in bounds)
        assert (label, added.min()) == (0, 0)
        assert added[top:bottom, left:right].max() > 10
        assert lungs(256)[(top + bottom) // 2, (left + right) // 2]
    assert (added > 0).mean() < 0.005
    np.testing.assert_array_equal(drawn.targets, [1, np.nan, 0, np.nan])


def test_a_film_that_may_have_the_finding_gets_none(pixels):
    film = example(pixels, np.nan, 1, 0, 0)
    assert with_nodule(film, LABELS, 1, np.random.default_rng(0)) is film


@pytest.mark.parametrize("seed", range(3))
def test_wires_are_thin_and_bright_and_leave_the_pneumothorax_label(pixels, seed):
    clean = example(pixels, 0, 0)
    drawn = with_wires(clean, ("pneumothorax", "support_devices"), np.random.default_rng(seed))
    added = drawn.pixels.astype(int) - clean.pixels
    assert added.min() == 0
    assert 0 < (added > 5).mean() < 0.15
    np.testing.assert_array_equal(drawn.targets, [0, np.nan])


def test_a_pneumothorax_darkens_the_top_of_one_lung_or_is_not_labelled():
    chest, mask = np.where(lungs(256), 60, 200).astype(np.uint8), lungs(LUNG_GRID) * np.float32(1)
    clean = Example(None, "site", chest, np.zeros(1, np.float32), (), mask)
    labels = ("pneumothorax",)
    tries = [with_pneumothorax(clean, labels, np.random.default_rng(seed)) for seed in range(6)]
    drawn = [film for film in tries if film is not clean]
    assert drawn
    for film in drawn:
        left, top, right, bottom = (round(edge * 256) for edge in film.regions[0][1])
        assert (film.targets[0], top < 64, right - left < 128) == (1, True, True)
        assert (film.pixels.astype(int) - clean.pixels)[top:bottom, left:right].mean() < 0
    blank = Example(None, "site", np.full((64, 64), 200, np.uint8), clean.targets, (), mask * 0)
    assert with_pneumothorax(blank, labels, np.random.default_rng(0)) is blank


@pytest.mark.parametrize("seed", range(3))
def test_tubes_are_labelled_as_devices_and_not_as_a_pneumothorax(pixels, seed):
    clean = example(pixels, 0, 0)
    drawn = with_tubes(clean, ("pneumothorax", "support_devices"), np.random.default_rng(seed))
    added = drawn.pixels.astype(int) - clean.pixels
    assert added.min() == 0
    assert 0 < (added > 2).mean() < 0.06
    np.testing.assert_array_equal(drawn.targets, [0, 1])
