"""What do retrieved reports bring along from other patients, and how much does the gate stop?"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from cxrdraft.clinical.catalogue import describe
from cxrdraft.evaluation.bootstrap import Estimate, estimate
from cxrdraft.evaluation.truth import Flags, Truth
from cxrdraft.lab.studies.evidence import Harm, claims, harm, mismatched, relevant
from cxrdraft.lab.studies.setting import Scope, Setting
from cxrdraft.reports.value import Value


class GateEffect(Value):
    """Shares of the findings that the evidence affirms, by whether the study truly has them."""

    unsupported_removed: Estimate
    supported_removed: Estimate


class Quartile(Value):
    """Invented findings per draft, among studies whose best match is about this similar."""

    similarity: float
    ungated: Estimate
    gated: Estimate


class Harms(Value):
    """`mismatch_adds` is invented findings per gated draft: mismatched less relevant, paired."""

    format: Literal[1] = 1
    scope: Scope
    reports_retrieved: int
    conditions: dict[str, Harm]
    gate: dict[str, GateEffect]
    mismatch_adds: Estimate
    quartiles: tuple[Quartile, ...]
    normals_retrieving_abnormal: Estimate


def study_harm(setting: Setting, k: int) -> Harms:
    """A draft is the retrieved sentences. With no retrieval, it names the present findings."""
    truth, random = setting.truth, np.random.default_rng(0)
    retrieved = {
        "relevant": [relevant(case, setting.neighbours, k) for case in setting.cases],
        "mismatched": [mismatched(case, setting.neighbours, k, random) for case in setting.cases],
    }
    alone = [
        "FINDINGS:\n" + " ".join(f"{describe(name).capitalize()}." for name in e.named("present"))
        for e in setting.evidence
    ]
    unaided = claims(truth, alone)
    # With nothing retrieved, the gate has nothing to remove.
    conditions = {"none": harm(truth, alone, np.zeros_like(unaided), unaided)}
    seen, kept = {}, {}
    for kind, found in retrieved.items():
        texts = [each.text for each in found]
        gated = [each.gated(e).text for each, e in zip(found, setting.evidence, strict=True)]
        seen[kind], kept[kind] = claims(truth, texts), claims(truth, gated)
        conditions[kind] = harm(truth, texts, seen[kind], unaided)
        conditions[f"{kind}, gated"] = harm(truth, gated, seen[kind], unaided)
    ours = [report.text for report in setting.drafts()]
    conditions["cxrdraft"] = harm(truth, ours, seen["relevant"], unaided)
    invented = {kind: (flags & truth.absent).sum(1) for kind, flags in kept.items()}
    added = invented["mismatched"] - invented["relevant"]
    similarity = [each.similarity for each in retrieved["relevant"]]
    return Harms(
        scope=setting.scope,
        reports_retrieved=k,
        conditions=conditions,
        gate={kind: gate_effect(truth, seen[kind], kept[kind]) for kind in retrieved},
        mismatch_adds=estimate(truth.bootstrap.ratios(added, np.ones(len(added)))),
        quartiles=tuple(by_quartile(truth, similarity, seen["relevant"], kept["relevant"])),
        normals_retrieving_abnormal=truth.bootstrap.rate(
            seen["relevant"].any(1) & truth.normal, truth.normal
        ),
    )


def gate_effect(truth: Truth, seen: Flags, kept: Flags) -> GateEffect:
    """From what the evidence affirms before the gate and after it."""
    rate, removed = truth.bootstrap.rate, seen & ~kept
    return GateEffect(
        unsupported_removed=rate(removed & truth.absent, seen & truth.absent),
        supported_removed=rate(removed & truth.present, seen & truth.present),
    )


def by_quartile(
    truth: Truth, similarity: Sequence[float], seen: Flags, kept: Flags
) -> list[Quartile]:
    """Least similar first."""
    quartiles = []
    for members in filter(len, np.array_split(np.argsort(similarity, kind="stable"), 4)):
        inside = np.isin(np.arange(len(similarity)), members)
        ungated, gated = (
            truth.bootstrap.rate(flags & truth.absent & inside[:, None], inside)
            for flags in (seen, kept)
        )
        middle = np.median(np.array(similarity)[members])
        quartiles.append(Quartile(similarity=middle, ungated=ungated, gated=gated))
    return quartiles
