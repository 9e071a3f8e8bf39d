"""A generator, with and without retrieved text in its prompt, beside the product."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from nltk import ngrams

from cxrdraft.clinical.catalogue import FINDINGS, describe
from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.evaluation.films import Case
from cxrdraft.evaluation.statement import body
from cxrdraft.evaluation.truth import Truth
from cxrdraft.findings.zones import ANATOMY, weights_of
from cxrdraft.lab.studies.evidence import Harm, claims, harm, mismatched, relevant
from cxrdraft.lab.studies.setting import Scope, Setting
from cxrdraft.lab.studies.writer import Lesson, Writer
from cxrdraft.reports.value import Value

Span = tuple[str, ...]

_SPAN = 8
_MOST_VAL = 300
_NORMALS_SHOWN = 0.4  # in each epoch; with all of them it learns to call every film normal


class Copying(Value):
    """Shares of the drafts' eight-word spans that stand in a train report, and in the prompt."""

    from_train: Estimate
    from_prompt: Estimate


class Generated(Value):
    """Conditions are the generator's, by what its prompt held, and then cxrdraft."""

    format: Literal[1] = 1
    scope: Scope
    val_loss: tuple[float, ...]
    conditions: dict[str, Harm]
    copying: dict[str, Copying]


def study_generator(
    setting: Setting, epochs: int, bfloat16: bool
) -> tuple[Generated, dict[str, list[str]]]:
    """The results, and the drafts of each condition."""
    truth, random = setting.truth, np.random.default_rng(0)
    writer, losses = _trained(setting, epochs, bfloat16)
    near = [relevant(case, setting.neighbours, 1) for case in setting.cases]
    far = [mismatched(case, setting.neighbours, 1, random) for case in setting.cases]
    prompts: dict[str, Sequence[Sequence[str]]] = {
        "none": [()] * len(near),
        "relevant": [found.sentences for found in near],
        "mismatched": [found.sentences for found in far],
    }
    drafts = {
        kind: writer.write(
            [_lesson(setting, *pair) for pair in zip(setting.cases, rows, strict=True)]
        )
        for kind, rows in prompts.items()
    }
    drafts["cxrdraft"], prompts["cxrdraft"] = [d.text for d in setting.drafts()], prompts["none"]
    unaided = claims(truth, drafts["none"])
    known = {span for case in setting.train for span in spans(case.study.text)}
    conditions, copying = {}, {}
    for kind, texts in drafts.items():
        shown = ["\n".join(("FINDINGS:", *sentences)) for sentences in prompts[kind]]
        conditions[kind] = harm(truth, texts, claims(truth, shown), unaided)
        copying[kind] = Copying(
            from_train=copied(truth, texts, [known] * len(texts)),
            from_prompt=copied(truth, texts, [set(spans(text)) for text in shown]),
        )
    scores = Generated(
        scope=setting.scope, val_loss=tuple(losses), conditions=conditions, copying=copying
    )
    return scores, drafts


def spans(text: str) -> list[Span]:
    """Every run of eight words within one section, without case or punctuation."""
    sections = (re.findall(r"[a-z]+", section.lower()) for section in body(text).values())
    return [span for words in sections for span in ngrams(words, _SPAN)]


def copied(truth: Truth, texts: Sequence[str], sources: Sequence[set[Span]]) -> Estimate:
    """The share of all spans that each text's source has too."""
    found = [spans(text) for text in texts]
    counts = [sum(s in source for s in own) for own, source in zip(found, sources, strict=True)]
    return truth.bootstrap.rate(counts, list(map(len, found)))


def _trained(setting: Setting, epochs: int, bfloat16: bool) -> tuple[Writer, list[float]]:
    """One model for both uses: half of its lessons hold the nearest film's report."""

    def both(case: Case) -> tuple[Lesson, Lesson]:
        found = relevant(case, setting.neighbours, 1).sentences
        return _lesson(setting, case, ()), _lesson(setting, case, found)

    random = np.random.default_rng(0)
    judged = setting.reported("train", setting.most_train)
    train = [both(case) for case in judged]
    val = [both(case)[i % 2] for i, case in enumerate(setting.reported("val", _MOST_VAL))]
    is_sick = [any(case.study.labels.get(name) for name in FINDINGS) for case in judged]
    plan = [
        [
            pair[(i + epoch) % 2]
            for i, pair in enumerate(train)
            if is_sick[i] or random.random() < _NORMALS_SHOWN or not any(is_sick)
        ]
        for epoch in range(epochs)
    ]
    torch.manual_seed(0)
    texts = [text for _, lesson in train for text in (lesson.prompt, lesson.report)]
    writer = Writer([*texts, *map(describe, FINDINGS)], train[0][0].image.shape[1], bfloat16)
    return writer, writer.to(setting.drafter.devices["model"]).fit(plan, val)


def _lesson(setting: Setting, case: Case, retrieved: Sequence[str]) -> Lesson:
    """It gets all that the product has: each zone's patches, the logits and the verdicts."""
    encoding = case.encodings[0]
    zones = np.array([weights_of((box,), encoding.grid) for box in ANATOMY.zones.values()])
    logits = np.tile(encoding.logits / 2, (len(zones), 1))
    image = np.hstack([zones @ encoding.patches * 10, logits], dtype=np.float32)
    present = ", ".join(map(describe, setting.weigh(case).named("present"))) or "none"
    similar = f" Similar case: {' '.join(retrieved)}" if retrieved else ""
    report = " ".join(f"{name.title()}: {text}" for name, text in case.study.sections.items())
    return Lesson(torch.from_numpy(image), f"Seen: {present}.{similar}", report)
