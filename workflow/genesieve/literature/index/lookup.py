"""Turn an index into tables of mentions and variants, holding one batch of sentences at a time."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from genesieve.literature.index.on_spark import PaperIndex
from genesieve.literature.linking.keys import row_keys
from genesieve.results import write_table

MENTION_COLUMNS = [
    *("paper", "gene", "variant", "section", "sentence"),
    *("written", "negated", "start", "end", "offset"),
]
VARIANT = ["gene", "variant"]
READING_LIST_ROWS = 20_000
FEWEST_SENTENCES = 3


def matched_mentions(index: PaperIndex, listed: pd.DataFrame | None) -> Iterator[pd.DataFrame]:
    """Yield each batch's mentions: all, or those of the listed variants under any name."""
    if listed is None:
        yield from index.mentions()
        return
    rows_of = defaultdict(list)
    for row, (gene, names) in enumerate(zip(listed["gene"], listed["names"], strict=True)):
        for key in row_keys(gene, names):
            rows_of[key].append(row)
    for mentions in index.mentions():
        rows = [
            sorted({row for key in it for row in rows_of.get(key, ())}) for it in mentions["keys"]
        ]
        matched = (
            mentions.assign(row=pd.Series(rows, dtype=object)).explode("row").dropna(subset="row")
        )
        matched[VARIANT] = listed[VARIANT].iloc[matched["row"].astype(int)].to_numpy()
        yield matched


def write_mentions(batches: Iterable[pd.DataFrame], path: str | Path) -> pd.DataFrame:
    """Write all mentions, and return the `mentions` and `negated` of each variant in each paper."""
    sightings = []
    write_table(pd.DataFrame(columns=MENTION_COLUMNS), path)
    with Path(path).open("ab") as whole, tempfile.NamedTemporaryFile(dir=Path(path).parent) as part:
        for mentions in batches:
            write_table(mentions[MENTION_COLUMNS], part.name)
            part.seek(0)
            part.readline()
            shutil.copyfileobj(part, whole)
            counts = mentions.groupby([*VARIANT, "number"])["negated"].agg(["size", "sum"])
            sightings.append(counts.set_axis(["mentions", "negated"], axis=1).reset_index())
    return pd.concat(sightings, ignore_index=True)


def count_variants(sightings: pd.DataFrame, listed: pd.DataFrame | None) -> pd.DataFrame:
    """Return each variant's `papers`, `mentions` and `negated` mentions, the most cited first."""
    counts = sightings.groupby(VARIANT).agg(
        papers=("number", "size"), mentions=("mentions", "sum"), negated=("negated", "sum")
    )
    if listed is None:
        variants = counts.reset_index()
    else:
        counts = counts.reindex(pd.MultiIndex.from_frame(listed[VARIANT]), fill_value=0)
        variants = counts.reset_index().assign(
            names=listed["names"].str.join("; "), listed_as=listed["listed_as"], rows=listed["rows"]
        )
    order = variants.assign(has_gene=(variants["gene"] != "") | (listed is not None))
    order = order.sort_values(["has_gene", "papers", "mentions"], ascending=False, kind="stable")
    return variants.loc[order.index].reset_index(drop=True)


def reading_list(batches: Iterable[pd.DataFrame], variants: pd.DataFrame) -> pd.DataFrame:
    """Return the sentences to read first on the most cited variants, from each paper in turn."""
    cited = variants[variants["papers"] > 0][: READING_LIST_ROWS // FEWEST_SENTENCES]
    ranks = cited[VARIANT].reset_index(names="rank")
    # The largest number of sentences a variant that keeps the list within its rows.
    sizes = cited["mentions"].sort_values().to_numpy()
    left = (READING_LIST_ROWS - sizes.cumsum() + sizes) // range(len(sizes), 0, -1)
    each = min(left[left < sizes][:1], default=READING_LIST_ROWS)
    chosen: list[pd.DataFrame] = []
    for mentions in batches:
        new = mentions.merge(ranks, on=VARIANT).drop_duplicates(["rank", "number", "sentence"])
        chosen.append(new.assign(turn=new.groupby(["rank", "number"]).cumcount()))
        chosen = [pd.concat(chosen).sort_values(["rank", "turn"]).groupby("rank").head(each)]
    return chosen[0].sort_values(["rank", "number", "offset"], ignore_index=True)[MENTION_COLUMNS]
