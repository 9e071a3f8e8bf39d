"""Digests by which a calibration remembers its films."""

from collections.abc import Iterable

from blake3 import blake3

from cxrdraft.corpora.corpus import Study


def film_marks(studies: Iterable[Study]) -> set[str]:
    """A short digest of each study's first film, by which it is known under any name."""
    paths = (study.frontals[0].path for study in studies if study.frontals)
    return {blake3().update_mmap(path).hexdigest(5) for path in paths if path.is_file()}
