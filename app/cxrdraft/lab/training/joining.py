"""A newly trained network joins the others of its model, and all are calibrated together."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from cxrdraft.inference.calibration import Calibration
from cxrdraft.inference.detectors.combination import Combination
from cxrdraft.inference.folder import DetectorConfig, ModelConfig, ModelFolder, NetworkConfig
from cxrdraft.inference.networks.image import ImageNetwork, load_image_network
from cxrdraft.lab.training.calibrate import Limits, Scored, fit_calibration, trusted
from cxrdraft.lab.training.examples import LabelledFilm, relabelled
from cxrdraft.lab.training.film_cache import FilmCache
from cxrdraft.lab.training.passes import passes
from cxrdraft.lab.training.probabilities import FEWEST_OF_EACH, Array, fit_lines
from cxrdraft.lab.training.processes import Processes
from cxrdraft.lab.training.recipe import Recipe

log = logging.getLogger(__name__)

_FACTORS = 2 ** np.linspace(-3, 3, 13)  # on the trained network's say in a finding


def joined_and_calibrated(
    recipe: Recipe,
    network: ImageNetwork,
    config: ModelConfig,
    cache: FilmCache,
    val: Sequence[LabelledFilm],
    start: ModelFolder | None,
) -> tuple[ModelConfig, Calibration]:
    """`config` with its weights fitted on `val`, and the calibration of the whole.

    A finding that was held to `start`'s answers, and is rare in `val`, keeps its calibration.
    """
    trained, val = recipe.continues(config), relabelled(val, config.labels)
    others = {each.file: _cache_for(each, cache) for each in config.networks if each is not trained}
    for other in others.values():
        val = other.prepare(val, Processes())

    def logits_of(each: NetworkConfig) -> Array:
        if each is trained or not start:
            outputs = passes(network, cache, val, recipe.encodes_once(recipe.stages[-1]))
        else:
            resting = load_image_network(start, each).to(network.position.device)
            outputs = passes(resting, others[each.file], val, keep=False)
        return np.array([features.logits[0].tolist() for features in outputs]).T

    logits = [logits_of(each) for each in config.networks]
    truth = np.array([film.targets for film in val], float)
    enough = np.minimum((truth == 1).sum(0), (truth == 0).sum(0)) >= FEWEST_OF_EACH
    is_detector = recipe.role == "detector"
    held = start.calibration if start and (recipe.hold_unlabelled or is_detector) else None
    old = held.findings if held else {}
    wanted = list(dict.fromkeys([*old, *recipe.findings] if is_detector else recipe.findings))
    findings = [name for name in wanted if enough[config.labels.index(name)] or name not in old]
    if held and not findings:
        log.warning("`val` has too few labels, so the calibration is that of the starting model.")
        return config, held
    sources, studies = [film.source for film in val], [film.study for film in val]
    scored = Scored(config.labels, logits[0].T, truth, sources, studies)
    if config.detectors:
        factors = _best_factors(config, trained, logits, scored, findings)
        config = _reweighed(config, trained, factors)
        scored = replace(scored, logits=Combination(config).mean(logits).T.astype(float))
    fitted = fit_calibration(scored, findings, f"{val[0].source} val", Limits(), held)
    aurocs = {name: fitted.findings[name].auroc for name in findings}
    log.info("val AUROC: %s", ", ".join(f"{name} {a:.2f}" for name, a in aurocs.items() if a))
    return config, fitted.model_copy(update={"findings": {n: fitted.findings[n] for n in wanted}})


def _cache_for(network: NetworkConfig, cache: FilmCache) -> FilmCache:
    crop = network.crop if isinstance(network, DetectorConfig) else "film"
    return FilmCache(cache.folder, network.size, crop)


def _best_factors(
    config: ModelConfig,
    trained: NetworkConfig | None,
    logits: Sequence[Array],
    scored: Scored,
    findings: Sequence[str],
) -> dict[str, float]:
    """The factor that predicts each finding best, and moves from 1 only as the films insist."""
    truth, costs = trusted(scored, findings), []
    columns = [config.labels.index(name) for name in findings]
    for factor in _FACTORS:
        tried = _reweighed(config, trained, dict.fromkeys(findings, factor))
        mean = Combination(tried).mean(logits)[columns].T
        inputs = np.stack(np.broadcast_arrays(mean, 0, 1), axis=2).astype(float)
        odds = (inputs * fit_lines(inputs, truth, np.array([[1, 0, 0]] * len(findings)))).sum(2)
        costs.append(np.nansum(np.logaddexp(0, odds) - truth * odds, 0) + np.log(factor) ** 2)
    return dict(zip(findings, _FACTORS[np.argmin(costs, 0)].tolist(), strict=True))


def _reweighed(
    config: ModelConfig, trained: NetworkConfig | None, factors: Mapping[str, float]
) -> ModelConfig:
    """The encoder always weighs 1, so more say for it is less for every detector."""

    def changed(detector: DetectorConfig) -> DetectorConfig:
        power = 1 if detector is trained else -1 if trained is config else 0
        weights = {
            name: round(weight * factors.get(name, 1) ** power, 3)
            for name, weight in detector.weights.items()
        }
        return detector.model_copy(update={"weights": weights})

    return config.with_detectors([changed(detector) for detector in config.detectors])
