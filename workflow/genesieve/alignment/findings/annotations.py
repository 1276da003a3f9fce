"""Score GO terms for a protein from its sequence hits and its neighbours in the network."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.clusters import membership
from genesieve.alignment.products import normalised, strongest_products
from genesieve.alignment.references import Terms
from genesieve.threads import spans

# The total weight of annotated donors at which they get half of their full say.
HALF_SAY_OF_HITS, HALF_SAY_OF_NEIGHBOURS = 0.05, 0.2
# The full say of neighbours and of a term's frequency in the species, beside 1 for hits.
SAY_OF_NEIGHBOURS = {"BP": 1.0, "MF": 0.5}
SAY_OF_FREQUENCY = 0.3
MOST_DONORS = 30
# A term is reported from this score on, if that is this many times its frequency in the species.
LEAST_SCORE, LEAST_ENRICHMENT = 0.3, 4
# A term adds nothing to a child of it that scores this share of its own score.
AS_GOOD = 0.9
BLOCK_ROWS = 256


class TermScores:
    """Each protein's score, from 0 to 1, for each term. Its own terms play no part."""

    def __init__(self, hits: Hits, terms: sparse.csr_array, aspect: str) -> None:
        problem = hits.problem
        self.terms, self.species_of = terms, problem.species_of
        self.is_annotated = np.diff(terms.indptr) > 0
        annotated = sparse.diags_array(self.is_annotated, dtype=np.float32, format="csr")
        by_species = membership(problem.species_of).T
        totals = np.maximum(by_species @ self.is_annotated, 1)
        self.frequency = (by_species @ terms).toarray() / totals[:, None].astype(np.float32)

        similar = hits.matrix(hits.evidence * hits.relative(hits.evidence) ** 2)
        step = normalised(problem.adjacency)
        near = strongest_products(step, annotated + step @ annotated, MOST_DONORS)
        near = near - sparse.diags_array(near.diagonal())
        from_hits = _with_say(strongest_products(similar, annotated, MOST_DONORS), HALF_SAY_OF_HITS)
        from_neighbours = SAY_OF_NEIGHBOURS[aspect] * _with_say(near, HALF_SAY_OF_NEIGHBOURS)
        self.donors = (from_hits + from_neighbours).astype(np.float32)

    def blocks(self, proteins: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield some of the proteins at a time, with their (proteins, terms) scores."""
        for span in spans(len(proteins), BLOCK_ROWS):
            rows = proteins[span]
            donors, frequency = self.donors[rows], self.frequency[self.species_of[rows]]
            votes = (donors @ self.terms).toarray() + SAY_OF_FREQUENCY * frequency
            yield rows, votes / (donors.sum(axis=1) + SAY_OF_FREQUENCY)[:, None]


def transfer_annotations(
    hits: Hits, labels: np.ndarray, aspects: Mapping[str, Terms]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the terms for unannotated proteins, and the precision of such terms on annotated ones.

    `labels` only give each protein's `cluster`. `chance` is the precision of giving the same terms
    to a random annotated protein of the species.
    """
    transferred, tests = [], []
    for aspect, terms in aspects.items():
        scores = TermScores(hits, terms.matrix, aspect)
        proposals = _propose(scores, terms)
        proposals["band"] = np.floor(10 * proposals["score"].clip(upper=0.99)) / 10
        is_test = scores.is_annotated[proposals["protein"]]
        test = (
            proposals[is_test]
            .groupby("band")
            .agg(
                donors=("donors", "mean"),
                hidden_terms=("has_term", "size"),
                precision=("has_term", "mean"),
                chance=("chance", "mean"),
            )
        )
        tests.append(test.reset_index(names="score").assign(aspect=aspect))

        new = proposals[~is_test].reset_index(drop=True)
        cluster = pd.Series(labels[new["protein"]] + 1, dtype="Int64")
        transferred.append(
            hits.problem.describe(new["protein"].to_numpy()).assign(
                aspect=aspect,
                term=terms.ids[new["term"]],
                name=terms.names[new["term"]],
                score=new["score"].astype(float),
                cluster=cluster.where(cluster > 0),
                donors=new["donors"],
                annotated_mates=np.diff(scores.donors.indptr)[new["protein"]],
                expected_precision=new["band"].map(test["precision"]),
            )
        )
    order = ["score", "species", "protein", "term"]
    return (
        pd.concat(transferred).sort_values(order, ascending=[False, True, True, True]),
        pd.concat(tests)[["aspect", "score", "donors", "hidden_terms", "precision", "chance"]],
    )


def _propose(scores: TermScores, terms: Terms) -> pd.DataFrame:
    """Return each protein's most specific terms among those that score well."""
    entries = np.ones(len(terms.parents)), tuple(terms.parents.T)
    parents = sparse.csr_array(entries, shape=(len(terms.ids),) * 2)
    parts = []
    for proteins, block in scores.blocks(np.arange(len(scores.species_of))):
        row, term = np.nonzero(block >= LEAST_SCORE)
        score, chance = block[row, term], scores.frequency[scores.species_of[proteins[row]], term]
        child, parent = parents[term].nonzero()
        is_implied = score[child] >= AS_GOOD * block[row[child], parent]
        block[row[child[is_implied]], parent[is_implied]] = 0
        kept = (block[row, term] > 0) & (score >= LEAST_ENRICHMENT * chance)
        row, term = row[kept], term[kept]
        columns = {"protein": proteins[row], "term": term, "score": score[kept]}
        columns["chance"] = chance[kept]
        columns["donors"] = (scores.donors[proteins].sign() @ terms.matrix).toarray()[row, term]
        columns["has_term"] = terms.matrix[proteins].toarray()[row, term] > 0
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True).astype({"donors": int})


def _with_say(weights: sparse.csr_array, half_say: float) -> sparse.csr_array:
    """Return weights whose rows sum to W / (W + half_say), where they summed to W."""
    return (sparse.diags_array(1 / (weights.sum(axis=1) + half_say)) @ weights).tocsr()
