"""Find the mentions of each row's variant in a shard."""

from genesieve.literature.corpus.shards import Shard
from genesieve.literature.linking.proteins import read_proteins
from genesieve.literature.linking.rows import Quotation, quote_rows


def quote_shard(shard: Shard, proteins: str | None) -> list[list[Quotation]]:
    """Return the mentions of each row's variant in its text."""
    rows, texts = shard.rows, shard.texts()
    sequences = read_proteins(proteins) if proteins else None
    subjects = list(zip(rows["gene"], rows["variation"], strict=True))
    found: dict[int, list[Quotation]] = {}
    for position, citing in rows.groupby("position").indices.items():
        quoted = quote_rows(texts[position], [subjects[row] for row in citing], sequences)
        found |= zip(citing, quoted, strict=True)
    return [[] if is_filled else found[row] for row, is_filled in enumerate(rows["filled"])]
