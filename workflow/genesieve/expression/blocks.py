"""The unit of work that threads share."""

from genesieve.threads import spans

_BLOCK_GENES = 1024


def gene_blocks(genes: int) -> list[slice]:
    """Cut genes into blocks whose kernel values fit the processor's cache."""
    return spans(genes, _BLOCK_GENES)
