"""The unit of work that threads share."""

from genesieve.threads import spans

_MOST_GENES, _FEWEST_GENES = 1024, 256
_BLOCK_VALUES = 2**19


def gene_blocks(genes: int, samples: int = 1) -> list[slice]:
    """Cut genes into blocks whose kernel values, and values in `samples`, fit the cache."""
    return spans(genes, min(_MOST_GENES, max(_FEWEST_GENES, _BLOCK_VALUES // samples)))
