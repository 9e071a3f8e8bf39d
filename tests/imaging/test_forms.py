"""However a film is saved, the encoder is shown the same square."""

import imagecodecs
import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom import uid
from pydicom.pixels import apply_voi_lut

from cxrdraft.imaging import read_radiograph
from imaging import forms

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def gap(one, other):
    """The mean difference of two exams' squares, in grey levels of 255."""
    return np.abs(one.views[0].square.pixels.astype(int) - other.views[0].square.pixels).mean()


@pytest.mark.parametrize("name", forms.FORMS)
def test_every_form_gives_the_same_square(name, exam_of):
    exam = exam_of(forms.form(name))
    assert gap(exam, exam_of(forms.form("clean"))) < (1 if name in forms.LOSSY else 0.5)
    assert {warning.code for warning in exam.warnings} == forms.FORMS[name][1]


@pytest.mark.parametrize(
    ("name", "top"),
    [("window that clips", 1023), ("SIGMOID", 1023), ("several windows", 1023),
     ("VOI LUT beside a window", 4095)],
)  # fmt: skip
def test_one_voi_transform_is_applied_once(name, top, tmp_path):
    (tmp_path / "film").write_bytes(forms.form(name))
    ds = pydicom.dcmread(tmp_path / "film")
    expected = apply_voi_lut(ds.pixel_array, ds) / top
    assert np.abs(read_radiograph(forms.form(name)).pixels - expected).max() < 0.011


def test_inversion_follows_the_window():
    tags = {"PhotometricInterpretation": "MONOCHROME1", "WindowCenter": 400, "WindowWidth": 801}
    stored = forms.WHITE - forms.film()
    expected = 1 - np.clip(stored / 800, 0, 1)
    assert np.abs(read_radiograph(forms.dicom(stored, **tags)).pixels - expected).max() < 0.011


def test_padding_in_the_corners_leaves_the_contrast():
    stored = forms.film().copy()
    stored[:60, :60] = stored[-60:, -60:] = 65535
    ds = forms.dataset(stored, BitsStored=16)
    ds.add_new("PixelPaddingValue", "US", 65535)
    padded, clean = (read_radiograph(f).pixels for f in (forms.saved(ds), forms.form("no window")))
    assert np.abs(padded - clean)[60:-60].max() < 0.05


def test_a_coloured_annotation_does_not_make_a_colour_picture(outcome):
    pixels = forms.rgb(forms.eight(forms.film()))
    pixels[100:106, 50:200] = 255, 0, 0
    assert outcome(forms.picture(pixels, "PNG")) == "accepted"


def test_a_tiff_thumbnail_is_not_a_second_frame(outcome):
    pixels = forms.eight(forms.film())
    pages = {"save_all": True, "append_images": [Image.fromarray(pixels[::8, ::8])]}
    assert outcome(forms.picture(pixels, "TIFF", **pages)) == "accepted"


@pytest.mark.parametrize("name", ["RG1_J2KR.dcm", "RG1_J2KI.dcm"])
def test_jpeg_2000_of_odd_size_is_decoded_reduced(name, chest, exam_of):
    exam = exam_of(chest.with_name(name).read_bytes())
    assert 0 < gap(exam, exam_of(chest.read_bytes())) < 1


@pytest.mark.parametrize(
    ("change", "encode", "is_reduced"),
    [
        (lambda p: p.astype(np.int16) - 512, forms.j2k, True),
        (lambda p: p, imagecodecs.htj2k_encode, True),
        (lambda p: p, lambda p: forms.j2k(p, resolutions=1), False),
        (lambda p: p | np.uint16(np.arange(len(p)) % 50 == 0)[:, None] << 15,
         lambda p: forms.j2k(p, 16), False),
    ],
    ids=["signed", "HTJ2K", "no wavelet levels", "overlay bits"],
)  # fmt: skip
def test_jpeg_2000_is_decoded_in_full_where_it_must_be(change, encode, is_reduced, exam_of):
    pixels = change(forms.film(2))
    exam = exam_of(forms.compressed(pixels, uid.JPEG2000Lossless, encode(pixels)))
    difference = gap(exam, exam_of(forms.dicom(forms.film(2))))
    assert 0.01 < difference < 1 if is_reduced else difference < 0.01


def test_jpeg_2000_of_8_bits_is_read_just_as_the_same_png(exam_of):
    pixels = (forms.film(2) / forms.film(2).max() * 255).astype(np.uint8)
    stream, png = imagecodecs.jpeg2k_encode(pixels, reversible=True), imagecodecs.png_encode(pixels)
    assert gap(exam_of(bytes(stream)), exam_of(bytes(png))) == 0


@pytest.mark.parametrize("save", [forms.dicom, imagecodecs.png_encode])
@pytest.mark.parametrize(("offset", "marker"), [(0, 65535), (0, 4095), (40000, 0)])
def test_a_marker_far_outside_the_films_greys_does_not_set_the_window(save, offset, marker):
    pixels = forms.film() + np.uint16(offset)
    plain = read_radiograph(save(pixels)).pixels
    pixels[20:70, 30:60] = marker
    assert np.abs(read_radiograph(save(pixels)).pixels - plain)[70:].max() < 0.03
