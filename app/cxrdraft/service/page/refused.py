"""The start of a report on films that the model refuses, and a radiologist can still read."""

import asyncio
from collections.abc import Sequence

from cxrdraft.errors import RefusalError
from cxrdraft.imaging import Identity, read_identity
from cxrdraft.inference.exam.study import merge_identities, sop_uid_of
from cxrdraft.reports.report import Caution, Image, Report, StudyRef
from cxrdraft.reports.requests import Options
from cxrdraft.service.engine.drafting import Engine
from cxrdraft.service.http.problems import Problem

_NOT_ONE_STUDY = ("mixed_patients", "mixed_studies", "empty")


async def blank_draft(
    engine: Engine, files: Sequence[bytes], options: Options
) -> tuple[Report, Identity | None]:
    """Only bracketed defaults, under a warning that says why."""
    try:
        await engine.examine(files, lambda exam, _: exam)
    except RefusalError as refusal:
        if refusal.code in _NOT_ONE_STUDY:
            raise
        return await asyncio.to_thread(_blank, engine, files, options, refusal)
    raise Problem(409, "not_refused", "These films can be drafted. Open them again.")


def _blank(
    engine: Engine, files: Sequence[bytes], options: Options, refusal: RefusalError
) -> tuple[Report, Identity | None]:
    identities = [read_identity(file) for file in files]
    identity = merge_identities(identities, range(len(files)))
    study = StudyRef(
        study_uid=(identity and identity.study_uid) or None,
        accession=(identity and identity.accession) or None,
        # The reader's report rests on all of them.
        images=tuple(Image(sop_uid=sop_uid_of(one), view="other", used=True) for one in identities),
    )
    reason = refusal.detail.partition(". ")[0].rstrip(".")
    warning = Caution(code=refusal.code, message=f"Nothing was drafted or checked. {reason}.")
    return engine.drafter.blank(study, warning, options), identity
