"""Test every contrast of a study by the linear models."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.inputs.dataset import FilePath, read_dataset
from genesieve.expression.inputs.ids import with_symbols
from genesieve.expression.inputs.normalise import counts_of
from genesieve.expression.inputs.prepare import Prepared, prepare_dataset
from genesieve.expression.inputs.scale import Scale
from genesieve.expression.linear.limma import Limma, limma, limma_voom
from genesieve.expression.linear.moderation import q_values, student_t
from genesieve.expression.linear.recommended import Recommended, recommend
from genesieve.expression.linear.sam import sam_d
from genesieve.expression.settings import Layout, Preparation, Study, Tests
from genesieve.expression.study.column_checks import examine_columns
from genesieve.expression.study.sample_checks import check_samples
from genesieve.threads import one_blas_thread


@dataclass(frozen=True)
class Findings:
    """A table of all genes for each contrast's name, and one with a row for each contrast."""

    genes: dict[str, pd.DataFrame]
    contrasts: pd.DataFrame
    summary: dict[str, object]


def find_changed_genes(
    matrix: FilePath | pd.DataFrame,
    samples: FilePath | pd.DataFrame | None = None,
    *,
    all_contrasts: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Return every analysed gene with its fold change, its q-value and whether it is `selected`.

    The rows and figures are those of the workflow's genes.tsv, without kernel CCA's columns.

    Parameters
    ----------
    matrix, samples
        Files or data frames: genes by samples, and one row for each sample.
    all_contrasts
        Give every contrast, one below another and named in `contrast`, and not only the first.
    settings
        A study's settings, such as `groups`, `covariates`, `design`, `scale` and `fdr`.

    Raises
    ------
    InputError
        Also if a column that the design leaves out would change the answer.
    """
    study = Study.checked(settings)
    dataset = read_dataset(
        matrix,
        samples,
        annotation=study.annotation,
        transcripts=study.transcripts,
        **dict(Layout.within(study)),
    )
    data = prepare_dataset(dataset, **dict(Preparation.within(study)))
    examine_columns(data, stop=not study.names_its_covariates)
    check_samples(data)
    tables = compare_genes(data, Tests.within(study)).genes
    if study.aliases:
        tables = {name: with_symbols(genes, study.aliases) for name, genes in tables.items()}
    return stacked(tables) if all_contrasts else next(iter(tables.values()))


def stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Return the contrasts' tables one below another, with `contrast` as their last column."""
    parts = (table.assign(contrast=name) for name, table in tables.items())
    return pd.concat(parts, ignore_index=True)


@one_blas_thread()
def compare_genes(data: Prepared, settings: Tests) -> Findings:
    """Return the recommended test and limma's, for each contrast."""
    design = data.samples.design
    variant = settings.limma
    if variant == "auto":
        variant = "trend" if data.scale is Scale.COUNTS else "plain"
    model = _limma(data, data.values, variant)
    of_logs = model if data.is_log else _limma(data, data.logs, variant)
    together = {}
    if model.fit.explained_df > 1:
        f, p = model.moderated.f_test(model.fit)
        together = {"f": f, "f_p": p, "f_q": q_values(p)}

    tables, rows = {}, []
    chosen = recommend(data.values, design, correlation=model.correlation)
    for index, (contrast, test) in enumerate(zip(design.contrasts, chosen, strict=True)):
        scores = pd.DataFrame(_columns(model, of_logs, index, test, settings.fdr) | together)
        tables[contrast.name] = data.genes.drop(columns=scores.columns, errors="ignore").join(
            scores
        )
        rows.append(
            {"contrast": contrast.name, "label": contrast.label, "method": test.method}
            | _counts(scores, settings.fdr)
        )
    summary: dict[str, object] = {
        "method": rows[0]["method"],
        "fdr": settings.fdr,
        "contrasts": len(rows),
        "genes_selected": rows[0]["selected"],
        "genes_limma_selected": rows[0]["limma_selected"],
        "limma": variant,
        "residual_df": design.residual_df,
    }
    if together:
        summary["genes_in_f_test"] = int((together["f_q"] <= settings.fdr).sum())
    if design.has_repeats:
        summary["subject_correlation"] = model.correlation
    return Findings(tables, pd.DataFrame(rows), summary)


def _limma(data: Prepared, values: np.ndarray, variant: str) -> Limma:
    if variant != "voom":
        return limma(values, data.samples.design, trend=variant == "trend")
    if data.scale is not Scale.COUNTS:
        raise InputError(f"`limma: voom` is for counts, and the matrix holds {data.scale}")
    counts = counts_of(data.logs, data.library_sizes)
    return limma_voom(counts, data.library_sizes, data.samples.design)


def _columns(
    model: Limma, of_logs: Limma, index: int, test: Recommended, fdr: float
) -> dict[str, np.ndarray]:
    fit, change = model.fit.contrast(index), of_logs.fit.contrast(index)
    student, moderated, margin = (
        student_t(fit),
        model.t_test(index),
        of_logs.moderated.margin(change),
    )
    return {
        "mean_expression": fit.mean,
        "log2_fold_change": change.difference,
        "ci_low": change.difference - margin,
        "ci_high": change.difference + margin,
        "p_value": test.p,
        "q_value": test.q,
        "selected": test.q <= fdr,
        "adjusted_q": test.adjusted_q,
        "trend_q": test.trend_q,
        "t": student.t,
        "t_p": student.p,
        "t_q": student.q,
        "sam_d": sam_d(fit),
        "limma_t": moderated.t,
        "limma_p": moderated.p,
        "limma_q": moderated.q,
        "limma_selected": moderated.q <= fdr,
    }


def _counts(scores: pd.DataFrame, fdr: float) -> dict[str, object]:
    changes = scores["log2_fold_change"][scores["selected"]]
    return {
        "selected": len(changes),
        "up": int((changes > 0).sum()),
        "down": int((changes <= 0).sum()),
        "adjusted_selected": int((scores["adjusted_q"] <= fdr).sum()),
        "trend_selected": int((scores["trend_q"] <= fdr).sum()),
        "limma_selected": int(scores["limma_selected"].sum()),
    }
