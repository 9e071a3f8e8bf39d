"""From corpora and a table of other pictures to a folder with a view check and a segmenter."""

import logging
from collections.abc import Sequence
from pathlib import Path

from safetensors.torch import save

from cxrdraft.corpora.corpus import Corpus
from cxrdraft.errors import CxrdraftError
from cxrdraft.folders import check_replaceable, replacing
from cxrdraft.inference import folder
from cxrdraft.inference.networks.view_check import ViewCheckNetwork
from cxrdraft.lab.anatomy.pictures import CONTENTS, listed, sample_films, squares_of, with_masks
from cxrdraft.lab.anatomy.segmenter import train_segmenter
from cxrdraft.lab.anatomy.view_check import train_view_check

log = logging.getLogger(__name__)

_MOST_FILMS = 1500
_RATE = 3e-3


def train_anatomy(
    corpora: Sequence[Corpus], table: Path, start: Path, out: Path, steps: int, seed: int
) -> None:
    """The view check goes on from the file `start`. The segmenter starts afresh."""
    check_replaceable(out, folder.ANATOMY_FILES)
    view_check, others = ViewCheckNetwork.load(start), listed(table, "train")
    if not all(any(picture.masks[organ] for picture in others) for organ in (0, 1)):
        raise CxrdraftError(f"{table} needs a lung_mask and a heart_mask in its train split.")
    pictures = sample_films(corpora, _MOST_FILMS, seed)
    for shows in CONTENTS:
        pictures[shows] = squares_of([one.path for one in others if one.shows == shows], shows)
    drawn, masks = with_masks(others)
    train_view_check(view_check, pictures, seed, steps, _RATE)
    segmenter = train_segmenter(drawn, masks, pictures["frontals"], seed, steps * 8 // 5)
    with replacing(out, folder.ANATOMY_FILES) as new:
        view_check.save(new / folder.VIEW_CHECK)
        (new / folder.SEGMENTER).write_bytes(save(segmenter.state_dict()))
    log.info("wrote %s", out)
