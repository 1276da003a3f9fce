"""Count on Spark how often variants, or any terms, share a document.

The work follows the mentions: each document gives the variants that it names, and one sparse
product per gene counts the pairs. Pairs that never meet cost nothing, and are not listed.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from genesieve.literature.corpus.shards import Corpus, Shard
from genesieve.literature.pmi.formula import normalised_pmi, pointwise_mutual_information
from genesieve.literature.spark.tasks import Context, map_tasks

Counted = Literal["documents", "rows"]
Sighting = tuple[int, int]  # a document (or row), and a variant that it names

_TERM_BREAK = r"[\s\p{Z}\p{Pd}]+"


def variant_pmi(
    context: Context, cleaned: Corpus, variants: pd.DataFrame, *, count: Counted = "documents"
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """PMI of each pair of a gene's `variants` (see `list_variants`) over that gene's documents.

    Gives the pairs that co-occur, and `variants` with `n`, the documents that name each, out of
    `n_documents`. `count="rows"` counts a paper once for each of its rows, as the article does.
    """
    rows = _with_units(cleaned.rows[cleaned.rows["gene"].isin(variants["gene"])], count)
    named = variants[variants["name"] != ""]
    numbers: dict[str, dict[str, int]] = defaultdict(dict)
    for number, gene, name in zip(named.index, named["gene"], named["name"], strict=True):
        numbers[gene][name] = number

    seen: dict[str, list[Sighting]] = defaultdict(list)
    look = partial(_sightings, numbers=dict(numbers))
    for gene, sightings in chain(*map_tasks(context, look, cleaned.select(rows).shards())):
        seen[gene] += sightings
    by_gene = [count_pairs(*np.array(sightings).T) for sightings in seen.values()]
    counts = np.concatenate([np.empty((0, 3), dtype=int), *by_gene])
    first, second, together = counts[np.lexsort((counts[:, 1], counts[:, 0]))].T

    alone = first == second
    variants = variants.assign(
        n=pd.Series(together[alone], first[alone]).reindex(variants.index, fill_value=0),
        n_documents=variants["gene"].map(rows.groupby("gene")["unit"].nunique()),
    )
    a, b = (variants.loc[side[~alone]].reset_index(drop=True) for side in (first, second))
    same_class = (a["class"] == b["class"]).astype(int)
    return pair_table(a, b, together[~alone]).assign(same_class=same_class), variants


def term_pmi(
    context: Context,
    corpus: Corpus,
    term_sets: Sequence[Sequence[str]],
    *,
    count: Counted = "documents",
) -> pd.DataFrame:
    """PMI of each set of two or more terms, over all documents of a corpus that is not cleaned.

    A term matches as whole words, in any letter case, with spaces and hyphens alike.
    """
    terms = sorted({term for term_set in term_sets for term in term_set})
    rows = _with_units(corpus.rows, count)
    found = map_tasks(context, partial(_units_with, terms=terms), corpus.select(rows).shards())
    units = {term: set().union(*(shard[term] for shard in found)) for term in terms}
    documents = rows["unit"].nunique()

    def describe(term_set: Sequence[str]) -> dict[str, object]:
        apart = [len(units[term]) for term in term_set]
        together = len(set.intersection(*(units[term] for term in term_set)))
        return {
            "terms": "; ".join(term_set),
            "n_each": "; ".join(map(str, apart)),
            "n_all": together,
            "n_documents": documents,
            "pmi": float(pointwise_mutual_information(together, apart, documents)),
            "npmi": float(normalised_pmi(together, apart, documents)),
        }

    return pd.DataFrame(map(describe, term_sets))


def _with_units(rows: pd.DataFrame, count: Counted) -> pd.DataFrame:
    units = rows["group"] if count == "documents" else rows.index
    return rows[["gene", "shard", "position"]].assign(unit=units).drop_duplicates()


def _sightings(
    shard: Shard, *, numbers: dict[str, dict[str, int]]
) -> list[tuple[str, list[Sighting]]]:
    rows = shard.rows[shard.rows["gene"].isin(numbers)]
    named = shard.read("variants")["variants"].to_pylist()
    return [
        (gene, [(unit, numbers[gene][name]) for name in found])
        for gene, position, unit in zip(rows["gene"], rows["position"], rows["unit"], strict=True)
        if (found := numbers[gene].keys() & named[position])
    ]


def count_pairs(units: np.ndarray, variants: np.ndarray) -> np.ndarray:
    """Return rows of (variant, variant, documents), from the number of each sighting's two parts.

    A variant paired with itself gives its own count.
    """
    numbers, columns = np.unique(variants, return_inverse=True)
    places = np.unique(units, return_inverse=True)[1], columns
    names = sparse.csr_array((np.ones(len(units), dtype=bool), places)).astype(np.int32)
    pairs = sparse.triu(names.T @ names, format="coo")
    return np.column_stack([numbers[pairs.row], numbers[pairs.col], pairs.data])


def pair_table(a: pd.DataFrame, b: pd.DataFrame, together: np.ndarray) -> pd.DataFrame:
    """Return the PMI of pairs whose sides have `gene`, `variant`, `n`, `n_documents`."""
    counts = together, [a["n"], b["n"]], a["n_documents"].to_numpy()
    return pd.DataFrame(
        {
            "gene": a["gene"],
            "variant_a": a["variant"],
            "variant_b": b["variant"],
            "n_a": a["n"],
            "n_b": b["n"],
            "n_ab": together,
            "n_documents": a["n_documents"],
            "pmi": pointwise_mutual_information(*counts),
            "npmi": normalised_pmi(*counts),
        }
    )


def _units_with(shard: Shard, *, terms: list[str]) -> dict[str, set[int]]:
    texts = shard.read("text")["text"]
    units = {}
    for term in terms:
        words = _TERM_BREAK.join(map(re.escape, re.findall(r"[^\s-]+", term)))
        holds = pc.match_substring_regex(texts, rf"(?i)(^|[^\pL\pN]){words}([^\pL\pN]|$)")
        units[term] = set(shard.rows["unit"][holds.to_numpy()[shard.rows["position"]]])
    return units
