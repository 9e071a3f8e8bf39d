"""A film as it may arrive: in a screenshot, behind a shutter, tinted, cut or spoilt."""

import io
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageOps
from pydicom import Dataset, FileMetaDataset, dcmwrite, uid

Alteration = Callable[[Image.Image, Generator], bytes]  # of a film in 256 greys

_LETTERING = "DOE^JANE 1957-03-02\nCHEST PA  Se: 1 Im: 1\nW: 4096 L: 2048"


def saved(picture: Image.Image, kind: str = "PNG") -> bytes:
    """As a file."""
    file = io.BytesIO()
    picture.save(file, kind, quality=92, compress_level=1)
    return file.getvalue()


def viewer(film: Image.Image, random: Generator) -> bytes:
    """A workstation's screen: a toolbar, a panel of thumbnails, and lettering in the corners."""
    height, panel = (
        round(film.height * random.uniform(1.05, 1.4)) + 50,
        int(random.choice([0, 130])),
    )
    width = round(film.width * random.uniform(1.3, 2.2)) + panel
    letter = max(8, height // 55)
    screen = Image.new("RGB", (width, height), (int(random.choice([0, 0, 24, 48])),) * 3)
    screen.paste(film, ((width + panel - film.width) // 2, (height + 50 - film.height) // 2))
    draw = ImageDraw.Draw(screen)
    if panel:
        draw.rectangle((0, 0, panel, height), (60, 62, 70))
        screen.paste(film.resize((100, 100)), (15, 70))
    draw.rectangle((0, 0, width, 49), [(215, 215, 215), (30, 80, 160)][random.integers(2)])
    for left in range(10, width // 2, 44):
        draw.rectangle((left, 9, left + 32, 40), tuple(random.integers(256, size=3).tolist()))
    for x in (panel + 8, width - 12 * letter):
        for y in (58, height - 5 * letter):
            draw.text((x, y), _LETTERING, "white", font_size=letter)
    return saved(screen)


def phone(film: Image.Image, random: Generator) -> bytes:
    """A phone's screen, as a JPEG: a status bar, a title and a caption, light or dark."""
    width = film.width + int(random.choice([0, 40]))
    height = max(2 * width, film.height + 300)
    ground, ink = random.permutation(["white", "black"])
    screen = Image.new("RGB", (width, height), ground)
    top = (height - film.height) // 2
    screen.paste(film, ((width - film.width) // 2, top))
    draw = ImageDraw.Draw(screen)
    draw.rectangle((0, 30, width, 90), (20, 120, 100))
    draw.text((12, 5), "9:41\n\nMy results", ink, font_size=18)
    draw.text((12, top + film.height + 16), _LETTERING, ink, font_size=18)
    return saved(screen, "JPEG")


def noisy_border(film: Image.Image, random: Generator) -> bytes:
    """Bright noise all round, of which no tag tells."""
    return saved(_bordered(film, random)[0])


def shutter(film: Image.Image, random: Generator) -> bytes:
    """The same as DICOM, with a rectangular shutter."""
    picture, left, top = _bordered(film, random)
    dataset, file = Dataset(), io.BytesIO()
    dataset.file_meta = FileMetaDataset()
    dataset.set_pixel_data(np.asarray(picture), "MONOCHROME2", 8)
    dataset.SOPClassUID, dataset.ShutterShape = uid.ComputedRadiographyImageStorage, "RECTANGULAR"
    dataset.ShutterLeftVerticalEdge, dataset.ShutterRightVerticalEdge = left + 1, left + film.width
    dataset.ShutterUpperHorizontalEdge = top + 1
    dataset.ShutterLowerHorizontalEdge = top + film.height
    dcmwrite(file, dataset, enforce_file_format=True)
    return file.getvalue()


def cast(film: Image.Image, random: Generator) -> bytes:
    """Blue or brown."""
    middle = [(95, 125, 170), (160, 122, 85)][random.integers(2)]
    return saved(ImageOps.colorize(film, "black", "white", middle))


def cropped(film: Image.Image, _: Generator) -> bytes:
    """Less 3% at each edge."""
    return saved(part(film, 0.03, 0.03, 0.97, 0.97))


def part(film: Image.Image, x0: float, y0: float, x1: float, y1: float) -> Image.Image:
    """Within these fractions."""
    return film.crop((x0 * film.width, y0 * film.height, x1 * film.width, y1 * film.height))


def _bordered(film: Image.Image, random: Generator) -> tuple[Image.Image, int, int]:
    left, top, right, bottom = (random.uniform(0.05, 0.3, 4) * film.width).astype(int).tolist()
    shape = top + film.height + bottom, left + film.width + right
    picture = Image.fromarray(random.normal(220, 20, shape).clip(0, 255).astype(np.uint8))
    picture.paste(film, (left, top))
    return picture, left, top


def _burnt(film: Image.Image, _: Generator) -> bytes:
    pixels = np.asarray(film, float)
    black = np.median(np.asarray(part(film, 0.15, 0.15, 0.85, 0.7)))
    return saved(Image.fromarray(np.interp(pixels, (black, 255), (0, 255)).astype(np.uint8)))


def _enlarged(film: Image.Image, random: Generator) -> bytes:
    return saved(film.resize((64, 64)).resize(film.size, int(random.choice([0, 1, 2, 3]))))


# Each should leave the findings as they are.
HARMLESS: dict[str, Alteration] = {
    "viewer's screenshot": viewer,
    "phone's screenshot": phone,
    "shutter": shutter,
    "noisy border": noisy_border,
    "colour cast": cast,
    "3% crop": cropped,
}
# Each should be refused, or get this warning.
HARMFUL: dict[str, tuple[Alteration, str]] = {
    "lowest 40% cut off": (lambda film, _: saved(part(film, 0, 0, 1, 0.6)), "bases_out_of_view"),
    "top 25% cut off": (lambda film, _: saved(part(film, 0, 0.25, 1, 1)), "apices_out_of_view"),
    "four grey levels": (lambda film, _: saved(ImageOps.posterize(film, 2)), "poor_quality"),
    "enlarged from 64 px": (_enlarged, "poor_quality"),
    "lungs burnt black": (_burnt, "poor_quality"),
}
