import gzip

import numpy as np
import pandas as pd
import pytest

from genesieve.errors import InputError
from genesieve.gwas.study.priors import read_groups, read_weights

SNPS = pd.Series(["007", "7", "1e5", "NA"])


@pytest.mark.parametrize(
    "content",
    [
        b"snp\tweight\tgroup\nNA\t0.5\tNA\n1e5\t2\t01\n007\t1.25\t1\n",
        b'\xef\xbb\xbfAll\r\n\r\n SNP ;Weight;GROUP\r\n"NA";0,5;NA\r\n1e5;2;01\r\n007;1,25;1\r\n',
        gzip.compress(b"gene,weight,rsid\n1,1.25,007\n\n01,2,1e5\nNA,0.5,NA\n"),
    ],
    ids=["clean", "spreadsheet", "gzip"],
)
def test_priors_are_the_same_however_the_table_was_saved(tmp_path, content):
    path = tmp_path / "priors"
    path.write_bytes(content)
    np.testing.assert_array_equal(read_weights(path, SNPS), [1.25, np.nan, 2, 0.5])
    groups = read_groups(path, SNPS, sizes_allowed=False)["group"]
    assert list(groups.fillna("unlisted")) == ["1", "unlisted", "01", "NA"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("7,1\n007,0\n", "line 3, column 'weight': a weight must be above 0"),
        ("7,1\n7,2\n", "line 3: a second row for '7'"),
        ("rs1,1\nrs2,2\n", "names none of the SNPs"),
    ],
)
def test_wrong_weights_are_refused_with_place_and_cause(tmp_path, rows, message):
    path = tmp_path / "weights.csv"
    path.write_text("snp,weight\n" + rows)
    with pytest.raises(InputError, match=message):
        read_weights(path, SNPS)
