"""Skipping the lowest bits of a deep JPEG 2000 film, and missing none of its tiles."""

import io
import struct

import numpy as np
import pytest
from PIL import Image

from cxrdraft import RefusalError
from cxrdraft.imaging import jpeg_2000
from cxrdraft.imaging.plane import Storage
from imaging.forms import j2k


def picture(span):
    ramp = np.linspace(0.05, 0.9, 160)[:, None] + np.random.default_rng(0).random((160, 150)) / 20
    return (ramp * span).astype(np.uint16)


def tiled(pixels):
    options = {"no_jp2": True, "tile_size": (64, 64), "plt": True, "num_resolutions": 3}
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG2000", **options)
    return file.getvalue()


def with_exponents_in_the_tile(stream):
    start, tile = stream.index(b"\xff\x5c"), stream.index(b"\xff\x90\x00\x0a")
    segment = stream[start : start + 2 + struct.unpack_from(">H", stream, start + 2)[0]]
    return (
        stream[: tile + 6]
        + bytes(4)
        + stream[tile + 10 : tile + 12]
        + segment
        + stream[tile + 12 :]
    )


def difference(stream, monkeypatch, **storage):
    """From the same decoding with every bit."""
    ours = jpeg_2000.decode_jpeg_2000(stream, Storage(70, **storage))
    monkeypatch.setattr(jpeg_2000, "_KEPT_BITS", 16)
    exact = jpeg_2000.decode_jpeg_2000(stream, Storage(70, **storage))
    assert exact.is_reduced
    return (ours.values - exact.values) / np.ptp(exact.values)


@pytest.mark.parametrize(
    ("stream", "storage"),
    [
        (j2k(picture(1 << 12), 12), {}),
        (j2k(picture(1 << 16), 16), {}),
        (j2k(picture(1 << 14), 16), {"bits": 14}),
        (j2k(picture(1 << 15).astype(np.int16) - (1 << 14), 15), {"signed": True}),
        (tiled(picture(1 << 16)), {}),
    ],
    ids=["12 bits", "16 bits", "14 bits in 16", "signed", "tiles"],
)
def test_the_picture_changes_by_a_thousandth_of_its_range(stream, storage, monkeypatch):
    change = difference(stream, monkeypatch, **storage)
    assert 0 < change.std() < 0.001 and abs(change).max() < 0.005


@pytest.mark.parametrize(
    ("stream", "storage"),
    [
        (j2k(picture(1 << 12), 16), {}),
        (j2k(picture(1 << 16), 16), {"padding": (0, 0)}),
        (j2k(picture(1 << 16), 16, level=60, reversible=False), {}),
        (with_exponents_in_the_tile(j2k(picture(1 << 16), 16)), {}),
    ],
    ids=["narrow range", "padding", "lossy", "exponents in the tile"],
)
def test_every_bit_is_kept_where_it_counts(stream, storage, monkeypatch):
    assert not difference(stream, monkeypatch, **storage).any()


@pytest.mark.parametrize("side", [70, 1000], ids=["reduced", "whole"])
def test_a_stream_that_ends_neatly_before_its_last_tile_is_refused(side):
    stream = tiled(picture(1 << 16))
    cut = stream[: stream.rindex(b"\xff\x90\x00\x0a")] + b"\xff\xd9"
    with pytest.raises(RefusalError) as refused:
        jpeg_2000.decode_jpeg_2000(cut, Storage(side))
    assert refused.value.code == "truncated"
