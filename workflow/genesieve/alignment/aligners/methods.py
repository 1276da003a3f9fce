"""The aligners that need only the hits, by name."""

from genesieve.alignment.aligners.baselines import align_isorank, align_sequence
from genesieve.alignment.aligners.families import align_families
from genesieve.alignment.aligners.refined import align_refined

ALIGNERS = {
    "refined": align_refined,
    "families": align_families,
    "sequence": align_sequence,
    "isorank": align_isorank,
}
