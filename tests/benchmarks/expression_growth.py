"""How the expression functions and rules grow with genes, samples and a network's links."""

from functools import partial

import numpy as np
import pandas as pd

from genesieve import expression
from genesieve.expression import Design, KernelCCA
from genesieve.results import write_table
from tests.benchmarks.growth import Call, publish_growth
from tests.expression.studies import experiment, views

GENES, SAMPLES, LINKS = 20_000, 24, 1_000_000
COHORT_GENES, COHORT_SAMPLES = 5_000, 120
PROTEINS = 19_000

METHOD = f"""
The usual study has read counts of {GENES:,} genes in {SAMPLES} samples, a tenth of them changed,
with their truth and a network of {LINKS:,} scored links among at most {PROTEINS:,} proteins (at ten
times that, about the size of STRING's human file). Genes and links grow. In the rows marked
"samples", {COHORT_GENES:,} genes stay and {COHORT_SAMPLES} samples grow; PCOut, linear CCA and the
adjusted test then need a covariance for each pair of samples. The usual simulation study has 4
settings of 10 data sets, and those grow.
"""

FIXED_DOWNLOAD = "converts one download of a fixed size."


def write_study(folder, *, genes, samples):
    data = experiment(81, genes=genes, samples=(samples // 2,) * 2, changed=0.1, counts=True)
    matrix, sheet, truth = data.tables()
    counts = matrix.set_index("gene").astype(int).reset_index()
    files = {key: str(folder / f"{key}.tsv") for key in ("matrix", "samples", "truth")}
    for table, path in zip((counts, sheet, truth), files.values(), strict=True):
        write_table(table, path)
    return files, truth["gene"]


def write_network(folder, symbols, links):
    """Write STRING's two files, with hubs."""
    generator = np.random.default_rng(82)
    symbols = symbols.sample(min(PROTEINS, len(symbols)), random_state=generator).to_numpy()
    proteins = np.array([f"9606.ENSP{row:011}" for row in range(len(symbols))], dtype=object)
    a, b = proteins[(len(proteins) * generator.random((2, links)) ** 2).astype(int)]
    scores = np.minimum(150 + generator.exponential(130, links), 999).astype(int)
    files = {key: str(folder / f"{key}.tsv") for key in ("links", "info")}
    tables = (
        {"protein1": a, "protein2": b, "combined_score": scores},
        {"#string_protein_id": proteins, "preferred_name": symbols},
    )
    for columns, path in zip(tables, files.values(), strict=True):
        write_table(pd.DataFrame(columns), path)
    return files


def calls_on(folder, growing, *, genes, samples):
    files, _ = write_study(folder, genes=genes, samples=samples)
    read = partial(expression.read_dataset, files["matrix"], files["samples"])
    dataset = read()
    data, design = expression.prepare_dataset(dataset), dataset.samples.design
    x, y = views(data.values, design)
    fit = expression.fit_groups(data.values, design)
    model, generator = KernelCCA(), np.random.default_rng(83)
    functions = {
        "simulate_experiment": partial(
            expression.simulate_experiment, generator, genes=genes, samples=design.sizes
        ),
        "read_dataset": read,
        "prepare_dataset": partial(expression.prepare_dataset, dataset),
        "Design.of": partial(Design.of, design.second),
        "find_changed_genes": partial(
            expression.find_changed_genes, files["matrix"], files["samples"]
        ),
        "fit_groups": partial(expression.fit_groups, data.values, design),
        "student_t": lambda: expression.student_t(fit).q,
        "moderated_t": lambda: expression.moderated_t(fit, trend=True).q,
        "sam_d": partial(expression.sam_d, fit),
        "pcout": partial(expression.pcout, data.values),
        "linear_influence": partial(expression.linear_influence, x, y),
        "KernelCCA.fit": partial(model.fit, x, y),
        "KernelCCA.transform": partial(model.transform, x, y),
        "KernelCCA.variate_influence": partial(model.variate_influence, [0, 1]),
        "calibrate_discordance": partial(expression.calibrate_discordance, data.values, design),
        "shave_genes": partial(expression.shave_genes, data, dataset.samples, KernelCCA()),
    }
    for name, function in functions.items():
        is_quadratic = growing == "samples" and name in (
            "pcout",
            "linear_influence",
            "find_changed_genes",
        )
        yield Call(f"{name}, {growing}", function, 100 if is_quadratic else 10)


def calls(scale, folder):
    yield from calls_on(folder, "genes", genes=round(GENES * scale), samples=SAMPLES)
    yield from calls_on(
        folder, "samples", genes=COHORT_GENES, samples=round(COHORT_SAMPLES * scale)
    )


def studies(scale, folder):
    files, symbols = write_study(folder, genes=round(GENES * scale), samples=SAMPLES)
    grid = {"readings": ["M", "T"], "noises": ["t"], "changed": [0.06]}
    sets = (symbols.sample(50, random_state=seed) for seed in range(200))
    files["gene_sets"] = str(folder / "sets.gmt")
    lines = ("\t".join([f"set{number}", "", *genes]) for number, genes in enumerate(sets))
    (folder / "sets.gmt").write_text("\n".join(lines))
    return {
        "own": files | {"network": write_network(folder, symbols, round(LINKS * scale))},
        "simulated": {"simulate": {"genes": round(COHORT_GENES * scale)}},
        "grid": {"simulation_study": grid | {"data_sets": max(2, round(10 * scale))}},
    }


if __name__ == "__main__":
    downloads = (
        "convert_golden_spike",
        "convert_pasilla_sheet",
        "convert_string_links",
        "annotate_colon_genes",
    )
    publish_growth(
        "expression",
        "Expression: growth",
        calls,
        studies,
        method=METHOD,
        untimed=dict.fromkeys(downloads, FIXED_DOWNLOAD),
    )
