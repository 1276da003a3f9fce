"""One-to-one alignment in which all members of a cluster are plausible orthologs of each other."""

import numpy as np
from scipy import sparse

from genesieve.alignment.aligners.hits import SHARPNESS, Hits
from genesieve.alignment.aligners.matching import place_species
from genesieve.alignment.aligners.probability import ortholog_probability
from genesieve.alignment.clusters import membership, renumber

# A pair is linked if its evidence is this close to its proteins' best, and it is this likely.
LEAST_RELATIVE = 0.6
LEAST_PROBABILITY = 0.2
SWEEPS = 3


def align_refined(hits: Hits) -> np.ndarray:
    """Return cluster numbers, with at most one protein of a species in each cluster."""
    relative = hits.relative(hits.evidence)
    is_linked = (relative > LEAST_RELATIVE) & (ortholog_probability(hits) > LEAST_PROBABILITY)
    # Steep, so that two second-best pairs do not outweigh one best pair.
    links = is_linked * hits.evidence**4 * relative**SHARPNESS
    return match_repeatedly(hits.matrix(links), hits.problem.spans, hits.problem.compared)


def match_repeatedly(
    links: sparse.csr_array, spans: list[slice], must_link: np.ndarray | None = None
) -> np.ndarray:
    """Return cluster numbers, after taking each species out in turn and matching it again.

    Each step is optimal, so none lowers the total weight of the links within clusters. A protein
    joins a cluster only if it is linked to the members of the species that its own `must_link`.
    """
    labels = np.full(links.shape[0], -1)
    sizes = [span.stop - span.start for span in spans]
    for species, span in list(enumerate(spans))[::-1] * SWEEPS:
        labels[span] = -1
        labels = renumber(labels)
        members, own = membership(labels), links[span]
        gains = own @ members
        if must_link is not None:
            needed = np.repeat(must_link[species], sizes).astype(np.float32) @ members
            linked = own.sign() @ members
            linked.data = linked.data == needed[linked.indices]
            gains = gains * linked
        labels = place_species(labels, span, gains)
    return labels
