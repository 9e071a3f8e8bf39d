"""The library, as a program uses it."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import cxrdraft
from cxrdraft import CxrdraftError, Drafter, Options, Query, Report
from cxrdraft.inference.encoder.encoding import Encoding


def png(pixels):
    buffer = io.BytesIO()
    Image.fromarray((pixels * 255).round().astype(np.uint8)).save(buffer, "PNG")
    return buffer.getvalue()


def test_the_public_names():
    assert all(getattr(cxrdraft, name) for name in cxrdraft.__all__)
    assert len(cxrdraft.__all__) == 7


def test_a_real_film_is_drafted_alike_from_a_path_bytes_and_threads(drafter, chest):
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(drafter.draft, [chest, str(chest), [chest.read_bytes()]]))
    assert len({report.text for report in reports}) == 1
    assert len({report.id for report in reports}) == 3
    assert reports[0].text.startswith("TECHNIQUE:\nPA view of the chest.\n\nFINDINGS:\n")
    assert "\n\nIMPRESSION:\n" in reports[0].text
    assert len(reports[0].findings) == 14
    assert Report.model_validate_json(reports[0].model_dump_json()) == reports[0]


def test_an_encoding_is_the_same_cached_and_in_a_batch(drafter, film):
    exam, encoding = film
    square = exam.views[0].square
    other = type(square)(square.pixels[::-1].copy(), square.crop, square.for_detectors)
    assert drafter.encode([other, square])[1].to_bytes() == encoding.to_bytes()
    assert Encoding.from_bytes(encoding.to_bytes()).to_bytes() == encoding.to_bytes()
    with pytest.raises(ValueError):
        Encoding.from_bytes(encoding.to_bytes()[:-5])


@pytest.mark.parametrize(("level", "count"), [("image", 1), ("zone", 8), ("finding", 14)])
def test_retrieval_levels(drafter, chest, level, count):
    found = drafter.retrieve(chest, Query(level=level, k=3, gate=False))
    assert len(found.results) == count
    totals = [hit.why.total for hit in found.results[0].hits]
    assert len(totals) == 3 and totals == sorted(totals, reverse=True)


def test_patches_retrieve_their_own_anatomy(drafter, film):
    exam, encoding = film
    found = drafter.search(exam, [encoding], Query(level="patch", k=5, gate=False)).results
    assert len(found) == len(encoding.patches)

    def about_the_heart(zone):
        hits = [hit for result in found if result.region.zone == zone for hit in result.hits]
        return np.mean(["cardiomegaly" in (*hit.affirms, *hit.denies) for hit in hits])

    assert about_the_heart("heart") > about_the_heart("right_upper_lung") + 0.3


def test_min_score_filters(drafter, film):
    exam, encoding = film
    assert not drafter.search(exam, [encoding], Query(level="image", min_score=1)).results[0].hits


@pytest.mark.parametrize("turns", range(4))
def test_regions_and_maps_lie_on_the_image_as_sent(drafter, pixels, turns):
    upright, turned = (
        drafter.draft(png(np.rot90(pixels, k)), Options(detail=True)).findings[0]
        for k in (0, turns)
    )
    x, y = upright.region.point
    for _ in range(turns):
        x, y = y, 1 - x
    assert turned.region.point == pytest.approx((x, y), abs=0.01)
    expected = np.rot90(upright.patch_map.values, turns)
    assert np.abs(expected - turned.patch_map.values).max() < 0.1


def test_setup_faults_are_named(tmp_path):
    with pytest.raises(CxrdraftError, match="not a model folder"):
        Drafter.load(model=tmp_path)
    with pytest.raises(CxrdraftError, match="not an index"):
        Drafter.load(index=tmp_path)
    with pytest.raises(CxrdraftError, match="no such GPU"):
        Drafter.load(device="cuda:99")
