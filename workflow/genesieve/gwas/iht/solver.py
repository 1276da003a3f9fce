"""Fit every fold and every model size in a few shared passes over the genotypes.

Each training set is searched on a working set of its own, so no fold sees another's responses.
The search is written as a generator that yields residuals and is sent their products with all
SNPs; `run_together` serves all such generators from one pass at a time.
"""

from collections.abc import Generator, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from tqdm import tqdm

from genesieve.gwas.iht.design import Snps
from genesieve.gwas.iht.likelihood import LEAST_GAIN, Fit, Model
from genesieve.gwas.iht.search import LEAST_Z, WorkingSet
from genesieve.gwas.iht.sparsity import Sparsity
from genesieve.threads import thread_each

SHORTLIST = 100  # SNPs admitted after a pass, at least
SCAN_MARGIN = 1.01  # well above the rounding error of a scan
SETTLED = 0.05  # log-likelihood per sample; a smaller gain leaves the residuals much as they were
FINAL_TOLERANCE = 1e-12  # of log-likelihood
SCORES_PER_PASS = 250_000_000  # 1 GB

Result = TypeVar("Result")
Search = Generator[np.ndarray, np.ndarray, Result]


class Probe(NamedTuple):
    """What is needed to test a fit against all SNPs."""

    residuals: np.ndarray  # (traits, n), scaled so that their products with SNPs are z-scores
    features: np.ndarray
    effects: np.ndarray


def run_together(
    searches: Sequence[Search[Result]], source: Snps, *, label: str | None = None
) -> tuple[list[Result], int]:
    """Run the searches side by side. Returns their results and the number of passes.

    Progress is shown if there is a ``label``.
    """
    results: dict[int, Result] = {}
    requests: dict[int, np.ndarray] = {}

    def advance(task: tuple[int, Any]) -> None:
        index, scores = task  # None starts the search
        try:
            requests[index] = searches[index].send(scores)
        except StopIteration as finished:
            results[index] = finished.value

    thread_each(advance, [(index, None) for index in range(len(searches))])
    passes = 0
    layout = "{desc}, passes over the genotypes: {n} [{elapsed}{postfix}]"
    with tqdm(desc=label, bar_format=layout, disable=label is None) as bar:
        while requests:
            waiting = sorted(requests)
            ends = np.cumsum([len(requests[index]) for index in waiting])
            served = waiting[: max(1, sum(ends * source.n_snps <= SCORES_PER_PASS))]
            scores = source.scan(np.concatenate([requests.pop(index) for index in served]))
            thread_each(advance, zip(served, np.split(scores, ends), strict=False))
            del scores
            passes += 1
            bar.set_postfix(finished=f"{len(results)}/{len(searches)} folds", refresh=False)
            bar.update()
    return [results[index] for index in range(len(searches))], passes


def scout(working: WorkingSet, sparsity: Sparsity) -> Search[Fit]:
    """Gather the SNPs that matter with a rough fit of the largest model: one column per pass.

    Returns the fit without SNPs.
    """
    fit = null = working.null_fit()
    while sparsity.size > 0:
        probe = _probe(working, fit)
        magnitudes = _magnitudes(working, (yield probe.residuals))
        shortlist = _shortlist(working, magnitudes, sparsity)
        if len(shortlist) == 0:
            break
        working.admit(shortlist)
        before, fit = fit, working.improve(fit, sparsity, exchange=False)
        gain = fit.model.loglik - before.model.loglik
        # Proxies of a few strong SNPs can fill the shortlist and hide the rest.
        crowded = len(probe.effects) == 0 or magnitudes[shortlist].min() > probe.effects.min()
        settled = not crowded and gain < SETTLED * working.likelihood.n_training
        if settled or gain == 0 or working.admitted.all():
            break
    return null


def search_path(
    working: WorkingSet, null: Fit, path: Sequence[Sparsity], checked: Sequence[int]
) -> Search[list[Model]]:
    """A model for each of the nested constraints in ``path``, each grown from the one before.

    Those at the positions ``checked`` end as fixed points of IHT on the whole matrix.
    """
    models: list[Model] = []
    stale = set(range(len(path)))
    while stale:
        probes = {
            position: _probe(working, fit)
            for position, fit in _sweep(working, null, path, models, stale)
            if position in checked and path[position].size > 0
        }
        if not probes:
            break
        residuals = np.concatenate([probe.residuals for probe in probes.values()])
        stale = _admit_entrants(working, path, probes, (yield residuals))
    return models


def finish(working: WorkingSet, model: Model, sparsity: Sparsity) -> Search[Model]:
    """Search harder around the model that will be reported, and converge it fully."""
    checked = working.likelihood.resume(model)
    fit = working.escape(checked, sparsity)
    while fit is not checked:
        checked, probe = fit, _probe(working, fit)
        magnitudes = _magnitudes(working, (yield probe.residuals))
        working.admit(_entrants(working, probe, magnitudes, sparsity))
        fit = working.improve(fit, sparsity)
    return working.likelihood.maximise(fit, tolerance=FINAL_TOLERANCE).model


def _sweep(
    working: WorkingSet, null: Fit, path: Sequence[Sparsity], models: list[Model], stale: set[int]
) -> Iterator[tuple[int, Fit]]:
    """Fill ``models``, or improve the stale ones in place, and yield those that changed."""
    changed = null
    for position, sparsity in enumerate(path):
        if position == len(models):
            changed = working.improve(changed, sparsity)
            models.append(changed.model)
        elif changed.model.loglik > models[position].loglik + LEAST_GAIN:
            changed = working.improve(changed, sparsity)  # a smaller model has overtaken this one
        elif position in stale:
            resumed = working.likelihood.resume(models[position])
            if (improved := working.improve(resumed, sparsity)) is resumed:
                continue
            changed = improved
        else:
            continue
        models[position] = changed.model
        yield position, changed


def _admit_entrants(
    working: WorkingSet, path: Sequence[Sparsity], probes: dict[int, Probe], scores: np.ndarray
) -> set[int]:
    """Admit the SNPs that would enter a model, and say which positions of the path those are."""
    by_model = np.abs(scores, out=scores).reshape(len(probes), -1, scores.shape[1])
    outside = (SCAN_MARGIN * working.priorities * ~working.admitted).astype(np.float32)
    rivals = (by_model * outside).max(axis=(1, 2))
    entrants, runners_up = {}, np.zeros(len(outside))
    for (position, probe), z, rival in zip(probes.items(), by_model, rivals, strict=True):
        if rival > path[position].threshold(probe.effects):
            magnitudes = _magnitudes(working, z)
            if len(snps := _entrants(working, probe, magnitudes, path[position])):
                entrants[position], runners_up = snps, np.maximum(runners_up, magnitudes)
    if entrants:
        # Those that came close would probably be the next pass's entrants.
        shortlist = _shortlist(working, runners_up, path[-1])
        working.admit(np.concatenate([*entrants.values(), shortlist]))
    return set(entrants)


def _probe(working: WorkingSet, fit: Fit) -> Probe:
    residuals = fit.residuals * (fit.residual_unit * fit.unit_errors[:, None])
    return Probe(residuals.astype(np.float32), *working.effects(fit))


def _magnitudes(working: WorkingSet, z: np.ndarray) -> np.ndarray:
    """(p,) the effect that a gradient step would give each SNP that has none."""
    best = np.abs(z).max(axis=0)
    return best * working.priorities * (best > LEAST_Z)


def _shortlist(working: WorkingSet, magnitudes: np.ndarray, sparsity: Sparsity) -> np.ndarray:
    count = max(SHORTLIST, sparsity.size, len(magnitudes) // 1000)
    return sparsity.shortlist(magnitudes * ~working.admitted, np.arange(len(magnitudes)), count)


def _entrants(
    working: WorkingSet, probe: Probe, magnitudes: np.ndarray, sparsity: Sparsity
) -> np.ndarray:
    """The SNPs outside the working set that a step on the whole matrix would select."""
    snps = np.concatenate([working.snp_of[probe.features], np.arange(len(magnitudes))])
    chosen = sparsity.project(np.concatenate([probe.effects, SCAN_MARGIN * magnitudes]), snps)
    entrants = snps[chosen[chosen >= len(probe.features)]]
    return entrants[~working.admitted[entrants]]
