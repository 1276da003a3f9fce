"""The short tables that are drawn from a study's findings."""

from collections import defaultdict

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.inputs.prepare import Prepared
from genesieve.expression.linear.camera import camera
from genesieve.expression.study.changed_genes import Findings, stacked
from genesieve.genes.sets import read_gene_sets

HEAT_MAP_GENES = 60


def selected_genes(found: Findings) -> pd.DataFrame:
    """Return each contrast's recommended list, best first."""
    lists = {}
    for (name, genes), method in zip(found.genes.items(), found.contrasts["method"], strict=True):
        chosen = genes[genes["selected"]].sort_values(["p_value", "limma_p"]).assign(method=method)
        lists[name] = chosen[[*genes.loc[:, :"ci_high"], "method", "q_value", "limma_q"]]
    return stacked(lists)


def gene_evidence(found: Findings) -> pd.DataFrame:
    """Return one row for each measured id, from the contrast and the row in which it does best."""
    columns = ["gene", "symbol", "selected", "q_value", "log2_fold_change"]
    parts = {
        name: genes.reindex(columns=columns, fill_value="") for name, genes in found.genes.items()
    }
    best = stacked(parts).sort_values("q_value", kind="stable").drop_duplicates("gene")
    return best.rename(columns={"selected": "supported"})


def heat_map_cells(selected: pd.DataFrame, data: Prepared) -> pd.DataFrame:
    """Return the values of the lists' best genes, with one row for each gene and sample."""
    place = selected.groupby("contrast").cumcount()
    top = selected.loc[place.sort_values(kind="stable").index].drop_duplicates("row")
    top, samples = top.head(HEAT_MAP_GENES), data.samples
    cells = top.filter(["gene", "row", "symbol", "log2_fold_change"])
    return cells.loc[top.index.repeat(len(samples.names))].assign(
        sample=np.tile(samples.names, len(top)),
        group=np.tile(samples.group_names, len(top)),
        value=data.values[data.genes["row"].searchsorted(top["row"])].ravel(),
    )


def gene_set_rows(path: str, genes: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return the positions of each set's genes, found by id or symbol in any letter case."""
    rows_of = defaultdict(list)
    for column in genes.filter(["gene", "symbol"]):
        for row, name in enumerate(genes[column].str.upper()):
            rows_of[name].append(row)
    sets = read_gene_sets(path)
    rows = {
        name: np.unique(np.array([r for g in members for r in rows_of.get(g.upper(), ())], int))
        for name, members in sets.items()
    }
    if max(map(len, rows.values())) < 2:
        raise InputError(
            f"{path}: no set has two of the study's genes: it has names like "
            f"{next(filter(None, sets.values()))[0]!r}, the matrix like {genes['gene'].iloc[0]!r}. "
            "Give symbols in `annotation` or `aliases`."
        )
    return rows


def gene_set_tests(tables: dict[str, pd.DataFrame], path: str) -> pd.DataFrame:
    """Return CAMERA's test of each set of a GMT file in each contrast."""
    sets = gene_set_rows(path, next(iter(tables.values())))
    tests = {
        name: camera(genes["limma_t"].to_numpy(), genes["limma_p"].to_numpy(), sets)
        for name, genes in tables.items()
    }
    return stacked(tests)
