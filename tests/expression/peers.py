"""Two-group studies as genesieve and as R's packages analyse them."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.expression import find_changed_genes
from tests.runs import ROOT


def as_frames(values, second):
    names = [f"s{column:04}" for column in range(len(second))]
    matrix = pd.DataFrame(values, [f"g{row}" for row in range(len(values))], names)
    return matrix, pd.DataFrame({"sample": names, "group": np.where(second, "treated", "control")})


def by_genesieve(values, second):
    """Return the table of genes under the default settings, indexed by row from 0."""
    genes = find_changed_genes(*as_frames(values, second))
    return genes.set_index(genes["row"] - 1)


def by_r(studies):
    """Return a row for each (values, second, are_counts, methods) and each of its methods.

    `rows` are the genes that the method lists at a false discovery rate of 5%, on one thread.
    """
    with tempfile.TemporaryDirectory() as folder:
        jobs = []
        for study, (values, second, are_counts, methods) in enumerate(studies):
            values[:, np.argsort(second, kind="stable")].T.tofile(Path(folder, f"{study}.bin"))
            sizes = {"genes": len(values), "first": (~second).sum(), "second": second.sum()}
            jobs += [
                {"study": study, "method": m, "counts": int(are_counts), **sizes} for m in methods
            ]
        pd.DataFrame(jobs).to_csv(Path(folder, "jobs.tsv"), sep="\t", index=False)
        subprocess.run(
            ["Rscript", ROOT / "tests/benchmarks/expression_peers.R", folder],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        done = pd.read_table(Path(folder, "done.tsv"), dtype={"rows": str}, keep_default_na=False)
    return done.assign(rows=[np.array(rows.split(), int) for rows in done["rows"]])
