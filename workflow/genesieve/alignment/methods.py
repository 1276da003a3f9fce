"""The aligners that need only the hits, by name."""

from genesieve.alignment.baselines import align_isorank, align_sequence
from genesieve.alignment.families import align_families
from genesieve.alignment.refined import align_refined

ALIGNERS = {
    "refined": align_refined,
    "families": align_families,
    "sequence": align_sequence,
    "isorank": align_isorank,
}
