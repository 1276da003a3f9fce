"""Which row of a table belongs to which genotyped sample."""

import logging

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats.records import NO_FAMILY
from genesieve.gwas.genotypes.reading import sample_keys
from genesieve.tables import Table

logger = logging.getLogger(__name__)

SUSPECT_UNMATCHED = 0.05
COLUMNS_SEARCHED = 10
SMALL_IDS = 5  # times the number of samples
FAMILY_IDS = ("fid", "family id")
SAMPLE_IDS = (
    "iid",
    "individual id",
    "sample id",
    "sampleid",
    "sample",
    "id",
    "eid",
    "id 2",
    "taxa",
    "",
)
WITHOUT_IDS = "If either has no ids, and their rows are in the same order, set rows_in_order."


def id_column(table: Table, samples: pd.DataFrame) -> int | None:
    """Return the column that is named like sample ids, or else the first that holds them."""
    named = table.find(*SAMPLE_IDS)
    if named is not None and not (named == 0 and table.has_row_numbers()):
        return named
    ids = samples["iid"]
    # Plots, ages and ranks would match ids that are small numbers too.
    if ids.str.fullmatch(r"\d{1,9}").all() and ids.astype(int).median() <= SMALL_IDS * len(ids):
        return None
    known = pa.array(ids)
    for column in range(min(len(table.names), COLUMNS_SEARCHED)):
        distinct = pc.unique(table.cells(column))
        shared = pc.sum(pc.is_in(distinct, known)).as_py()
        if shared > min(len(distinct), len(ids)) / 2:
            return column
    return None


def rows_in_order(table: Table, samples: pd.DataFrame) -> NDArray[np.intp]:
    """The rows of a table without ids, of which the user says that they follow the samples."""
    if len(table) != len(samples):
        raise InputError(
            f"{table.path}: {len(table):,} rows without ids for {len(samples):,} genotyped "
            "samples. Each sample needs a row, with NA where a value is missing."
        )
    is_unnamed_pair = len(table.names) == 2 and not (table.has_header and all(table.names))
    if (
        table.separator == ","
        and is_unnamed_pair
        and (table.text(0) + "," + table.text(1)).str.fullmatch(r"-?\d+,\d+").all()
    ):
        raise InputError(
            f"{table.place(0)}: may be two numbers, or one with a decimal comma. Name two "
            "columns in a header, or write decimal points."
        )
    return np.arange(len(samples))


def match_rows(table: Table, samples: pd.DataFrame, iid: int) -> NDArray[np.intp]:
    """Return the sample that each row of `table` belongs to, or -1. Column `iid` has the ids.

    FID and IID must both agree where both sides have a real FID. Otherwise the IID decides, or
    `FID_IID`, which is how PLINK names the samples of a VCF.
    """
    fid = table.find(*FAMILY_IDS, *(["id 1"] if iid == table.find("id 2") else []))
    own = pd.DataFrame(
        {"fid": NO_FAMILY if fid is None else table.text(fid), "iid": table.text(iid)}
    )
    pairs = [(sample_keys(own), sample_keys(samples))]
    if not (has_families(own) and has_families(samples)):
        pairs += [
            (pd.Index(own["iid"]), pd.Index(samples["iid"])),
            (pd.Index(own["fid"] + "_" + own["iid"]), pd.Index(samples["iid"])),
            (pd.Index(own["iid"]), pd.Index(samples["fid"] + "_" + samples["iid"])),
        ]
    keys, wanted = max(pairs, key=lambda pair: pair[1].isin(pair[0]).sum())
    shared, listed = keys.isin(wanted), wanted.isin(keys)
    if not shared.any():
        raise InputError(
            f"{table.path}: no samples in common with the genotypes. FID and IID are like "
            f"{sample_keys(own)[0]!r} here, and like {sample_keys(samples)[0]!r} there. "
            + "If another column has the ids, set id_column. " * table.has_header
            + WITHOUT_IDS
        )
    if len(unclear := wanted[wanted.duplicated() & listed]):
        raise InputError(
            f"{table.path}: several genotyped samples have the IID {unclear[0]!r}; add a FID column"
        )
    if min((~listed).mean(), (~shared).mean()) > SUSPECT_UNMATCHED:
        logger.warning(
            "%s: %d rows (such as %r) have no genotypes, while %d genotyped samples (such as %r) "
            "have no row. Are their ids spelt alike?",
            *(table.path, (~shared).sum(), keys[~shared][0], (~listed).sum(), wanted[~listed][0]),
        )
    owners = np.where(shared, np.flatnonzero(listed)[wanted[listed].get_indexer(keys)], -1)
    families = own["fid"][shared].groupby(owners[shared]).transform("first")
    if len(others := families.index[families != own["fid"][shared]]):
        raise InputError(
            f"{table.place(others[0])}: {keys[others[0]]!r} is in two families here, which the "
            "genotypes do not tell apart"
        )
    return owners


def has_families(ids: pd.DataFrame) -> bool:
    """Whether any `fid` says more than the `iid` does."""
    return not ((ids["fid"] == NO_FAMILY) | (ids["fid"] == ids["iid"])).all()
