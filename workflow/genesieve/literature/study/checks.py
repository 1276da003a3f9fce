"""Refuse a study's wrong input before any long job starts."""

from collections.abc import Sequence

from genesieve.literature.corpus.writer import scan_texts
from genesieve.literature.evaluation.splits import check_splits
from genesieve.literature.inputs.sources import read_rows
from genesieve.literature.pmi.catalogue import list_variants
from genesieve.literature.settings import LabelledRows, Rows


def check_training(
    files: LabelledRows, *, splits: Sequence[str], pmi_genes: list[str] | None
) -> None:
    """Raise an `InputError` if the labelled rows are faulty, or do not suit the settings."""
    papers = read_rows(files)
    texts, _, _ = scan_texts(papers, keep=hash)
    rows = papers.rows
    check_splits(rows.assign(held_with=rows.get("group", rows["id"].map(texts))), splits)
    list_variants(rows, pmi_genes)


def check_new_rows(files: Rows) -> None:
    """Raise an `InputError` if the rows to predict are faulty."""
    scan_texts(read_rows(files), keep=hash)
