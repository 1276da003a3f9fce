"""Which row of a table belongs to which genotyped sample."""

import logging

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats.records import NO_FAMILY
from genesieve.gwas.genotypes.reading import sample_keys
from genesieve.tables import Table

logger = logging.getLogger(__name__)

SUSPECT_UNMATCHED = 0.05
FAMILY_IDS = ("fid", "family id")
SAMPLE_IDS = ("iid", "individual id", "sample id", "sampleid", "sample", "id", "eid", "id 2", "")
WITHOUT_IDS = "If it has no ids, and its rows follow the genotyped samples, set rows_in_order."


def has_ids(table: Table) -> bool:
    """Whether a column's name says that it holds sample ids."""
    iid = table.find(*SAMPLE_IDS)
    return iid is not None and not _holds_row_numbers(table, iid)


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


def match_rows(table: Table, samples: pd.DataFrame) -> NDArray[np.intp]:
    """The row of `table` for each sample, or -1.

    FID and IID must both agree where both sides have a real FID. Otherwise the IID decides, or
    `FID_IID`, which is how PLINK names the samples of a VCF.
    """
    own = _ids(table)
    pairs = [(sample_keys(own), sample_keys(samples))]
    if not (has_families(own) and has_families(samples)):
        pairs += [
            (pd.Index(own["iid"]), pd.Index(samples["iid"])),
            (pd.Index(own["fid"] + "_" + own["iid"]), pd.Index(samples["iid"])),
            (pd.Index(own["iid"]), pd.Index(samples["fid"] + "_" + samples["iid"])),
        ]
    keys, wanted = max(pairs, key=lambda pair: pair[1].isin(pair[0]).sum())
    shared = keys.isin(wanted)
    if not shared.any():
        raise InputError(
            f"{table.path}: no samples in common with the genotypes. FID and IID are like "
            f"{sample_keys(own)[0]!r} here, and like {sample_keys(samples)[0]!r} there."
            + f" {WITHOUT_IDS}"
            * (not table.has_header)
        )
    if len(repeated := np.flatnonzero(keys.duplicated() & shared)):
        raise InputError(f"{table.place(repeated[0])}: a second row for {keys[repeated[0]]!r}")
    if len(unclear := wanted[wanted.duplicated() & wanted.isin(keys)]):
        raise InputError(
            f"{table.path}: several genotyped samples have the IID {unclear[0]!r}; add a FID column"
        )
    found = keys[shared].get_indexer(wanted)
    if min((found < 0).mean(), (~shared).mean()) > SUSPECT_UNMATCHED:
        logger.warning(
            "%s: %d rows (such as %r) have no genotypes, while %d genotyped samples (such as %r) "
            "have no row. Are their ids spelt alike?",
            *(
                table.path,
                (~shared).sum(),
                keys[~shared][0],
                (found < 0).sum(),
                wanted[found < 0][0],
            ),
        )
    return np.where(found < 0, -1, np.flatnonzero(shared)[found])


def _ids(table: Table) -> pd.DataFrame:
    if not has_ids(table):
        raise InputError(f"{table.path}: no column of sample ids; name it IID. {WITHOUT_IDS}")
    iid = table.position(*SAMPLE_IDS)
    fid = table.find(*FAMILY_IDS, *(["id 1"] if iid == table.find("id 2") else []))
    return pd.DataFrame(
        {"fid": NO_FAMILY if fid is None else table.text(fid), "iid": table.text(iid)}
    )


def _holds_row_numbers(table: Table, column: int) -> bool:
    """R and pandas save row numbers in an unnamed column, which numeric ids match by chance."""
    cells = table.text(column)
    if table.names[column].strip() or not cells.str.fullmatch(r"0|[1-9][0-9]{0,8}").all():
        return False
    return bool(cells.astype(int).min() <= len(table))


def has_families(ids: pd.DataFrame) -> bool:
    """Whether any `fid` says more than the `iid` does."""
    return not ((ids["fid"] == NO_FAMILY) | (ids["fid"] == ids["iid"])).all()
