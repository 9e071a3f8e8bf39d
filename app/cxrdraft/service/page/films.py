"""A draft's films and those of its prior, at their full resolution and depth."""

import asyncio
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, Request
from fastapi.responses import StreamingResponse
from pydantic import Field
from pydicom import Dataset

from cxrdraft.errors import RefusalError
from cxrdraft.imaging import read_full
from cxrdraft.imaging.header import is_dicom, numbers, read_header
from cxrdraft.imaging.pose import Pose
from cxrdraft.inference.exam.study import Exam
from cxrdraft.reports.report import Report
from cxrdraft.reports.value import Value
from cxrdraft.service.api.versions import find_version
from cxrdraft.service.dependencies import EngineDep, StoreDep
from cxrdraft.service.engine.drafting import Engine
from cxrdraft.service.http.problems import Problem
from cxrdraft.service.http.uploads import read_upload
from cxrdraft.service.pacs import PacsDep

_WHITE = 65535
_DAMAGED = ("truncated", "corrupt", "pixel_data_mismatch", "unsupported_encoding", "too_large")
_SPACINGS = ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing", "PixelAspectRatio")
_MOST_STRETCH = 8
_NOT_SHOWN = ("duplicate", "no_identity")

router = APIRouter()


@dataclass(frozen=True)
class DraftFiles:
    """A draft's newest version, and the files of its `study.images`."""

    report: Report = field(repr=False)
    files: Sequence[bytes] = field(repr=False)


class Film(Value):
    """One picture as it was sent. To stand upright it is turned clockwise, and then `flipped`."""

    image: int
    view: str
    used: bool
    columns: int
    rows: int
    aspect: float = Field(description="A pixel's height over its width.")
    turns: int
    flipped: bool
    negative: bool


async def _files(request: Request, store: StoreDep, pacs: PacsDep, draft: str) -> DraftFiles:
    """The service keeps no dropped file, so the browser sends those along."""
    upload = await read_upload(request, allow_empty=True)
    stored = await asyncio.to_thread(find_version, store, draft)
    if stored.study_uid:
        return DraftFiles(stored.report, await pacs.films(stored))
    if len(upload.files) != len(stored.report.study.images):
        detail = "Dropped files are not kept. Drop them again to see them beside this report."
        raise Problem(404, "images_gone", detail)
    return DraftFiles(stored.report, upload.files)


Files = Annotated[DraftFiles, Depends(_files)]


@router.post("/films")
async def films(store: StoreDep, engine: EngineDep, sent: Files) -> StreamingResponse:
    """A lateral that came after the draft is among them."""
    study = sent.report.study
    pushed = await asyncio.to_thread(store.films, study.study_uid or "")
    is_pushed = not set(pushed).isdisjoint(sent.files)
    late = [file for file in pushed if is_pushed and file not in sent.files]
    used = [index for index, image in enumerate(study.images) if image.used]
    return await _stream(engine, [*sent.files, *late], used)


@router.post("/prior")
async def prior_films(pacs: PacsDep, engine: EngineDep, draft: str) -> StreamingResponse:
    """The films of the study that this draft was compared with."""
    if (prior := await pacs.priors.of(draft)) is None:
        raise Problem(404, "no_prior", "This draft has no prior study.")
    return await _stream(engine, await pacs.priors.films(prior), ())


async def _stream(engine: Engine, files: Sequence[bytes], used: Sequence[int]) -> StreamingResponse:
    try:
        exam = await engine.examine(files, lambda exam, _: exam)
    except RefusalError:  # what one model will not judge, a radiologist can still look at
        exam = None
    return StreamingResponse(_frames(files, exam, used), media_type="application/octet-stream")


def _frames(files: Sequence[bytes], exam: Exam | None, used: Sequence[int]) -> Iterator[bytes]:
    """For each film, frontals first: the length of its JSON, the JSON, and 16-bit pixels.

    A damaged film has no pixels, so that the reader knows of it.
    """
    views = {view.image: view for view in exam.views} if exam else {}
    for index in sorted(range(len(files)), key=lambda i: (i not in used, i not in views)):
        image, view = exam.images[index] if exam else None, views.get(index)
        if image and image.skipped in _NOT_SHOWN:
            continue
        try:
            pixels, aspect = read_full(files[index]).pixels, _aspect(files[index])
        except RefusalError as refusal:
            if refusal.code not in _DAMAGED:
                continue
            pixels, aspect = np.empty((0, 0), np.float32), 1
        pose = view.pose if view else Pose()
        about = Film(
            image=index,
            view=image.view if image else "film",
            used=index in used,
            columns=pixels.shape[1],
            rows=pixels.shape[0],
            aspect=aspect,
            turns=pose.turns,
            # Only where the tags say so: a heart on the right may be the patient's own.
            flipped=bool(view and pose.mirrored and not view.mirrored),
            negative=pose.negative,
        ).model_dump_json()
        yield struct.pack("<I", len(about)) + about.encode()
        yield np.rint(pixels * _WHITE).astype("<u2").tobytes()


def _aspect(file: bytes) -> float:
    """By the first tag that gives a likely one. Each holds the height and then the width."""
    dataset = read_header(file).dataset if is_dicom(file) else Dataset()
    for keyword in _SPACINGS:
        match numbers(dataset, keyword):
            case [height, width] if width / _MOST_STRETCH < height < width * _MOST_STRETCH:
                return height / width
    return 1
