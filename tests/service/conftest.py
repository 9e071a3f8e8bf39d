import io
import threading

import numpy as np
import pydicom
import pytest
from PIL import Image

from fast_model import commands_use_fast, drafter
from service.servers import RedisServer
from serving import serving


@pytest.fixture(scope="session")
def pngs(chest):
    """Twelve small PNG files of the real chest, each cropped otherwise."""
    pixels = pydicom.dcmread(chest).pixel_array[::5, ::5].astype(float)
    grey = (255 - 255 * (pixels - pixels.min()) / np.ptp(pixels)).astype(np.uint8)
    files = []
    for cut in range(12):
        file = io.BytesIO()
        Image.fromarray(grey[cut:, 2 * cut :]).save(file, "PNG", compress_level=1)
        files.append(file.getvalue())
    return files


@pytest.fixture(scope="session")
def png(pngs):
    return pngs[0]


@pytest.fixture(scope="session")
def dicom(chest):
    """A small DICOM file of the real chest, in which every identifier is easy to spot."""
    dataset = pydicom.dcmread(chest)
    pixels = dataset.pixel_array[::5, ::5]
    dataset.Rows, dataset.Columns = pixels.shape
    dataset.PixelData = pixels.tobytes()
    dataset.PatientName = "PRIVATE^NAME"
    dataset.PatientID = "PRIVATE-ID"
    dataset.AccessionNumber = "PRIVATE-ACC"
    dataset.StudyInstanceUID = "2.25.73737373"
    file = io.BytesIO()
    dataset.save_as(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def service(drafter):
    with serving(drafter) as running:
        yield running


@pytest.fixture
def redis_server(tmp_path):
    server = RedisServer(tmp_path)
    server.start()
    yield server
    server.kill()


@pytest.fixture(scope="session")
def content():
    """What a response's draft says, without its id and time."""

    def content(response):
        assert response.status_code == 200, response.text
        return {k: v for k, v in response.json().items() if k not in ("id", "created")}

    return content


@pytest.fixture(scope="session")
def problem():
    """The status and code of a response that must be problem+json."""

    def problem(response):
        assert response.headers["content-type"] == "application/problem+json", response.text
        body = response.json()
        assert body["status"] == response.status_code
        assert body["request_id"] == response.headers["x-request-id"]
        assert body["detail"]
        return response.status_code, body["code"]

    return problem


class Held:
    """The real drafter, with one stage that waits until `release` is set."""

    def __init__(self, drafter, stage):
        self._drafter = drafter
        self._stage = stage
        self.release = threading.Event()
        self.calls = []

    def __getattr__(self, name):
        real = getattr(self._drafter, name)

        def held(*arguments, **named):
            self.calls.append(arguments)
            assert self.release.wait(60)
            return real(*arguments, **named)

        return held if name == self._stage else real


@pytest.fixture
def hold(drafter):
    return lambda stage: Held(drafter, stage)
