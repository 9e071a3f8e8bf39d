"""The real inbox, store, search for priors and courier, stepped by hand under a movable clock.

Only the ends are stand-ins: a drafter that words the prior and needs no pixels, and the socket.
"""

import asyncio
import time
from dataclasses import replace
from io import BytesIO

from pydicom import Dataset, FileMetaDataset
from pydicom.uid import ComputedRadiographyImageStorage, ExplicitVRLittleEndian

from cxrdraft.detectors.panel import Panel
from cxrdraft.exchange.hl7.acks import read_ack
from cxrdraft.exchange.transport.peers import PeerError
from cxrdraft.imaging import read_identity
from cxrdraft.inference.exam.study import Exam, _check_one_study, merge_identities
from cxrdraft.reports.report import Image, StudyRef
from cxrdraft.service.delivery.courier import Courier
from cxrdraft.service.engine.drafting import Drafted
from cxrdraft.service.engine.worker import _attempt
from cxrdraft.service.feed.receiving import Feed
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.pacs import Pacs, PacsSettings
from cxrdraft.service.pacs.stow import take
from cxrdraft.store.audit import Actor
from cxrdraft.store.drafts import Store
from cxrdraft.store.priors import read_prior
from cxrdraft.store.retention import purge
from cxrdraft.store.versions import Save
from cxrdraft.store.worklist import WorklistQuery, read_worklist
from pacs_samples import saying

DAY = 86400
SETTINGS = PacsSettings(mllp_address="127.0.0.1:1", settle_seconds=0, prior_timeout_seconds=600)
READER = Actor(name="Roe^Jane", can_sign=True)


def tiny(study, number, patient, copy=0, **tags):
    """Film `number` of study 1.DAY. Each `copy` has the same pixels under another UID."""
    dataset, file = Dataset(), BytesIO()
    usual = {
        "SOPClassUID": ComputedRadiographyImageStorage,
        "StudyInstanceUID": study,
        "SeriesInstanceUID": f"{study}.1",
        "SOPInstanceUID": f"{study}.{number}.{copy}",
        "StudyDate": f"2024010{study[-1]}",
        "PatientID": patient,
        "Rows": 1,
        "Columns": 4,
        "BitsAllocated": 8,
        "PixelData": number.to_bytes(4),
    }
    dataset.update(usual | tags)
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()


class Wording:
    """In the place of the engine."""

    def __init__(self):
        self.metrics, self.drafter = Metrics(), self
        self.detectors = Panel((), None, "cpu")

    async def draft(self, files, options, consult):
        identities = [read_identity(file) for file in files]
        _check_one_study(identities)
        images = tuple(
            Image(sop_uid=one.instances[0].sop_uid, view="frontal", used=True) for one in identities
        )
        exam = Exam((), images, merge_identities(identities, [0]), ())
        context = await consult(exam)
        study = StudyRef(study_uid=exam.identity.study_uid, images=images)
        report = await self.compare(saying("", study=study), options, context)
        exam = replace(exam, identity=context.identity or exam.identity)
        return Drafted(report, exam, context.prior, options)

    async def compare(self, report, options, context):
        said = f"Compared with {context.prior and context.prior.text}."
        return saying(said, study=report.study, warnings=context.warnings)

    def carry_over(self, earlier, fresh):
        return earlier


class Ward:
    """`receiver` is up, down or refusing. `received` holds each message that it took."""

    def __init__(self, url, monkeypatch):
        self.url, self.receiver, self.received, self.now = url, "up", [], time.time()
        self.loop, self.engine = asyncio.new_event_loop(), Wording()
        monkeypatch.setattr(time, "time", lambda: self.now)
        monkeypatch.setattr("cxrdraft.service.delivery.courier.send_mllp", self._receive)
        monkeypatch.setattr(PacsSettings, "webhook", lambda _: None)
        self.store = Store(url)
        self.pacs = Pacs(SETTINGS, self.store, self.engine)
        self.courier = Courier(SETTINGS, self.store, None, self.engine.metrics)
        self.feed = Feed(self.store.database, "utf-8", self.engine.metrics)
        self.queue = self.pacs.inbox.queue

    def close(self):
        self.loop.run_until_complete(self.loop.shutdown_default_executor())
        self.loop.close()
        self.store.close()

    def push(self, *files):
        take(self.pacs.inbox, files, None)

    def hear(self, *messages):
        """Take messages of the HL7 feed, do the work that follows, and return the ACKs' codes."""
        answers = [self.loop.run_until_complete(self.feed.answer(one)) for one in messages]
        self.work()
        return [read_ack(answer).code for answer in answers]

    def work(self, *kinds):
        """Do every job of these kinds that is due."""
        handlers = {"draft": self.pacs._draft, "prior": self.pacs._redrafter.update}
        for kind in kinds or ("draft", "prior", "mllp"):
            while job := self.queue.claim(kind):
                handle = handlers.get(kind, self.courier.deliver)
                outcome = self.loop.run_until_complete(_attempt(self.queue, job, handle))
                assert outcome == "done" or (kind == "mllp" and self.receiver != "up")

    def restart(self):
        """The process is killed with a job of each kind in hand, and their leases run out."""
        for kind in ("draft", "prior", "mllp"):
            self.queue.claim(kind)
        self.store.database.dispose()
        self.wait(1000)

    def wait(self, seconds):
        self.now += seconds
        while purge(self.store.database, SETTINGS, self.now):
            pass

    def current(self, study):
        """The newest version of the study's current draft."""
        return next((self.store.history.get(k.report.id) for k in self.store.find(study)), None)

    def save(self, opened, text, status="final"):
        report = saying(text, id=opened.report.id, study=opened.report.study, status=status)
        change = Save(report, opened.report.version, READER)
        return self.store.history.add(change, SETTINGS.destinations)

    def prior(self, study):
        return read_prior(self.store.database, self.current(study).report.id)

    def listed(self, **asked):
        rows = read_worklist(self.store.database, WorklistQuery(**asked)).rows
        return {row.study_uid: row for row in rows}

    async def _receive(self, host, port, message, timeout):
        if self.receiver != "up":
            raise PeerError("Not taken.", lasting=self.receiver == "refusing")
        self.received.append(message.decode())


def patient_of(message):
    return message.partition("\rPID|")[2].split("|")[2].split("^")[0]
