from collections import Counter
from pathlib import Path

import numpy as np
import yaml

from cxrdraft import paths
from cxrdraft.corpora.corpus import Film, Study
from cxrdraft.lab.training.examples import LabelledFilm
from cxrdraft.lab.training.recipe import Recipe
from cxrdraft.lab.training.stream import FilmStream


def test_films_on_which_a_drain_misleads_are_shown_more_often():
    stage = {"size": 64, "epochs": 1, "learning_rate": 1, "batch": 2}
    shipped = yaml.safe_load(paths.shipped("models/recipes/detector.yaml").read_text())
    recipe = Recipe(**shipped | {"stages": [stage | {"emphasis": {"drain_misleads": 3}}]})
    labels = [
        {"pneumothorax": True, "chest_drain": False},
        {"pneumothorax": False, "chest_drain": True},
        {"pneumothorax": True, "chest_drain": True},
        {"pneumothorax": False, "chest_drain": False},
        {"pneumothorax": True},
    ]
    film = Film("a", Path("a.png"), "frontal")
    films = [
        LabelledFilm(Study("a", "train", (film,), labels=each), film, "site", np.zeros(0))
        for each in labels
    ]
    assert Counter(FilmStream(recipe, 0, films, None).order) == {0: 3, 1: 3, 2: 1, 3: 1, 4: 1}
