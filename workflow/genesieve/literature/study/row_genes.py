"""Which genes of a labelled study have a variant that its own text mentions."""

from functools import partial
from pathlib import Path

import pandas as pd

from genesieve.literature.corpus.quoting import quote_shard
from genesieve.literature.corpus.shards import Corpus, Shard
from genesieve.literature.index.tallies import gene_evidence
from genesieve.literature.linking.keys import name_row
from genesieve.literature.spark.tasks import Context, map_tasks


def row_gene_evidence(context: Context, corpus: Corpus, proteins: str | None) -> pd.DataFrame:
    """Return the table of `gene_evidence` for the genes of a corpus's rows."""
    link = partial(_linked_rows, proteins=proteins and str(Path(proteins).absolute()))
    sightings = pd.concat(map_tasks(context, link, corpus.shards()))
    return gene_evidence(sightings, corpus.rows["gene"].unique().tolist())


def _linked_rows(shard: Shard, *, proteins: str | None) -> pd.DataFrame:
    rows = shard.rows[list(map(bool, quote_shard(shard, proteins)))]
    names = [name_row(*row)[1] or row[1] for row in rows[["gene", "variation"]].to_numpy()]
    return pd.DataFrame({"gene": rows["gene"], "variant": names, "number": rows["group"]})
