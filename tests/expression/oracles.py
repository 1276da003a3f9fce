"""The models for which limma's own output is stored, and how far ours is from it."""

import numpy as np
import pandas as pd

from genesieve.expression import prepare_dataset, read_dataset
from genesieve.expression.inputs.normalise import counts_of
from genesieve.expression.linear.limma import limma, limma_voom
from genesieve.expression.linear.subjects import subject_means
from tests.runs import REFERENCE_DATA

STUDIES = REFERENCE_DATA / "studies" / "expression"
THREE = {"groups": ["Normal", "Cancer", "Biopsy"]}
PAIRS = ["Cancer_vs_Normal", "Biopsy_vs_Normal", "Cancer_vs_Biopsy"]
KANG = {"covariates": "cell_type", "subject_column": "library"}
CROSSED = {"design": "~ type * group", "references": {"type": "paired-end"}}

# For each oracle: its data, its settings, and the positions of its contrasts among ours.
MODELS = {
    "bladder_three_groups_batch": (
        "bladder_log2",
        THREE | {"covariates": "batch", "contrasts": PAIRS},
        [0, 1, 2],
    ),
    "bladder_batch_as_block": ("bladder_log2", THREE | {"subject_column": "batch"}, [0]),
    "pasilla_type_trend": ("pasilla_counts", {"covariates": "type"}, [0]),
    "pasilla_type_voom": ("pasilla_counts", {"covariates": "type"}, [0]),
    "pasilla_interaction_trend": ("pasilla_counts", CROSSED, [2]),
    "airway_paired_voom": ("airway_counts", {"pair_column": "cell_line"}, [0]),
    "kang_repeated_trend": ("kang_pseudobulk_counts", KANG, [0]),
    "kang_repeated_voom": ("kang_pseudobulk_counts", KANG, [0]),
    "case_batch_partly_confounded": ("batch_partly_confounded", {"design": "~batch + group"}, [0]),
    "case_continuous_trait": ("continuous_trait", {"design": "~ age"}, [0]),
    "case_interaction": ("interaction", {"design": "~ genotype * group"}, [0, 2]),
    "case_repeated_patient": ("repeated_patient", {"subject_column": "patient"}, [0]),
    "case_repeated_patient_averaged": ("repeated_patient", {"subject_column": "patient"}, [0]),
    "case_three_groups": ("three_groups", {}, [0, 1]),
}


def files_of(name):
    """Return the matrix and the sheet of a real study or of a small case."""
    if (STUDIES / "cases" / name).is_dir():
        return STUDIES / "cases" / name / "matrix.csv", STUDIES / "cases" / name / "samples.csv"
    return STUDIES / f"data/{name}.csv.gz", STUDIES / f"data/{name.rpartition('_')[0]}_samples.csv"


def tolerance(oracle):
    return 1e-4 if "subject_column" in MODELS[oracle][1] and "averaged" not in oracle else 1e-6


def _fitted(oracle):
    source, settings, _ = MODELS[oracle]
    dataset = read_dataset(*files_of(source), **settings)
    values, design = dataset.values, dataset.samples.design
    if source.endswith("counts"):
        data = prepare_dataset(dataset)
        if oracle.endswith("voom"):
            return limma_voom(
                counts_of(data.values, data.library_sizes), data.library_sizes, design
            )
        return limma(data.values, design, trend=True)
    if oracle.endswith("averaged"):
        values, design = subject_means(values, design)
    return limma(values[:: 10 if source == "bladder_log2" else 1], design, trend=False)


def errors(oracle):
    """Return each column's largest error, relative to the value where that is above 1."""
    model, theirs = _fitted(oracle), pd.read_csv(STUDIES / f"oracles/{oracle}.csv.gz")
    ours = [model.fit.mean, model.fit.variance, model.moderated.variance]
    for index in MODELS[oracle][2]:
        fit, test = model.fit.contrast(index), model.t_test(index)
        ours += [fit.difference, model.moderated.standard_error(fit), test.t, test.p]
    if "F" in theirs:
        ours += model.moderated.f_test(model.fit)
    return {
        name: np.max(np.abs(found - theirs[name]) / np.maximum(1, theirs[name].abs()))
        for name, found in zip(theirs.columns[1:], ours, strict=True)
    }
