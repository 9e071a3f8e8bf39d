"""What every study starts from: the films to draft, and the reports to retrieve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cxrdraft.corpora import Study
from cxrdraft.corpora.from_text import label_from_reports
from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.films import Case, see_all
from cxrdraft.evaluation.neighbours import Neighbours, neighbours_of
from cxrdraft.evaluation.selection import Cohort, sample
from cxrdraft.evaluation.systems import own_reports
from cxrdraft.evaluation.truth import Truth
from cxrdraft.findings.evidence import Evidence
from cxrdraft.folders import digest
from cxrdraft.inference.ensemble import Ensemble
from cxrdraft.inference.folder import ANATOMY_FILES, SCREEN
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.report import Report, Versions
from cxrdraft.reports.requests import Options
from cxrdraft.reports.value import Value


class Scope(Value):
    """What a study ran on. Studies whose films were refused are left out of every condition."""

    corpus: str
    split: str
    labelled_by: str
    studies: int
    refused: int
    train_studies: int
    versions: Versions

    def __str__(self) -> str:
        train = f", retrieving from {self.train_studies} of train" * bool(self.train_studies)
        return (
            f"{self.corpus}, {self.split}: {self.studies} studies ({self.refused} more refused)"
            f"{train}. Labels: {self.labelled_by}. "
            f"Model {self.versions.model}. In brackets: 95% intervals."
        )


@dataclass(frozen=True)
class Setting:
    """At most `most_train` studies of `train` are retrieved from and trained on."""

    selection: Cohort
    drafter: Drafter
    most_train: int

    @cached_property
    def cases(self) -> list[Case]:
        """The studies to draft."""
        return self._seen(self.drafter, self.selection.studies, self.selection.split)

    @cached_property
    def train(self) -> list[Case]:
        """Labelled studies with a report, none of which is also drafted.

        They are only retrieved, by their patches, so no detector sees them.
        """
        return self.reported("train", self.most_train, _without_detectors(self.drafter))

    @cached_property
    def neighbours(self) -> Neighbours:
        """`train`, by film."""
        found = neighbours_of(self.train)
        assert found  # `train` is never empty
        return found

    @cached_property
    def truth(self) -> Truth:
        """The labels of `cases`."""
        return Truth.of([case.study for case in self.cases])

    @cached_property
    def evidence(self) -> list[Evidence]:
        """What the model makes of each case."""
        return [self.weigh(case) for case in self.cases]

    @property
    def scope(self) -> Scope:
        """For the head of a study's results."""
        return Scope(
            corpus=self.selection.corpus.name,
            split=self.selection.split,
            labelled_by=self.selection.labelled_by,
            studies=len(self.cases),
            refused=len(self.selection.studies) - len(self.cases),
            train_studies=len(self.train) if self.most_train else 0,
            versions=self.drafter.versions,
        )

    def reported(self, split: str, most: int, drafter: Drafter | None = None) -> list[Case]:
        """Studies of another split that have a film and a report."""
        drafted = {study.id for study in self.selection.studies}
        studies = label_from_reports(self.selection.corpus).split(split)
        usable = [s for s in studies if s.sections and s.frontals and s.id not in drafted]
        return self._seen(drafter or self.drafter, sample(usable, most), split)

    def weigh(self, case: Case) -> Evidence:
        """The verdicts on one study."""
        return self.drafter.weigh(case.exam, case.encodings, Options())

    def drafts(self, drafter: Drafter | None = None) -> list[Report]:
        """The product's own, with no study quoting its own report."""
        by = drafter or self.drafter
        return [
            by.compose(case.exam, case.encodings, Options(), own_reports(by.bank, case.study))
            for case in self.cases
        ]

    def _seen(self, drafter: Drafter, studies: Sequence[Study], split: str) -> list[Case]:
        if not (cases := list(see_all(drafter, studies, f"encoding {split} films"))):
            raise CxrdraftError(
                f"This study needs readable films with reports in the {split} split of "
                f"{self.selection.corpus.name}, apart from those that it drafts."
            )
        return cases


def _without_detectors(drafter: Drafter) -> Drafter:
    """Its patches are the same, and what it has cached outlasts a change of detector."""
    model = drafter.model
    if not model.config.detectors:
        return drafter
    checks = digest([model.path / SCREEN, *(model.anatomy / name for name in ANATOMY_FILES)])
    config = model.config.with_detectors(())
    networks = f"{config.model_dump_json()} {model.space} {checks}"
    alone = replace(model, config=config, networks=networks)
    return Drafter(alone, drafter.bank, Ensemble(alone, drafter.devices["model"]))
