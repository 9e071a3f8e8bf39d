"""A blinded, shuffled packet of drafts for radiologists to rate, and the key to it."""

import base64
import io
import json
import secrets
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from random import SystemRandom
from typing import Literal

from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.drafts import Draft
from cxrdraft.evaluation.films import read_films
from cxrdraft.evaluation.statement import body
from cxrdraft.imaging import read_radiograph
from cxrdraft.lab.studies.setting import Setting
from cxrdraft.language import split_sentences
from cxrdraft.reports.value import Value

PAGE, KEY = "packet.html", "key.json"


class Origin(Value):
    """Whose draft an item is."""

    study: str
    system: str


class Key(Value):
    """What the raters must not see. Items are named by film and letter, as "3B"."""

    format: Literal[1] = 1
    packet: str
    items: dict[str, Origin]


def write_packet(setting: Setting, others: Mapping[str, Mapping[str, Draft]], out: Path) -> Key:
    """Each film with our draft, the nearest film's report, its own report, and those of `others`.

    The shuffle has no seed, so that nobody can work the key out by running this again.
    """
    if (out / KEY).exists():
        raise CxrdraftError(
            f"{out} holds a key, without which ratings are lost. Name a new folder."
        )
    random, films = SystemRandom(), []
    key: dict[str, Origin] = {}
    cases = list(zip(setting.cases, setting.drafts(), strict=True))
    for number, (case, ours) in enumerate(random.sample(cases, len(cases)), 1):
        study, embedding = case.study, case.encodings[0].embedding
        texts = {
            "cxrdraft": ours.text,
            "nearest_image": setting.neighbours.nearest_report(embedding, study),
            **({"original_report": study.text} if study.sections else {}),
            **{name: drafts.get(study.id, Draft()).text for name, drafts in others.items()},
        }
        items = {
            f"{number}{chr(65 + i)}": s for i, s in enumerate(random.sample([*texts], len(texts)))
        }
        key |= {item: Origin(study=study.id, system=system) for item, system in items.items()}
        sent = read_films(study)
        films.append(
            {
                "pictures": [_picture(sent[view.image]) for view in case.exam.views],
                "drafts": {item: _uniform(texts[system]) for item, system in items.items()},
            }
        )
    made = Key(packet=secrets.token_hex(8), items=key)
    data = json.dumps({"packet": made.packet, "films": films}).replace("<", "\\u003c")
    page = (files(__package__) / PAGE).read_text("utf-8").replace("{{data}}", data)
    out.mkdir(parents=True, exist_ok=True)
    (out / PAGE).write_text(page, "utf-8")
    (out / KEY).write_text(made.model_dump_json(indent=2) + "\n", "utf-8")
    return made


def _uniform(text: str) -> dict[str, str]:
    """Without the layout, numbering and notices that would give a system away."""
    sentences = {n: [part[a:b] for a, b in split_sentences(part)] for n, part in body(text).items()}
    return {name: " ".join(section) for name, section in sentences.items()}


def _picture(file: bytes) -> str:
    picture = read_radiograph(file).picture()
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=92)
    return base64.b64encode(jpeg.getvalue()).decode()
