"""The Indiana University collection (Open-i): the official download, or a subset of it."""

import logging
import tarfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from cxrdraft.corpora import manifest, mesh
from cxrdraft.corpora.corpus import Corpus, Film, Study
from cxrdraft.corpora.files import ImageFolder
from cxrdraft.errors import CxrdraftError
from cxrdraft.paths import cache_folder
from cxrdraft.retrieval.openi import DAMAGED, default_splits, read_documents, sections_of

_LOG = logging.getLogger(__name__)
_REPORTS = ("NLMCXR_reports.tgz", "ecgen-radiology", "NLMCXR_reports/ecgen-radiology")
_LABELLED_BY = "Open-i's MeSH codes"


def recognises(folder: Path) -> bool:
    """Whether the folder has Open-i's reports, packed or not."""
    return any((folder / name).exists() for name in _REPORTS)


def read_reports(archive: Path) -> dict[str, Study]:
    """Every report of NLMCXR_reports.tgz by study id, without films or a true split."""
    return {study.id: study for study, _ in _read(archive)}


def load(folder: Path) -> Corpus:
    """The studies that images.csv lists or, without that file, all of them."""
    archive = next(folder / name for name in _REPORTS if (folder / name).exists())
    if not (folder / "images.csv").is_file():
        return load_download(archive)
    reports = read_reports(archive)
    listed = manifest.load(folder / "images.csv").studies
    studies = tuple(
        replace(reports.get(study.id, study), split=study.split, films=study.films)
        for study in listed
    )
    unknown = sum(study.id not in reports for study in listed)
    notes = [f"Studies of images.csv that have no report: {unknown}."] if unknown else []
    return Corpus("openi", studies, _LABELLED_BY, tuple(notes))


def load_download(archive: Path) -> Corpus:
    """Every report, with the PNGs that lie beside it. What the default model saw is not `test`."""
    seen = default_splits()
    images = ImageFolder(_image_root(archive))
    studies = []
    for study, names in _read(archive):
        films = tuple(Film(name, path) for name in names for path in images.find(name)[:1])
        studies.append(replace(study, split=seen.get(study.id, "test"), films=films))
    note = "Open-i has no split: `train` and `val` are the default model's, and the rest is `test`."
    return Corpus("openi", tuple(studies), _LABELLED_BY, (note,))


def _image_root(reports: Path) -> Path:
    """The folder of the download or, if its images are still packed, a copy in the cache."""
    folder = reports.parent.parent if reports.parent.name == "NLMCXR_reports" else reports.parent
    packed = folder / "NLMCXR_png.tgz"
    if not packed.is_file() or any(folder.rglob("CXR*.png")):
        return folder
    unpacked = cache_folder() / f"openi-png-{packed.stat().st_size}"
    if not unpacked.is_dir():
        _LOG.info("Unpacking %s into %s", packed.name, unpacked)
        unpacked.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=unpacked.parent) as scratch:
            (images := Path(scratch, "images")).mkdir()
            try:
                with tarfile.open(packed) as tar:
                    for member in tar:
                        if member.isfile() and (content := tar.extractfile(member)):
                            (images / Path(member.name).name).write_bytes(content.read())
            except DAMAGED:
                raise CxrdraftError(f"{packed.name} is damaged: download it again") from None
            images.rename(unpacked)
    return unpacked


def _read(archive: Path) -> list[tuple[Study, list[str]]]:
    """Each report, with the names of its images."""
    return [_report(name, root) for name, root in read_documents(archive)]


def _report(name: str, root: ElementTree.Element) -> tuple[Study, list[str]]:
    codes = [code.text or "" for code in root.iter("major")]
    labels, places = mesh.labels_of(codes), mesh.places_of(codes)
    study = Study(name, "train", (), sections_of(root), labels, places, codes=tuple(codes))
    return study, [image.get("id", "") for image in root.iter("parentImage")]
