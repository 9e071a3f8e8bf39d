"""Choosing the loader for a path."""

from dataclasses import replace
from pathlib import Path

from cxrdraft.corpora import archive, cells, chexpert, labels, manifest, mimic, nih, openi, rsna
from cxrdraft.corpora.corpus import Corpus
from cxrdraft.corpora.table import read_table
from cxrdraft.errors import CxrdraftError

_TRUTH = "findings.csv"
_TABLES = {".csv", ".tsv", ".jsonl", ".ndjson"}


def load_corpus(path: Path) -> Corpus:
    """The corpus in a folder, or in a manifest. A folder's findings.csv replaces its labels."""
    if not path.exists():
        raise CxrdraftError(f"there is no corpus at {path}")
    if path.name in nih.RADIOLOGIST_TABLES:
        return nih.load_radiologist_labelled(path)
    if path.is_file() and path.match(chexpert.PLUS_TABLE):
        return chexpert.load_plus(path)
    if not path.is_dir():
        packed = path.suffix.lower() == ".tgz"
        return openi.load_download(path) if packed else manifest.load(path)
    corpus = _load_folder(path)
    if not corpus.studies:
        raise CxrdraftError(f"{path} has the tables of {corpus.name} but none of its studies")
    return _relabelled(corpus, path / _TRUTH) if (path / _TRUTH).is_file() else corpus


def _load_folder(folder: Path) -> Corpus:
    for layout in (archive, openi, nih, rsna, mimic, chexpert):
        if layout.recognises(folder):
            corpus: Corpus = layout.load(folder)
            return corpus
    tables = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in _TABLES)
    named = [path for path in tables if path.stem.lower() in ("manifest", "images")]
    tables = named or [path for path in tables if path.name != _TRUTH] or tables
    if len(tables) > 1:
        names = ", ".join(path.name for path in tables[:5])
        raise CxrdraftError(f"{folder} has several tables ({names}): name the manifest itself")
    if not tables:
        raise CxrdraftError(
            f"{folder} is not Open-i, MIMIC-CXR, CheXpert or NIH, and has no manifest.csv"
        )
    return replace(manifest.load(tables[0]), name=folder.resolve().name)


def _relabelled(corpus: Corpus, path: Path) -> Corpus:
    """A study that the file leaves out has no labels, and a finding that it leaves out none."""
    rows = read_table(path, cells.STUDY)
    truth: dict[str, dict[str, bool]] = {}
    for row, said in zip(rows, labels.read_labels(rows), strict=True):
        if truth.setdefault(cells.identifier(row, cells.STUDY), said) != said:
            raise row.error("an earlier row has the same study id and other labels")
    if not any(truth.get(study.id) for study in corpus.studies):
        raise CxrdraftError(f"{path} labels none of the studies: check its ids and its columns")
    studies = []
    for study in corpus.studies:
        extra = {name: value for name, value in study.labels.items() if name not in labels.NAMES}
        studies.append(replace(study, labels=extra | truth[study.id] if study.id in truth else {}))
    return replace(corpus, studies=tuple(studies), labelled_by=path.name)
