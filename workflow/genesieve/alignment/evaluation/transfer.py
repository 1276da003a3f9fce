"""Give unannotated proteins the GO terms that most of their annotated cluster mates have."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.clusters import membership
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import Terms

# Precision is measured apart for terms with 1, 2, and this many or more donors.
MANY_DONORS = 3


def propose(labels: np.ndarray, terms: sparse.csr_array) -> pd.DataFrame:
    """The terms that each aligned protein would get if its own were hidden.

    Columns: `protein` and `term` numbers, the `donors` that have the term among the
    `annotated_mates`, whether the protein `is_annotated` at all, and whether it `has_term`.
    """
    members, annotated = membership(labels), np.diff(terms.indptr) > 0
    by_cluster, annotated_members = (members.T @ terms).tocsr(), members.T @ annotated
    # Only terms that about half of a cluster has can win: a large one has thousands of others.
    cluster = np.repeat(np.arange(members.shape[1]), np.diff(by_cluster.indptr))
    by_cluster.data[2 * by_cluster.data < annotated_members[cluster]] = 0
    by_cluster.eliminate_zeros()
    tallies = (members @ by_cluster).sorted_indices().tocoo()
    protein, term = tallies.coords
    has_term = np.zeros(0, bool) if not tallies.nnz else terms[protein, term] > 0
    donors = tallies.data.astype(int) - has_term
    mates = (members @ annotated_members).astype(int)[protein] - annotated[protein]
    proposals = {
        "protein": protein,
        "term": term,
        "donors": donors,
        "annotated_mates": mates,
        "is_annotated": annotated[protein],
        "has_term": has_term,
    }
    return pd.DataFrame(proposals)[2 * donors > mates]


def hidden_precision(labels: np.ndarray, terms: sparse.csr_array) -> float:
    """The share of terms proposed for annotated proteins that they do have."""
    return float(propose(labels, terms).query("is_annotated")["has_term"].mean())


def transfer_annotations(
    problem: Problem, labels: np.ndarray, aspects: Mapping[str, Terms]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The terms for unannotated proteins, and the precision of such terms on annotated ones.

    `chance` is the precision of giving the same terms to a random annotated protein of the species.
    """
    transferred, tests = [], []
    for aspect, terms in aspects.items():
        proposals = propose(labels, terms.matrix)
        proposals["level"] = proposals["donors"].clip(upper=MANY_DONORS)
        annotated = np.diff(terms.matrix.indptr) > 0
        by_species = membership(problem.species_of).T
        frequency = (by_species @ terms.matrix).toarray() / np.maximum(by_species @ annotated, 1)[
            :, None
        ]
        proposals["chance"] = frequency[problem.species_of[proposals["protein"]], proposals["term"]]

        hidden = proposals[proposals["is_annotated"]].groupby("level")
        test = hidden.agg(
            hidden_terms=("has_term", "size"),
            precision=("has_term", "mean"),
            chance=("chance", "mean"),
        )
        tests.append(test.reset_index(names="donors").assign(aspect=aspect))

        new = proposals[~proposals["is_annotated"]].reset_index(drop=True)
        transferred.append(
            problem.describe(new["protein"].to_numpy()).assign(
                aspect=aspect,
                term=terms.ids[new["term"]],
                name=terms.names[new["term"]],
                cluster=labels[new["protein"]] + 1,
                donors=new["donors"],
                annotated_mates=new["annotated_mates"],
                expected_precision=new["level"].map(test["precision"]),
            )
        )
    order = ["expected_precision", "species", "protein", "term"]
    return (
        pd.concat(transferred).sort_values(order, ascending=[False, True, True, True]),
        pd.concat(tests)[["aspect", "donors", "hidden_terms", "precision", "chance"]],
    )
