"""The paper's simulation study, under each reading of its description."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from genesieve.expression.kcca.estimator import KernelCCA
from genesieve.expression.linear.fit import fit_groups
from genesieve.expression.linear.moderation import moderated_t, student_t
from genesieve.expression.linear.sam import sam_d
from genesieve.expression.outliers import linear_influence
from genesieve.expression.simulate import NOISES, READINGS, Simulated, simulate_paper
from genesieve.expression.study.evaluate import ranking_metrics, roc_curve, roc_table
from genesieve.progress import tracked
from genesieve.threads import one_blas_thread

SETTING = ["reading", "noise", "samples", "changed"]
# Looser than the default, and much cheaper: only the top of each ranking is scored.
_TOLERANCE = 0.1


@dataclass(frozen=True)
class SimulationStudy:
    """Metrics of each data set and method, their means, mean ROC curves, and who wins where."""

    runs: pd.DataFrame
    metrics: pd.DataFrame
    roc: pd.DataFrame
    contest: pd.DataFrame

    @property
    def summary(self) -> dict[str, object]:
        outcomes = self.contest["outcome"]
        return {
            "settings": len(outcomes),
            "simulated_data_sets_per_setting": self.runs["data_set"].max(),
            **{f"kernel_cca_{o}": (outcomes == o).sum() for o in ("wins", "ties", "loses")},
            **{f"reading_{name}": READINGS[name] for name in self.contest["reading"].unique()},
            **{f"noise_{name}": NOISES[name] for name in self.contest["noise"].unique()},
        }


def run_simulation_study(
    *,
    data_sets: int,
    genes: int,
    readings: Sequence[str],
    noises: Sequence[str],
    samples: Sequence[int],
    changed: Sequence[float],
    seed: int,
    n_jobs: int = 1,
) -> SimulationStudy:
    """Rank genes by five methods in `data_sets` data sets of every combination of settings."""
    settings = [
        dict(zip(SETTING, values, strict=True))
        for values in product(readings, noises, samples, changed)
    ]
    # Processes, since the many small steps of a small fit hold Python's lock.
    results = Parallel(n_jobs, return_as="generator")(
        delayed(_run_setting)(setting, data_sets, genes, seed) for setting in settings
    )
    parts = zip(*tracked(results, "Simulated settings", len(settings)), strict=True)
    runs, roc = (pd.concat(frames, ignore_index=True) for frames in parts)
    by_method = runs.drop(columns="data_set").groupby([*SETTING, "method"], sort=False)
    metrics = by_method.mean().assign(tpr_se=by_method["tpr"].sem()).reset_index()
    return SimulationStudy(runs, metrics, roc, _contest(runs))


def _scores(data: Simulated) -> dict[str, np.ndarray]:
    fit = fit_groups(data.values, data.design)
    x, y = data.values[:, ~data.design.second], data.values[:, data.design.second]
    return {
        "kernel CCA": KernelCCA(tolerance=_TOLERANCE, n_jobs=1).fit(x, y).influence_,
        "linear CCA": linear_influence(x, y),
        "t": student_t(fit).t,
        "SAM": sam_d(fit),
        "limma": moderated_t(fit).t,
    }


def _run_setting(
    setting: dict[str, Any], data_sets: int, genes: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    # Seeded by the setting itself, so that adding another leaves these data sets as they were.
    generator = np.random.default_rng([seed, zlib.crc32(repr(setting).encode())])
    rows = []
    curves: dict[str, np.ndarray] = {}
    with one_blas_thread():
        for number in range(1, data_sets + 1):
            data = simulate_paper(generator, genes=genes, **setting)
            for method, score in _scores(data).items():
                metrics = ranking_metrics(np.abs(score), data.changed)
                rows.append(setting | {"data_set": number, "method": method} | metrics)
                curve = roc_curve(np.abs(score), data.changed) / data_sets
                curves[method] = curves.get(method, 0) + curve
    roc = roc_table(curves).assign(**setting)
    return pd.DataFrame(rows), roc[[*SETTING, "method", "fpr", "tpr"]]


def _contest(runs: pd.DataFrame) -> pd.DataFrame:
    """Compare kernel CCA's TPR with the best of t, SAM and limma, data set by data set."""
    rows = []
    for _, part in runs.groupby(SETTING, sort=False):
        tpr = part.pivot(index="data_set", columns="method", values="tpr")
        rival = tpr[["limma", "SAM", "t"]].mean().idxmax()
        lead = tpr["kernel CCA"] - tpr[rival]
        is_clear = abs(lead.mean()) > 2 * lead.sem()
        rows.append(
            part.iloc[0][SETTING].to_dict()
            | {"kernel_tpr": tpr["kernel CCA"].mean(), "rival": rival}
            | {"rival_tpr": tpr[rival].mean(), "lead": lead.mean(), "lead_se": lead.sem()}
            | {"outcome": ("wins" if lead.mean() > 0 else "loses") if is_clear else "ties"}
        )
    return pd.DataFrame(rows)
