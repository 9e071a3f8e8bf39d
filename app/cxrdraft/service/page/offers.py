"""Sentences to offer a reader who types in an open draft, or points at its film."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from weakref import WeakKeyDictionary

from fastapi import APIRouter, Request

from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.model import Film
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import Exam
from cxrdraft.inference.outline import Outline
from cxrdraft.reports.retrieval import LONGEST_TEXT, Hit, Wanted
from cxrdraft.reports.value import Value
from cxrdraft.service.api.parameters import with_fields
from cxrdraft.service.api.versions import find_version
from cxrdraft.service.dependencies import EngineDep, StoreDep
from cxrdraft.service.engine.drafting import Engine
from cxrdraft.service.http.problems import Problem
from cxrdraft.service.http.uploads import read_upload
from cxrdraft.service.pacs import PacsDep

_DRAFTS_KEPT = 256  # each takes about 130 kB a film
_FILMS = WeakKeyDictionary[Engine, OrderedDict[str, Sequence[Film]]]()

router = APIRouter()


class Offered(Value):
    """Without `by_film`, the films were not at hand, and the commonest sentences come first."""

    offers: tuple[Hit, ...]
    by_film: bool


@router.post("/offers")
async def offers(
    request: Request, store: StoreDep, engine: EngineDep, pacs: PacsDep, draft: str
) -> Offered:
    """A draft's encoded films are remembered, so that a key costs no upload and no pull."""
    upload = await read_upload(request, allow_empty=True)
    stored = await asyncio.to_thread(find_version, store, draft)
    fields = {**request.query_params, **upload.fields}
    is_too_long = len(fields.get("text", "")) > LONGEST_TEXT
    wanted = Wanted() if is_too_long else with_fields(Wanted(), fields)
    known = _FILMS.setdefault(engine, OrderedDict())
    films = known.get(draft)
    # After a failure, only the request that opens a draft waits for the PACS again.
    if films is None or (not films and (upload.files or not wanted.text)):
        films = ()
        with suppress(Problem, CxrdraftError):
            files = await pacs.films(stored) if stored.study_uid else upload.files
            if len(files) == len(stored.report.study.images):
                films = await engine.examine(files, _without_pixels)
    known[draft] = films
    known.move_to_end(draft)
    if len(known) > _DRAFTS_KEPT:
        known.popitem(last=False)
    offer = partial(engine.drafter.offer, stored.report, films, wanted, fields.get("replacing", ""))
    found = () if is_too_long else await asyncio.to_thread(offer)
    return Offered(offers=tuple(found), by_film=bool(films))


def _without_pixels(exam: Exam, encodings: Sequence[Encoding]) -> list[Film]:
    views = (view.recall() for view in Outline.of(exam).views)
    return list(zip(views, encodings, strict=True))
