"""The compressions of DICOM. A stream's own header decides its codec and its size."""

import struct

import imagecodecs
import numpy as np

from cxrdraft.imaging import limits
from cxrdraft.imaging.jpeg_2000 import decode_jpeg_2000
from cxrdraft.imaging.plane import Plane, Storage, to_plane
from cxrdraft.imaging.refusals import refusal

JPEG, JPEG_2000, JP2 = b"\xff\xd8\xff", b"\xff\x4f\xff\x51", b"\x00\x00\x00\x0cjP  "
SIGNATURES = (JPEG, JPEG_2000, JP2)

_END = b"\xff\xd9"
_JPEG_LS = 0xF7
_FRAME_MARKERS = {*range(0xC0, 0xD0), _JPEG_LS} - {0xC4, 0xC8, 0xCC}


def decode_codestream(stream: bytes, storage: Storage) -> Plane:
    """JPEG of any depth, lossless JPEG, JPEG-LS, JPEG 2000 or HTJ2K."""
    if not stream.startswith(JPEG):
        return decode_jpeg_2000(stream[stream.index(JPEG_2000) :], storage)
    marker, _, channels = check_jpeg(stream)
    if marker == _JPEG_LS:
        samples = imagecodecs.jpegls_decode(stream)
        is_planar = samples.ndim == 3 and len(samples) == channels
        return to_plane(np.moveaxis(samples, 0, 2) if is_planar else samples, storage)
    # No colour conversion: files mislabel RGB and YCbCr, and grey is plain to see in either.
    space = "RGB" if channels == 3 else None
    samples = imagecodecs.jpeg8_decode(stream, colorspace=space, outcolorspace=space)
    return to_plane(samples, storage)


def check_jpeg(stream: bytes) -> tuple[int, int, int]:
    """The frame marker, precision and channels of a JPEG that is whole and within the limits."""
    position = 2
    while 0 <= (position := stream.find(b"\xff", position)) <= len(stream) - 10:
        marker, length, bits, rows, columns, channels = struct.unpack_from(
            ">xBHBHHB", stream, position
        )
        if marker in _FRAME_MARKERS:
            limits.check_size(rows, columns)
            if stream.rfind(_END) < position:  # libjpeg would paint the rest grey
                break
            return marker, bits, channels
        position += 1 if marker in (0x00, 0xFF) else 2 + length
    raise refusal("truncated")


def decode_rle(frame: bytes, shape: tuple[int, int, int], width: int, storage: Storage) -> Plane:
    """One PackBits segment for each byte of each channel, the most significant first."""
    rows, columns, channels = shape
    count, *offsets = struct.unpack_from("<16I", frame)
    if count != channels * width:
        raise refusal("corrupt")
    planes = np.empty((rows * columns, count), np.uint8)
    for index, end in enumerate([*offsets[1:count], len(frame)]):
        # The room to spare is for encoders that pad each row or segment.
        segment = imagecodecs.packbits_decode(frame[offsets[index] : end], out=len(planes) + 256)
        if len(segment) < len(planes):
            raise refusal("pixel_data_mismatch")
        planes[:, index] = np.frombuffer(segment, np.uint8, len(planes))
    samples = planes.view(f">u{width}").astype(f"u{width}").reshape(shape)
    return to_plane(samples[..., 0] if channels == 1 else samples, storage)
