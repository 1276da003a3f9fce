"""One-to-one alignment in which all members of a cluster are plausible orthologs of each other."""

import numpy as np
from scipy import sparse

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.matching import place_species
from genesieve.alignment.clusters import membership, renumber

# A pair this far below its proteins' best partners is no ortholog, even if both are left over.
PLAUSIBLE = 0.1
SWEEPS = 3


def align_refined(hits: Hits) -> np.ndarray:
    """Cluster numbers, with at most one protein of a species in each cluster."""
    relative = hits.relative(hits.affinity)
    links = hits.matrix(np.where(relative > PLAUSIBLE, hits.affinity * relative, 0))
    return match_repeatedly(links, hits.problem.spans, cliques=True)


def match_repeatedly(links: sparse.csr_array, spans: list[slice], *, cliques: bool) -> np.ndarray:
    """Take each species out in turn and match it again, optimally, against all the others.

    No step lowers the total weight of the links within clusters. With `cliques`, a protein joins
    only a cluster to whose every member it has a link.
    """
    labels = np.full(links.shape[0], -1)
    for span in spans[::-1] * SWEEPS:
        labels[span] = -1
        labels = renumber(labels)
        members, own = membership(labels), links[span]
        gains = own @ members
        if cliques:
            linked = own.sign() @ members
            linked.data = linked.data == members.sum(axis=0)[linked.indices]
            gains = gains * linked
        labels = place_species(labels, span, gains)
    return labels
