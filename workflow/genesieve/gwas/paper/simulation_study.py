"""The simulation experiments of Chu et al. 2020 (GigaScience 9:giaa044), beside their results."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from genesieve.gwas.iht.estimators import IHT, IHTCV
from genesieve.gwas.marginal.tests import marginal_tests
from genesieve.gwas.paper.lasso import lasso_cv
from genesieve.gwas.simulate import (
    SimulatedTrait,
    grouped_effects,
    simulate_genotypes,
    simulate_ld_genotypes,
    simulate_trait,
)
from genesieve.results import Claim
from genesieve.threads import one_blas_thread, thread_count

FAMILIES = ("normal", "bernoulli", "poisson", "negative_binomial")
EFFECTS = np.arange(1, 11) / 10
TRUE_R = 10.0
FOLDS = 3
SIGNIFICANCE = 0.05  # before Bonferroni's correction

# Mean true and false positives, from the notebooks in MendelIHT.jl's figures/ folder.
PAPER = {
    ("normal", "iht"): (8.84, 0.02),
    ("normal", "lasso"): (9.52, 31.26),
    ("normal", "marginal"): (7.18, 0.06),
    ("bernoulli", "iht"): (6.28, 0.10),
    ("bernoulli", "lasso"): (8.16, 45.76),
    ("bernoulli", "marginal"): (5.76, 0.02),
    ("poisson", "iht"): (7.2, 1.28),
    ("poisson", "lasso"): (9.28, 102.24),
    ("poisson", "marginal"): (9.04, 1527.92),
    ("negative_binomial", "iht"): (8.88, 0.22),
    ("normal", "ungrouped"): (11.12, np.nan),
    ("normal", "grouped"): (12.21, np.nan),
    ("bernoulli", "ungrouped"): (3.82, np.nan),
    ("bernoulli", "grouped"): (7.7, np.nan),
    ("poisson", "ungrouped"): (11.46, np.nan),
    ("poisson", "grouped"): (12.44, np.nan),
    ("negative_binomial", "ungrouped"): (11.0, np.nan),
    ("negative_binomial", "grouped"): (12.35, np.nan),
}
# What the source says of two methods: the one, the other, the count, and the sign of one - other.
CONTRASTS = (
    ("iht", "lasso", "false_positives", -1),
    ("iht", "marginal", "true_positives", 1),
    ("grouped", "ungrouped", "true_positives", 1),
)

Selection = tuple[str, str, SimulatedTrait, np.ndarray]  # family, method, truth, selected SNPs


def compare_methods(
    *,
    seed: int,
    runs: int = 50,
    n: int = 1000,
    p: int = 10_000,
    max_k: int = 50,
    families: Sequence[str] = FAMILIES,
) -> pd.DataFrame:
    """IHT, the lasso and marginal tests on independent SNPs, ten with effects 0.1, 0.2, ..., 1.

    IHT and the lasso share three folds. The lasso is told the negative binomial's true r, and the
    marginal tests, as in the paper, make no allowance for overdispersion. Returns the true and
    false positives of each run, family and method.
    """
    return _repeat(partial(_methods, n=n, p=p, max_k=max_k, families=families), runs, seed)


def compare_grouping(
    *,
    seed: int,
    runs: int = 50,
    n: int = 1000,
    p: int = 10_000,
    families: Sequence[str] = FAMILIES,
    stay: float = 0.75,
) -> pd.DataFrame:
    """IHT with the true k, with and without the groups of `grouped_effects`, on LD blocks."""
    return _repeat(partial(_grouping, n=n, p=p, families=families, stay=stay), runs, seed)


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Means and standard errors by family and method, with the paper's means where it has them."""
    summary = runs.groupby(["family", "method"], sort=False).agg(
        runs=("run", "size"),
        true_positives=("true_positives", "mean"),
        true_positives_se=("true_positives", "sem"),
        false_positives=("false_positives", "mean"),
        false_positives_se=("false_positives", "sem"),
    )
    paper = [PAPER.get(key, (np.nan, np.nan)) for key in summary.index]
    summary[["paper_true_positives", "paper_false_positives"]] = paper
    return summary.reset_index()


def study_claims(summary: pd.DataFrame) -> list[Claim]:
    """The paper's claims that a summary bears on, judged with a margin of two standard errors."""
    claims = []
    for family, rows in summary.groupby("family", sort=False):
        methods, traits = rows.set_index("method"), f"{family.replace('_', ' ')} traits"
        if "iht" in methods.index and pd.notna(methods.paper_true_positives["iht"]):
            claims.append(_table_claim(methods.loc["iht"], traits))
        claims += [
            _contrast_claim(methods.loc[one], methods.loc[other], count, sign, traits)
            for one, other, count, sign in CONTRASTS
            if one in methods.index and _paper_says(family, one, other, count, sign)
        ]
    return claims


def matches_paper(row: pd.Series) -> bool:
    """True positives no lower and false positives no higher, within two standard errors."""
    return bool(
        row.true_positives + 2 * row.true_positives_se >= row.paper_true_positives
        and row.false_positives - 2 * row.false_positives_se <= row.paper_false_positives
    )


def _methods(
    rng: np.random.Generator, *, n: int, p: int, max_k: int, families: Sequence[str]
) -> Iterator[Selection]:
    genotypes = simulate_genotypes(n, p, seed=rng)
    for family in families:
        effects = np.zeros(p)
        effects[rng.choice(p, len(EFFECTS), replace=False)] = EFFECTS
        trait = simulate_trait(genotypes, seed=rng, effects=effects, family=family, r=TRUE_R)
        iht = IHTCV(max_k, cv=FOLDS, family=family).fit(genotypes, trait.y)
        yield family, "iht", trait, iht.support_
        lasso, _ = lasso_cv(genotypes, trait.y, iht.folds_, family=family, r=TRUE_R)
        yield family, "lasso", trait, np.flatnonzero(lasso)
        tests = marginal_tests(genotypes, trait.y, family=family, overdispersion=False)
        yield family, "marginal", trait, np.flatnonzero(tests.p < SIGNIFICANCE / p)


def _grouping(
    rng: np.random.Generator, *, n: int, p: int, families: Sequence[str], stay: float
) -> Iterator[Selection]:
    genotypes = simulate_ld_genotypes(n, p, seed=rng, stay=stay)
    for family in families:
        effects, groups, capacities = grouped_effects(p, seed=rng)
        trait = simulate_trait(genotypes, seed=rng, effects=effects, family=family, r=TRUE_R)
        blocks = len(np.unique(groups[trait.causal]))
        for method, estimator in (
            ("ungrouped", IHT(len(trait.causal), family=family)),
            ("grouped", IHT(capacities, groups=groups, max_groups=blocks, family=family)),
        ):
            yield family, method, trait, estimator.fit(genotypes, trait.y).support_


def _repeat(
    experiment: Callable[[np.random.Generator], Iterator[Selection]], runs: int, seed: int
) -> pd.DataFrame:
    """Runs are too small to share among threads, so each process takes whole ones."""
    tasks = (delayed(_count)(experiment, run, seed) for run in range(1, runs + 1))
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(thread_count(), return_as="generator")(tasks)
        rows = [row for result in tqdm(results, "Runs", runs, disable=None) for row in result]
    columns = ["run", "family", "method", "true_positives", "false_positives"]
    return pd.DataFrame(rows, columns=columns)


def _count(
    experiment: Callable[[np.random.Generator], Iterator[Selection]], run: int, seed: int
) -> list[tuple[int, str, str, int, int]]:
    rows = []
    with one_blas_thread():
        for family, method, trait, selected in experiment(np.random.default_rng([seed, run])):
            true = len(np.intersect1d(selected, trait.causal))
            rows.append((run, family, method, true, len(selected) - true))
    return rows


def _paper_says(family: str, one: str, other: str, count: str, sign: int) -> bool:
    if (family, other) not in PAPER:
        return False
    column = ("true_positives", "false_positives").index(count)
    return sign * (PAPER[family, one][column] - PAPER[family, other][column]) > 0


def _table_claim(row: pd.Series, traits: str) -> Claim:
    claim = (
        f"For {traits}, IHT finds {row.paper_true_positives:g} of 10 causal SNPs, "
        f"with {row.paper_false_positives:g} false positives"
    )
    measured = f"{_mean(row, 'true_positives')} true, {_mean(row, 'false_positives')} false"
    return _judge(claim, measured, matches_paper(row), row.runs)


def _contrast_claim(one: pd.Series, other: pd.Series, count: str, sign: int, traits: str) -> Claim:
    names = {"iht": "IHT", "lasso": "the lasso", "marginal": "marginal tests"}
    first, second = (names.get(row.name, f"{row.name} IHT") for row in (one, other))
    comparison = f"{'more' if sign > 0 else 'fewer'} {count.replace('_', ' ')}"
    margin = 2 * np.hypot(one[f"{count}_se"], other[f"{count}_se"])
    return _judge(
        f"For {traits}, {first} has {comparison} than {second}",
        f"{_mean(one, count)} against {_mean(other, count)}",
        sign * (one[count] - other[count]) > margin,
        one.runs,
    )


def _mean(row: pd.Series, count: str) -> str:
    return f"{row[count]:.2f} ± {row[f'{count}_se']:.2f}"


def _judge(claim: str, measured: str, holds: bool, runs: int) -> Claim:
    if runs < 2:
        return Claim(claim, measured, "not testable", "one run has no standard error")
    reason = f"means of {runs} simulated runs, with a margin of two standard errors"
    return Claim(claim, measured, "reproduced" if holds else "not reproduced", reason)
