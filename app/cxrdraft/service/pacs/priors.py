"""Finding the prior: this patient's latest earlier chest study, and its report."""

import asyncio
import logging
from datetime import date, timedelta

from cxrdraft.dates import read_day
from cxrdraft.errors import RefusalError
from cxrdraft.exchange.dicom import earlier_studies
from cxrdraft.exchange.dicom.earlier_studies import FiledReport, taken
from cxrdraft.exchange.identity import conform
from cxrdraft.exchange.patients import different_patients, is_placeholder
from cxrdraft.exchange.registration import Registration
from cxrdraft.exchange.transport.dicomweb import DicomWeb
from cxrdraft.exchange.transport.peers import PeerError, deadline
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Caution
from cxrdraft.reports.requests import Options
from cxrdraft.service.engine.drafting import Context
from cxrdraft.service.http.problems import Problem
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.pacs.films import Films
from cxrdraft.store.database import StoreUnavailableError, transaction
from cxrdraft.store.drafts import Store
from cxrdraft.store.hospital import read_record
from cxrdraft.store.patients import registration
from cxrdraft.store.priors import (
    Found,
    Prior,
    is_void_for,
    read_prior,
    signed_before,
    signed_in_vain,
)

log = logging.getLogger(__name__)

UNAVAILABLE = Caution(
    code="prior_unavailable",
    message="The search for earlier studies failed, so this draft may lack the latest prior.",
)


class Priors:
    """The caller's prior, or else the later of our own signed reports and the PACS's studies."""

    def __init__(
        self, store: Store, archive: DicomWeb | None, films: Films, seconds: float, metrics: Metrics
    ) -> None:
        self._store = store
        self._archive = archive
        self._films = films
        self._seconds = seconds
        self._lookups = metrics.prior_lookups
        for result in ("found", "none", "failed"):
            self._lookups.labels(result)

    async def find(self, identity: Identity | None, options: Options) -> Context:
        """Takes no longer than its seconds: a failure is a warning. Refuses a date yet to come."""
        study = conform(identity or Identity())
        # The caller's today may be our tomorrow.
        latest = read_day(study.study_date) or date.today() + timedelta(1)
        if options.prior_date and options.prior_date > latest:
            raise RefusalError("invalid_parameter", "prior_date is after the date of this study.")
        if options.prior_report or options.prior_date:
            given = Prior(
                source="request",
                date=options.prior_date,
                text=options.prior_report,
                report_id=options.prior_id,
            )
            return Context(given)
        if not (self._seconds and study.study_date) or is_placeholder(study.patient_id):
            return Context()
        found, warnings = None, list[Caution]()
        try:
            async with deadline("The PACS or the database", self._seconds):
                known = await asyncio.to_thread(self._registration, study)
                study = known.of(study)
                found = await asyncio.to_thread(signed_before, self._store.database, study)
                if self._archive:
                    found = await self._later_in_pacs(self._archive, study, found, known) or found
        except (PeerError, StoreUnavailableError) as error:
            log.warning("%s The search for a prior was given up.", error)
            warnings.append(UNAVAILABLE)
        self._lookups.labels("failed" if warnings else "found" if found else "none").inc()
        return Context(found[1] if found else None, tuple(warnings))

    async def of(self, report_id: str) -> Prior | None:
        """The prior that a kept draft was read with."""
        return await asyncio.to_thread(read_prior, self._store.database, report_id)

    async def films(self, prior: Prior) -> list[bytes]:
        """A prior's radiographs: from the inbox, or else from the PACS."""
        if prior.study_uid and (files := await self._films.of_study(prior.study_uid)):
            return files
        raise Problem(404, "images_gone", "The images of the prior study are not at hand.")

    def _registration(self, study: Identity) -> Registration:
        with transaction(self._store.database) as connection:
            return registration(connection, study.patient_id)

    async def _later_in_pacs(
        self, pacs: DicomWeb, study: Identity, signed: Found | None, known: Registration
    ) -> Found | None:
        database = self._store.database
        for other, description in await earlier_studies.earlier_radiographs(pacs, study, known):
            if signed and (
                other.study_uid == signed[0].study_uid or taken(other) <= taken(signed[0])
            ):
                break
            if await asyncio.to_thread(is_void_for, database, other.study_uid, study):
                continue
            series = await pacs.search_series(other.study_uid)
            is_chest = earlier_studies.shows_chest(series, description)
            if is_chest is None:  # if it has a draft here, the view check has seen it
                drafts = await asyncio.to_thread(self._store.find, other.study_uid)
                is_chest = True if drafts else None
            if is_chest is False:
                continue
            ours = not await asyncio.to_thread(signed_in_vain, database, other.study_uid)
            filed = await earlier_studies.filed_report(pacs, other.study_uid, series, ours)
            if filed and different_patients(
                known.of(filed.patient), study
            ):  # the search hid its issuer
                continue
            if not filed:
                final = (await asyncio.to_thread(read_record, database, other)).final
                filed = FiledReport(final.text, None, other) if final and final.text else None
            if filed and (is_chest or earlier_studies.speaks_of_chest(filed.text)):
                return other, Prior.of("pacs", other, filed.text, filed.sop_uid)
            if is_chest:
                return other, Prior.of("pacs", other, None, None)
        return None
