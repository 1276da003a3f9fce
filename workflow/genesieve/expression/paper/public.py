"""Turn the public downloads into the tables that a user would supply."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import rdata
from rdata.parser import RObject

from genesieve.tables import read_table

FilePath = str | PathLike[str]


def golden_spike_tables(path: FilePath) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the matrix, sample sheet and truth in the st package's choedata.rda."""
    objects = rdata.read_rda(path, default_encoding="utf-8")
    values, probes = objects["choe2.mat"], objects["choe2.probe.name"]
    names = values.coords[values.dims[0]].to_numpy()
    matrix = pd.DataFrame(values.to_numpy().T, pd.Index(probes, name="gene"), names).reset_index()
    groups = np.where(objects["choe2.L"] == 1, "control", "spiked")
    truth = pd.DataFrame({"gene": probes, "changed": objects["choe2.degenes"].astype(int)})
    return matrix, pd.DataFrame({"sample": names, "group": groups}), truth


def pasilla_sheet(path: FilePath) -> pd.DataFrame:
    """Return pasilla's sheet with the names that its table of counts has, which lack "fb"."""
    table = read_table(path)
    names = table.text("file").str.removesuffix("fb")
    return pd.DataFrame(
        {"sample": names, "group": table.text("condition"), "type": table.text("type")}
    )


def string_links(path: FilePath) -> pd.DataFrame:
    """Return the pairs of symbols in pathfindR.data's `string_adj_list`."""
    # The list keeps its names in `dimnames`, which rdata drops when it converts a list.
    adjacency = _member(rdata.parser.parse_file(path).object, "string_adj_list")
    sources = _convert(_member(adjacency.attributes, "dimnames").value[0])
    targets = [_convert(neighbours) for neighbours in adjacency.value]
    return pd.DataFrame(
        {
            "symbol_a": np.repeat(sources, list(map(len, targets))),
            "symbol_b": np.concatenate(targets),
        }
    )


def _convert(item: Any) -> Any:
    return rdata.conversion.convert(item, default_encoding="utf-8")


def _member(pairlist: Any, name: str) -> RObject:
    while _convert(pairlist.tag) != name:
        pairlist = pairlist.value[1]
    return pairlist.value[0]


def colon_accessions(path: FilePath, genes: int) -> list[str]:
    """Return the GenBank accessions of the colon array's rows, which head a table's columns."""
    return read_table(path).names[:genes]


def colon_annotation(*, probes: FilePath, accessions: FilePath, symbols: FilePath) -> pd.DataFrame:
    """Add accessions and symbols to the colon array's probes."""
    rows, known = read_table(probes), read_table(symbols)
    genes = pd.DataFrame({"gene": rows.text("gene"), "probe": rows.text("probe")})
    genes["accession"] = colon_accessions(accessions, len(genes))
    symbol_of = dict(zip(known.text("accession"), known.text("symbol"), strict=True))
    return genes.assign(symbol=genes["accession"].map(symbol_of))
