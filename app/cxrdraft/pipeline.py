"""The whole job: read, encode, weigh the findings, word them, compose; and revise."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import Self

from cxrdraft.detectors.panel import Named, Panel
from cxrdraft.drafting.composer import blank, compose, under_prior
from cxrdraft.drafting.offers import Offers
from cxrdraft.drafting.quotations import Quotations
from cxrdraft.drafting.results import look_alikes, results
from cxrdraft.drafting.wording import Wording
from cxrdraft.editing.carrying import carry_over
from cxrdraft.editing.revision import revise
from cxrdraft.editing.upgrade import upgraded
from cxrdraft.findings.evidence import Evidence, weigh
from cxrdraft.findings.model import Film
from cxrdraft.findings.outside.answers import NO_ANSWERS, Answers
from cxrdraft.imaging import unpacked, warm_up
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.ensemble import Ensemble
from cxrdraft.inference.exam.study import Exam, examine
from cxrdraft.inference.exam.view_check import ViewCheck
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.preprocess import Square
from cxrdraft.inference.runtime.devices import choose_device
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Caution, Report, StudyRef, Versions
from cxrdraft.reports.requests import Options, Revision
from cxrdraft.reports.retrieval import Hit, Query, Retrieval, Wanted
from cxrdraft.retrieval.bank import Bank
from cxrdraft.retrieval.default_bank import default_bank
from cxrdraft.retrieval.migration import open_bank
from cxrdraft.retrieval.ranker import Ranker
from cxrdraft.retrieval.search import Search
from cxrdraft.retrieval.support import FilmEvidence

Location = str | PathLike[str]
Files = bytes | Location | Sequence[bytes | Location]


class Drafter:
    """Drafts reports. `load`, `draft`, `retrieve` and `versions` are the stable interface.

    The other methods are the same job in stages, between which the service caches and batches.
    All may be called from several threads.
    """

    def __init__(
        self, model: ModelFolder, bank: Bank, encoder: Ensemble, detectors: Panel | None = None
    ) -> None:
        self.model, self.bank, self.encoder = model, bank, encoder
        self.detectors = detectors or Panel((), model, encoder.device)
        self.quotations = Quotations(bank)
        self._ranker = Ranker(bank)
        self._offers = Offers(self._ranker, model.config.dimensions)
        warm_up()
        self._view_check = ViewCheck(model)
        self.devices = {"model": encoder.device, "index": bank.index.scanner.device}
        self.versions = Versions(
            service=metadata.version("cxrdraft"), model=model.version, index=bank.manifest.version
        )

    @classmethod
    def load(
        cls,
        model: Location | None = None,
        index: Location | None = None,
        device: str = "auto",
        detectors: Named | None = None,
    ) -> Self:
        """Open a model folder and an index; by default the shipped model and the Open-i bank.

        `detectors` are outside detectors' YAML files; by default those of CXRDRAFT_DETECTOR.
        """
        device = choose_device(device)
        folder = ModelFolder.open(Path(model) if model else None)
        panel = Panel.open(detectors, folder, device)
        bank = open_bank(Path(index), folder, device) if index else default_bank(folder)
        if device != "cpu":
            bank.index.move_to(device)
        return cls(folder, bank, Ensemble(folder, device), panel)

    def draft(self, files: Files, options: Options | None = None) -> Report:
        """Draft one study from its images, as bytes or paths. Raises RefusalError."""
        exam = self.read(contents := _contents(files))
        encodings = self.encode([view.square for view in exam.views])
        answers = self.detectors.ask(exam, contents)
        return self.compose(exam, encodings, options or Options(), answers=answers)

    def retrieve(self, files: Files, query: Query | None = None) -> Retrieval:
        """The sentences that each part of the images retrieves. Raises RefusalError."""
        exam = self.read(_contents(files))
        encodings = self.encode([view.square for view in exam.views])
        return self.search(exam, encodings, query or Query())

    def read(self, files: Sequence[bytes]) -> Exam:
        """Decode the files and keep the frontal chests, upright."""
        return examine(files, self._view_check)

    def encode(self, squares: Sequence[Square]) -> list[Encoding]:
        """Patch embeddings, maps and logits."""
        return self.encoder.encode(squares)

    def weigh(
        self,
        exam: Exam,
        encodings: Sequence[Encoding],
        options: Options,
        answers: Answers = NO_ANSWERS,
    ) -> Evidence:
        """The findings list: a state for each finding, its details and its place."""
        return weigh(exam, encodings, self.model, options, answers)

    def compose(
        self,
        exam: Exam,
        encodings: Sequence[Encoding],
        options: Options,
        without: Collection[str] = (),
        answers: Answers = NO_ANSWERS,
    ) -> Report:
        """The draft, quoting none of the reports in `without`."""
        evidence = self.weigh(exam, encodings, options, answers)
        wording = Wording(self.quotations, evidence, frozenset(without), options.detail)
        dropped = look_alikes(Search(self.bank, without), evidence, self.quotations.abnormal)
        return compose(exam, evidence, wording, dropped, options, self.versions)

    def revise(self, report: Report, revision: Revision) -> Report:
        """The version after a reader's change. It needs no film, and any model may have made it."""
        return revise(report, revision, Wording(self.quotations, detail=True))

    def carry_over(self, earlier: Report, fresh: Report) -> Report:
        """A newer draft of a study, with the work that a reader did on the earlier one."""
        return carry_over(earlier, fresh, Wording(self.quotations, detail=True))

    def with_prior(self, draft: Report, options: Options) -> Report:
        """A new draft like an unedited one, under the prior of `options`. It needs no film."""
        return under_prior(upgraded(draft), options, Wording(self.quotations))

    def blank(self, study: StudyRef, warning: Caution, options: Options) -> Report:
        """A draft of a study that could not be read: the template's defaults, and no verdict."""
        return blank(study, warning, Wording(self.quotations), options, self.versions)

    def search(
        self,
        exam: Exam,
        encodings: Sequence[Encoding],
        query: Query,
        without: Collection[str] = (),
        findings: Sequence[Finding] | None = None,
    ) -> Retrieval:
        """Retrieval alone, gated by the model's findings or by those given."""
        evidence = self.weigh(exam, encodings, Options())
        held = evidence.findings if findings is None else {f.name: f for f in findings}
        films = self._with_findings(zip(exam.views, encodings, strict=True), held.values())
        found = results(self._ranker, films, evidence, held, query, without)
        return Retrieval(results=tuple(found), versions=self.versions)

    def offer(
        self,
        report: Report,
        films: Sequence[Film],
        wanted: Wanted,
        replacing: str = "",
        without: Collection[str] = (),
    ) -> list[Hit]:
        """Sentences that a reader could add to a report, or put in place of one of its lines."""
        seen = self._with_findings(films, report.findings)
        return self._offers.offer(report, seen, wanted, replacing, without)

    def prepare_offers(self) -> Self:
        """Index the bank's words now, so that no reader waits for it."""
        self._offers.prepare()
        return self

    def source_report(self, report_id: str) -> Mapping[str, str] | None:
        """The sections of a report that the bank quotes."""
        return self.bank.reports.get(report_id)

    def _with_findings(
        self, films: Iterable[Film], findings: Iterable[Finding]
    ) -> list[FilmEvidence]:
        chances = {finding.name: finding.probability for finding in findings}
        return [FilmEvidence(*film, self.model.config.labels, chances) for film in films]


def _contents(files: Files) -> list[bytes]:
    several = [files] if isinstance(files, bytes | str | PathLike) else files
    return unpacked(file if isinstance(file, bytes) else Path(file) for file in several)
