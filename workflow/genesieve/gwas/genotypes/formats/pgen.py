"""PLINK 2 filesets (.pgen, .pvar or .pvar.zst, .psam), read with pgenlib."""

import itertools
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pgenlib

from genesieve.errors import InputError
from genesieve.gwas.genotypes.files import pvar_of
from genesieve.gwas.genotypes.formats.plink import fam_samples
from genesieve.gwas.genotypes.formats.records import (
    Block,
    Record,
    Variant,
    existing,
    in_blocks,
    read_fields,
    sample_table,
)
from genesieve.tables import open_text

PSAM_NAMES = {"FID": "fid", "IID": "iid", "SEX": "sex"}


def read_samples(pgen: Path) -> pd.DataFrame:
    """Samples of the .psam beside `pgen`, with its trait columns."""
    path = existing(pgen.with_suffix(".psam"))
    with open_text(path) as file:
        n_header_lines = len(list(itertools.takewhile(lambda line: line[:1] == "#", file)))
    if not n_header_lines:
        return fam_samples(path)
    fields = read_fields(path, skip_lines=n_header_lines - 1)
    names = [name.removeprefix("#") for name in fields.iloc[0]]
    fields.columns = [PSAM_NAMES.get(name.upper(), name) for name in names]
    if "iid" not in fields:
        raise InputError(f"{path}: the header has no IID column")
    return sample_table(fields.iloc[1:])


def read_blocks(pgen: Path, n_samples: int, counts: Counter[str]) -> Iterator[Block]:
    """Yield the dosages of each ALT allele."""
    return in_blocks(_records(pgen, n_samples, counts), n_samples)


def _records(pgen: Path, n_samples: int, counts: Counter[str]) -> Iterator[Record]:
    try:
        with (
            pgenlib.PvarReader(os.fsencode(existing(pvar_of(pgen)))) as sites,
            pgenlib.PgenReader(os.fsencode(pgen), raw_sample_ct=n_samples, pvar=sites) as reader,
        ):
            for site in range(sites.get_variant_ct()):
                n_alleles = sites.get_allele_ct(site)
                alleles = [sites.get_allele_code(site, a).decode() for a in range(n_alleles)]
                chrom, name = sites.get_variant_chrom(site), sites.get_variant_id(site)
                place = chrom.decode(), name.decode(), sites.get_variant_pos(site)
                counts["multiallelic_sites_split"] += n_alleles > 2
                for alt in range(1, n_alleles):
                    dosages = np.empty(n_samples, np.float32)
                    reader.read_dosages(site, dosages, allele_idx=alt)
                    yield Variant(*place, alleles[0], alleles[alt], n_alleles > 2), dosages
    except RuntimeError as error:
        cause = error.args[0].decode() if isinstance(error.args[0], bytes) else error.args[0]
        cause = cause or "the .pvar is malformed. Is there a blank line, or a byte-order mark?"
        raise InputError(f"{pgen}: cannot be read with its .pvar and .psam: {cause}") from error
