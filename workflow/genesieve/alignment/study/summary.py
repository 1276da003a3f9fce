"""The items of summary.tsv that count a study's findings."""

import numpy as np

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.probability import LIKELY, ortholog_probability
from genesieve.alignment.evaluation.measures import pair_accuracy
from genesieve.alignment.findings.tables import Findings
from genesieve.alignment.references import TruePairs


def count_findings(hits: Hits, findings: Findings, truth: TruePairs | None) -> dict[str, object]:
    """Return the numbers of findings and, given true pairs, the accuracy of orthologs.tsv."""
    counts: dict[str, object] = {
        "ortholog_pairs": len(findings.orthologs),
        "conserved_interactions": int(findings.gene_evidence["conserved_interactions"].sum()) // 2,
        "predicted_interactions": len(findings.interactions),
        "modules": findings.modules["module"].nunique(),
        "trust_in_networks": hits.trust,
    }
    if truth:
        pairs = np.column_stack([hits.first, hits.second])[ortholog_probability(hits) > LIKELY]
        accuracy = pair_accuracy(hits.problem, pairs, truth)
        counts |= {f"orthologs_{item}": value for item, value in accuracy.items()}
    return counts
