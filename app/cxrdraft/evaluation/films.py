"""A corpus's studies as the drafter sees them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from blake3 import blake3
from tqdm import tqdm

from cxrdraft.corpora import Study
from cxrdraft.errors import RefusalError
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import Exam
from cxrdraft.inference.outline import EncodedStudy, Outline
from cxrdraft.paths import cache_folder
from cxrdraft.pipeline import Drafter


@dataclass(frozen=True)
class Case:
    """A study, read and encoded."""

    study: Study
    exam: Exam
    encodings: Sequence[Encoding]


def read_films(study: Study) -> list[bytes]:
    """The files of a study's frontal films."""
    if not study.frontals:
        raise RefusalError("no_frontal_film", "The corpus has no frontal film of this study.")
    try:
        return [film.path.read_bytes() for film in study.frontals]
    except OSError as error:
        raise RefusalError("missing_file", "A film that the corpus lists is missing.") from error


def see(drafter: Drafter, study: Study) -> Case:
    """Cached by networks and content, one file each, so that a stopped run loses nothing."""
    files = read_films(study)
    maker = f"{drafter.versions.service} {drafter.model.networks} {drafter.devices['model']}"
    digest = blake3(b"".join(blake3(part).digest() for part in (maker.encode(), *files)))
    path = cache_folder() / "studies-1" / f"{digest.hexdigest()}.json"
    try:
        sight = EncodedStudy.from_bytes(path.read_bytes())
    except (OSError, ValueError):
        exam = drafter.read(files)
        sight = EncodedStudy(Outline.of(exam), drafter.encode([view.square for view in exam.views]))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(sight.to_bytes())
    return Case(study, sight.outline.recall(files), sight.encodings)


def see_all(drafter: Drafter, studies: Sequence[Study], title: str) -> Iterator[Case]:
    """Those that are not refused."""
    for study in tqdm(studies, title, unit="study", disable=None):
        try:
            yield see(drafter, study)
        except RefusalError:
            continue
