import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from genesieve.results import read_result, read_summary, write_summary, write_table


def test_formulas_are_disarmed_and_numbers_are_not(tmp_path):
    names = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+A1", "-", "-1.5"]
    write_table(pd.DataFrame({"=name": names, "value": -1.0}), tmp_path / "t.tsv")
    first_cells = [line.split("\t")[0] for line in (tmp_path / "t.tsv").read_text().splitlines()]
    assert first_cells == ["'=name", "'=1+1", "'@SUM(A1)", "'+cmd|x", "'-2+A1", "-", "-1.5"]


@given(st.lists(st.text("='\"+-@\t\n 07eNAé", max_size=6), min_size=1))
def test_any_text_comes_back_unchanged(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "text.tsv"
    write_table(pd.DataFrame({"name": names, "count": 1}), path)
    assert list(read_result(path, text=["name"])["name"]) == names


def test_floats_keep_eight_digits_at_any_magnitude(tmp_path):
    values = [1 / 3, -2e-300 / 3, 1e20 / 3, -0.0, np.nan, np.inf, 0.1 + 0.2]
    write_table(pd.DataFrame({"x": values, "flag": True}), tmp_path / "t.tsv")
    cells = [line.split("\t")[0] for line in (tmp_path / "t.tsv").read_text().splitlines()[1:]]
    assert cells == ["0.33333333", "-6.6666667e-301", "3.3333333e+19", "0", "", "inf", "0.3"]
    assert read_result(tmp_path / "t.tsv")["flag"].dtype == bool


def test_a_summary_comes_back_as_text(tmp_path):
    write_summary({"genes": 7, "share": 2 / 3, "groups": ["a", "b"]}, tmp_path / "s.tsv")
    assert read_summary(tmp_path / "s.tsv") == {"genes": "7", "share": "0.666667", "groups": "a, b"}
