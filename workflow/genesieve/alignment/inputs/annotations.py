"""Gene Ontology annotations, from GAF files."""

import csv
import io
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.alignment.inputs.finder import Finder
from genesieve.alignment.problem import Problem
from genesieve.errors import InputError
from genesieve.networks.identifiers import FEW, Directory, mismatch
from genesieve.tables import read_text

ASPECTS = {"P": "BP", "F": "MF"}
_GAF_COLUMNS = {
    1: "id",
    2: "symbol",
    3: "qualifier",
    4: "term",
    6: "evidence",
    8: "aspect",
    10: "synonyms",
}


def read_annotations(
    problem: Problem, finder: Finder, files: Mapping[str, str | Path], evidence: Collection[str]
) -> tuple[pd.DataFrame, np.ndarray, dict[str, object]]:
    """Return rows of `protein` number, `aspect` and `term`; each protein's symbol; and counts."""
    counts: dict[str, object] = {}
    parts, symbols = [], np.full(problem.size, "", object)
    for species in (name for name in problem.species if name in files):
        path = files[species]
        rows = parse_gaf(read_text(path), path)
        counts[f"{species}_annotations"] = len(rows)
        rows["protein"] = _locate(rows, finder.within[species], path)
        named = rows[rows["protein"] >= 0].drop_duplicates("protein")
        symbols[named["protein"]] = named["symbol"]
        kept = np.ones(len(rows), bool)
        for reason, unwanted in {
            "without_aspect": ~rows["aspect"].isin(list("PFC")),
            "unknown_protein": rows["protein"] < 0,
            "negated": _where(rows["qualifier"], lambda text: "NOT" in text.upper().split("|")),
            "cellular_component": ~rows["aspect"].isin(ASPECTS),
            "other_evidence": ~rows["evidence"].isin(evidence),
        }.items():
            counts[f"{species}_annotations_left_out_{reason}"] = int((unwanted & kept).sum())
            kept &= ~np.asarray(unwanted)
        parts.append(
            rows.loc[kept, ["protein", "aspect", "term"]].astype({"aspect": str, "term": str})
        )
    annotations = pd.concat(parts)
    return annotations.assign(aspect=annotations["aspect"].map(ASPECTS)), symbols, counts


def parse_gaf(text: str, path: str | Path) -> pd.DataFrame:
    """Return the rows of a GAF file's text, in columns of categories."""
    # Not a users' table: the format fixes tabs and no quoting, and lets rows differ in length.
    body = io.BytesIO(re.sub(r"\n(?:!.*|[\t ]+(?![^\n]))", "", "\n" + text).encode())
    try:
        rows = pd.read_csv(
            body,
            sep="\t",
            header=None,
            usecols=list(_GAF_COLUMNS),
            dtype="category",
            quoting=csv.QUOTE_NONE,
            na_filter=False,
        ).rename(columns=_GAF_COLUMNS)
    except ValueError as error:
        raise InputError(f"{path}: not a GAF file, with 15 to 17 columns between tabs") from error
    if not rows["aspect"].isin(list("PFC")).any():
        raise InputError(f"{path}: not a GAF file, whose column 9 is P, F or C")
    if not (text.endswith("\n") or rows["aspect"].iloc[-1]):
        line = text.count("\n") + 1
        raise InputError(f"{path}, line {line}: the file ends within this row; is it cut short?")
    return rows


def _where(column: pd.Series, test: Callable[[str], bool]) -> pd.Series:
    return column.isin([text for text in column.cat.categories if test(text)])


def _locate(rows: pd.DataFrame, directory: Directory, path: str | Path) -> np.ndarray:
    """Return each row's protein, by whichever of accession, symbol and synonyms names most."""
    size = len(set(directory.numbers))
    best, most = np.full(len(rows), -1), 0
    for kind in ("id", "symbol", "synonyms"):
        options = pd.Series(rows[kind].cat.categories).str.split("|").explode()
        found = pd.Series(directory.find(options), options.index)
        found = found[found >= 0].groupby(level=0).first()
        if found.nunique() > most:
            numbers = found.reindex(range(len(rows[kind].cat.categories)), fill_value=-1)
            best, most = numbers.to_numpy()[rows[kind].cat.codes], found.nunique()
        if most > size / 2:
            break
    if most < FEW * min(size, rows["id"].nunique()):
        raise mismatch(
            f"{path}: only {most} of the network's {size:,} proteins are in it",
            {"this file": rows["id"].cat.categories, "the network": directory.names},
        )
    return best
