"""The supervised stages: seeded, and resumable at any checkpoint with the same result."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel
from torch.utils.data import DataLoader
from tqdm import tqdm

from cxrdraft.errors import CxrdraftError
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.networks.image import ImageNetwork
from cxrdraft.lab.training.checkpoint import Checkpoint
from cxrdraft.lab.training.examples import LabelledFilm
from cxrdraft.lab.training.film_cache import FilmCache
from cxrdraft.lab.training.learner import Learner
from cxrdraft.lab.training.passes import BackboneOutputs, passes
from cxrdraft.lab.training.processes import Processes
from cxrdraft.lab.training.recipe import Recipe
from cxrdraft.lab.training.stream import FilmStream


def finetune(
    recipe: Recipe,
    films: Sequence[LabelledFilm],
    cache: FilmCache,
    start: ModelFolder | None,
    checkpoint: Path,
    processes: Processes,
) -> ImageNetwork:
    """Run the recipe's stages on prepared films, going on from `checkpoint` if it exists."""
    if any(
        stage.batch % processes.count or stage.batch < 2 * processes.count
        for stage in recipe.stages
    ):
        raise CxrdraftError(
            f"Each `batch` must give {processes.count} processes equal parts of two films or more."
        )
    torch.manual_seed(recipe.seed)
    learner = Learner(recipe, films, start)
    processes.with_shared_statistics(learner.network)
    learner.to(processes.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    backbone = set(learner.network.backbone.parameters())
    learning = [p for p in learner.parameters() if p.requires_grad]
    groups = [[p for p in learning if (p in backbone) == inside] for inside in (True, False)]
    optimizer = torch.optim.AdamW([{"params": g} for g in groups], weight_decay=0.05, fused=True)
    old = recipe.continues(start.config) if start else None
    saved = Checkpoint(checkpoint, recipe, films, start if old else None)
    if old and recipe.hold_unlabelled:
        films = _with_own_answers(learner, films, cache, old.labels, processes)
    average = AveragedModel(learner.network, use_buffers=True)
    run = _Run(learner, optimizer, average, saved, processes)
    stage_done, steps_done = saved.restore(run.parts)
    for number in range(stage_done, len(recipe.stages)):
        stream = FilmStream(recipe, number, films, cache)
        run.learn(stream, steps_done if number == stage_done else 0)
    return learner.network.eval()


@dataclass(frozen=True)
class _Run:
    learner: Learner
    optimizer: torch.optim.Optimizer
    average: AveragedModel
    checkpoint: Checkpoint
    processes: Processes

    @property
    def parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {"learner": self.learner, "optimizer": self.optimizer, "average": self.average}

    def learn(self, stream: FilmStream, done: int) -> None:
        """The steps of one stage that follow the first `done`."""
        stage, network, processes = stream.stage, self.learner.network, self.processes
        if stream.recipe.encodes_once(stage):
            stream.outputs = BackboneOutputs.of(network, stream.cache, stage.size)
            stream.outputs.encode(network, stream.films[processes.own])
            processes.wait()
        self.learner.begin(stage)
        module, steps = processes.in_step(self.learner), range(done + 1, stream.steps + 1)
        own = ([*range((s - 1) * stage.batch, s * stage.batch)[processes.own]] for s in steps)
        loader = DataLoader(
            stream, batch_sampler=own, num_workers=processes.workers, collate_fn=list
        )
        title = f"stage {stream.number + 1}/{len(stream.recipe.stages)}, {stage.size} px"
        bar = tqdm(
            steps, title, stream.steps, initial=done, disable=not processes.is_first, mininterval=10
        )
        for step, batch in zip(bar, loader, strict=True):
            warmup = min(1, step / (0.05 * stream.steps))
            decay = (1 + math.cos(math.pi * (step - 1) / stream.steps)) / 2
            for group, factor in zip(
                self.optimizer.param_groups, (1, stage.heads_faster), strict=True
            ):
                group["lr"] = stage.learning_rate * factor * warmup * decay
            torch.manual_seed(hash((stream.recipe.seed, stream.number, step, processes.rank)))
            self.optimizer.zero_grad()
            loss = module(batch)
            loss.backward()
            if not nn.utils.clip_grad_norm_(self.learner.parameters(), 5).isfinite():
                raise CxrdraftError(f"Training diverged in {title}. Lower `learning_rate`.")
            self.optimizer.step()
            bar.set_postfix(loss=loss.item(), refresh=False)
            self._finish(stream, step)

    def _finish(self, stream: FilmStream, step: int) -> None:
        network, last = self.learner.network, step == stream.steps
        if step > stream.steps * (1 - stream.stage.averaged):
            self.average.update_parameters(network)
            if last:
                network.load_state_dict(self.average.module.state_dict())
                self.average.n_averaged.zero_()
        if self.processes.is_first and (last or time.monotonic() >= self.checkpoint.due):
            self.checkpoint.save(self.parts, stream.number, step)


def _with_own_answers(
    learner: Learner,
    films: Sequence[LabelledFilm],
    cache: FilmCache,
    old_labels: Sequence[str],
    processes: Processes,
) -> list[LabelledFilm]:
    """Unknown labels take the starting model's probabilities, so that it does not forget them."""
    recipe, rows = learner.recipe, range(len(films))[processes.own]
    keep = recipe.encodes_once(recipe.stages[0])
    outputs = passes(learner.network, cache, films[processes.own], keep)
    own = [(row, out.logits[0].sigmoid().numpy()) for row, out in zip(rows, outputs, strict=True)]
    answers, old = dict(processes.gather(own)), np.isin(recipe.labels, old_labels)
    return [
        replace(film, targets=np.where(np.isnan(film.targets) & old, answers[row], film.targets))
        for row, film in enumerate(films)
    ]
