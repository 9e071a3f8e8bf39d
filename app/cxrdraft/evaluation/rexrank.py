"""The ReXrank leaderboard: its prediction file, and drafts for its lists of studies."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, RootModel
from tqdm import tqdm

from cxrdraft.corpora import Study
from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.evaluation.drafts import Draft
from cxrdraft.evaluation.statement import body
from cxrdraft.folders import read_settings
from cxrdraft.language.signs import QUESTION
from cxrdraft.pipeline import Drafter

log = logging.getLogger(__name__)

_OPENI_IMAGE = re.compile(r"CXR\d+_(?:\d+_)?IM-\d+")


class _Case(BaseModel):
    model_config = ConfigDict(extra="allow")

    image_path: list[str]


def write_rexrank(path: Path, studies: Sequence[Study], drafts: Mapping[str, Draft]) -> None:
    """The prediction file that ReXrank's evaluation script reads."""
    rows = {
        _key(study): {
            "section_findings": study.sections.get("findings"),
            "section_impression": study.sections.get("impression"),
            "model_prediction": _prediction(drafts.get(study.id, Draft()).text),
        }
        for study in studies
    }
    path.write_text(json.dumps(rows, indent=2) + "\n", "utf-8")


def predict(cases: Path, out: Path, images: Path, drafter: Drafter) -> None:
    """Copy ReXrank's list of studies to `out`, each with its `model_prediction`.

    Only pixels are read. A study that is refused gets an empty prediction.
    """
    rows = {}
    listed = read_settings(cases, RootModel[dict[str, _Case]]).root
    for key, case in tqdm(listed.items(), "drafts", mininterval=2):
        paths = [images / name.lstrip("/") for name in case.image_path]
        if missing := [path for path in paths if not path.is_file()]:
            raise CxrdraftError(f"There is no {missing[0]}: check the folder of images.")
        try:
            text = drafter.draft(paths).text
        except RefusalError as refusal:
            log.warning("%s is refused: %s", key, refusal)
            text = ""
        rows[key] = {**case.model_dump(), "model_prediction": _prediction(text)}
    out.write_text(json.dumps(rows, indent=2) + "\n", "utf-8")


def _key(study: Study) -> str:
    """An Open-i study goes by the stem of its images' names, and any other by its id."""
    stems = (_OPENI_IMAGE.match(film.id) for film in study.films)
    return next((stem[0] for stem in stems if stem), study.id)


def _prediction(text: str) -> str:
    """Both sections without their questions, which state nothing."""
    return " ".join(
        f"{name.title()}: {said}" for name, said in body(QUESTION.sub("", text)).items()
    )
