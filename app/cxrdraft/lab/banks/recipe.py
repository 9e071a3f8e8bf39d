"""A bank recipe: which reports go in, and what is hidden."""

from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field

from cxrdraft.corpora import load_corpus, openi
from cxrdraft.corpora.corpus import Corpus, Split
from cxrdraft.errors import CxrdraftError
from cxrdraft.folders import read_settings
from cxrdraft.reports.value import Value
from cxrdraft.retrieval.openi import installed_archive

_OPENI = "openi"


class BankRecipe(Value):
    """`corpus` is a path from the recipe's folder, or "openi" for the reports that are installed.

    `studies` lists ids by split, separated by white space, for a corpus that has no splits.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    corpus: str
    name: str | None = None
    splits: tuple[Split, ...] = ("train", "val")
    studies: dict[Split, str] = Field(default_factory=dict)
    mask: bool = True


def read_recipe(source: Path) -> BankRecipe:
    """A recipe file, with its corpus's path made whole; or the default recipe for a corpus."""
    if source.suffix.lower() not in (".yaml", ".yml"):
        return BankRecipe(corpus=str(source.resolve()))
    recipe = read_settings(source, BankRecipe)
    if recipe.corpus == _OPENI:
        return recipe
    return recipe.model_copy(update={"corpus": str((source.parent / recipe.corpus).resolve())})


def load_reports(recipe: BankRecipe) -> Corpus:
    """The recipe's studies."""
    if recipe.corpus == _OPENI:
        corpus = Corpus(_OPENI, tuple(openi.read_reports(installed_archive()).values()))
        if not recipe.studies:
            raise CxrdraftError("A recipe for the installed Open-i reports must list its studies.")
    else:
        corpus = load_corpus(Path(recipe.corpus))
    if recipe.studies:
        listed = {
            study for split in recipe.splits for study in recipe.studies.get(split, "").split()
        }
        studies = tuple(study for study in corpus.studies if study.id in listed)
    else:
        studies = corpus.split(*recipe.splits)
    return Corpus(recipe.name or corpus.name, studies, notes=corpus.notes)
