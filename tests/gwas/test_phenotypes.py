import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.gwas.cohort.cohort import Cohort, read_cohort
from genesieve.gwas.cohort.matching import match_rows
from genesieve.gwas.settings import Phenotyping
from genesieve.tables import read_table
from tests.gwas.cohorts import random_dosages, write_bed, write_traits

N = 40
HEIGHT = np.random.default_rng(0).normal(170, 9, N).round(2)
CASE = np.arange(N) % 2


@pytest.fixture
def read(tmp_path):
    """Read trait y from a table, given as columns or as bytes."""

    def read(table, family="auto", fam=None, column="y", **options):
        bed = write_bed(tmp_path / "a.bed", random_dosages(N, 3, seed=0), **fam or {})
        path = tmp_path / "traits.txt"
        if isinstance(table, dict):
            write_traits(path, **table)
        elif table is not None:
            path.write_bytes(table.encode() if isinstance(table, str) else table)
        traits = [{"name": "y", "column": column, "family": family}]
        return read_cohort(
            Phenotyping(genotypes=bed, traits=traits, phenotypes=table and path, **options)
        )

    return read


def rows(template, header=""):
    return header + "".join(template.format(i=i, y=HEIGHT[i]) + "\n" for i in reversed(range(N)))


@pytest.mark.parametrize(
    "table",
    [
        rows("f{i} s{i} {y}", "#FID IID y\n"),
        rows("s{i},{y}", "Sample_ID,Y\n"),
        rows("0\ts{i}\t{y}", "FID\tIID\ty\n"),
        rows("s{i}\t{y}", "Taxa\ty\n"),
        rows("{i},s{i},{y}", "plot,Accession,y\n"),
        rows("f{i} s{i} {y}", "ID_1 ID_2 y\n0 0 P\n"),
        rows('"s{i}","{y}"', '"","y"\n'),
        rows("f{i};s{i};{y}", "\ufeffCohort of 2020\n\nfid; iid ;y\n")
        .replace(".", ",")
        .replace("\n", "\r\n"),
        gzip.compress(rows("{y}\ts{i}\tf{i}", "y\tIID\tFID\n").encode()),
    ],
)
def test_rows_are_matched_by_id_however_the_table_was_saved(read, table):
    np.testing.assert_array_equal(read(table).traits["y"], HEIGHT)


def test_plink_table_without_header_and_fam_columns(read):
    np.testing.assert_array_equal(read(rows("f{i} s{i} {y}"), column="PHENO1").traits["y"], HEIGHT)
    cohort = read(
        None, fam={"pheno": list(HEIGHT.astype(str))}, column="PHENO1", covariates=["sex"]
    )
    np.testing.assert_array_equal(cohort.traits["y"], HEIGHT)
    np.testing.assert_array_equal(cohort.covariates["sex"], np.arange(N) // 2 % 2 + 1)


@pytest.mark.parametrize(
    ("table", "column", "expected"),
    [
        (rows("{y}"), "PHENO1", HEIGHT[::-1]),
        (rows("{y}", "y\n"), "y", HEIGHT[::-1]),
        ("NA\n" + rows("{y}").partition("\n")[2], "PHENO1", [np.nan, *HEIGHT[-2::-1]]),
        (rows("1.0,{y}"), "PHENO2", HEIGHT[::-1]),
        (rows("1;{i};{y}").replace(".", ","), "PHENO3", HEIGHT[::-1]),
        (rows("f{i} s{i} {y}"), "PHENO1", HEIGHT),
        (rows("s{i} {y}", "IID y\n"), "y", HEIGHT),
    ],
)
def test_rows_in_order_applies_to_tables_without_ids_only(read, table, column, expected):
    cohort = read(table, column=column, rows_in_order=True)
    np.testing.assert_array_equal(cohort.traits["y"], expected)


def test_mendelihts_own_example_files(shared):
    folder = shared / "data/gwas/mendeliht"
    settings = Phenotyping(
        genotypes=folder / "normal.bed",
        traits=[{"name": "y", "column": "PHENO1", "family": "auto"}],
        phenotypes=str(folder / "phenotypes.txt"),
        covariate_file=str(folder / "covariates.txt"),
        covariates=["COVAR2"],
        rows_in_order=True,
    )
    cohort = read_cohort(settings)
    np.testing.assert_array_equal(cohort.traits["y"], np.loadtxt(folder / "phenotypes.txt"))
    covariates = np.loadtxt(folder / "covariates.txt", delimiter=",")
    np.testing.assert_array_equal(cohort.covariates["COVAR2"], covariates[:, 1])


def test_categories_past_the_limit_are_refused(read, monkeypatch):
    monkeypatch.setattr("genesieve.gwas.cohort.phenotypes.MAX_LEVELS", N - 1)
    with pytest.raises(InputError, match="40 categories; the limit is 39"):
        read({"y": HEIGHT, "name": [f"n{i}" for i in range(N)]}, covariates=["name"])


def test_both_ids_count(read):
    same_iid = {"iid": ["1"] * N}
    np.testing.assert_array_equal(
        read(rows("f{i} 1 {y}", "FID IID y\n"), fam=same_iid).traits["y"], HEIGHT
    )
    with pytest.raises(InputError, match="add a FID column"):
        read("IID y\n1 170\n", fam=same_iid)
    with pytest.raises(InputError, match=r"no samples in common.*'other39 s39'.*'f0 s0'"):
        read(rows("other{i} s{i} {y}", "FID IID y\n"))


def test_vcf_style_names_join_both_ids(read):
    fam = {"fid": ["0"] * N, "iid": [f"f{i}_s{i}" for i in range(N)]}
    np.testing.assert_array_equal(read({"y": HEIGHT}, fam=fam).traits["y"], HEIGHT)


def test_ids_are_text(read):
    fam = {"iid": [f"{i:03}" for i in range(N)]}
    assert read(rows("{i:03} {y}", "IID y\n"), fam=fam).summary["samples_left_out_no_trait"] == 0
    with pytest.raises(InputError, match="no samples in common"):
        read(rows("{i} {y}", "IID y\n"), fam=fam)


def test_ids_that_lost_their_zeros_draw_a_warning(read, caplog):
    read(rows("{i} {y}", "IID y\n"), fam={"iid": [f"{i:02}" for i in range(N)]})
    assert "10 rows (such as '9') have no genotypes" in caplog.text


def test_everything_left_out_is_counted(read, tmp_path):
    y, age = [*HEIGHT.astype(object), 1.0], list(range(N + 1))
    y[:3], age[2:5] = ["NA", -9, ""], ["NA", -9, "NA"]
    cohort = read({"y": y, "age": age}, covariates=["age"])
    assert list(np.flatnonzero(~cohort.samples["used"])) == [0, 1, 2, 3, 4]
    assert cohort.summary["samples_left_out_no_trait"] == 3
    assert cohort.summary["samples_left_out_missing_covariate"] == 2
    assert cohort.summary["table_rows_without_genotypes"] == 1
    cohort.save(tmp_path / "cohort.parquet")
    loaded = Cohort.load(tmp_path / "cohort.parquet")
    assert loaded.covariates.equals(cohort.covariates)
    assert loaded.summary == cohort.summary


def test_minus_nine_that_could_be_a_measurement_is_not_guessed(read):
    change = {"y": np.arange(N) - 20}
    with pytest.raises(InputError, match=r"line 30.*'-9' may be a value or missing"):
        read(change)
    assert read(change, minus_nine="number").traits["y"][11] == -9
    assert np.isnan(read(change, minus_nine="missing").traits["y"][11])
    precise = np.append(-9, np.linspace(-12.3456, 5.4321, N - 1))
    assert np.isnan(read({"y": precise}).traits["y"][0])


@pytest.mark.parametrize("codes", [(0, 1), (1, 2), ("Control", "case"), ("FALSE", "TRUE")])
@pytest.mark.parametrize("family", ["auto", "bernoulli"])
def test_case_codings_agree(read, codes, family):
    cohort = read({"y": [-9, *np.array(codes)[CASE[1:]]]}, family)
    np.testing.assert_array_equal(cohort.traits["y"], [np.nan, *CASE[1:]])
    assert cohort.families == {"y": "bernoulli"}


def test_zero_is_missing_among_ones_and_twos(read):
    table = {"y": [0, *CASE[1:] + 1]}
    np.testing.assert_array_equal(read(table, "bernoulli").traits["y"], [np.nan, *CASE[1:]])
    assert read(table, "poisson").traits["y"][0] == 0
    with pytest.raises(InputError, match="Set the family"):
        read(table)


def test_text_covariates_become_indicators(read, tmp_path):
    site = ["NA", *np.resize(["b", "a", "b", "none"], N - 1)]
    write_traits(tmp_path / "more.tsv", site=site, batch=np.resize([7, 3], N))
    options = {"covariates": ["site", "batch"], "categorical": ["batch"]}
    cohort = read({"y": HEIGHT}, covariate_file=str(tmp_path / "more.tsv"), **options)
    assert list(cohort.covariates) == ["site=a", "site=none", "batch=7"]
    np.testing.assert_array_equal(cohort.covariates["site=a"][:4], [np.nan, 0, 1, 0])


def test_sex_comes_from_the_table_when_the_genotypes_lack_it(read):
    cohort = read({"y": HEIGHT, "Sex": np.resize(["F", "male"], N)}, fam={"sex": [0] * N})
    assert list(cohort.samples["sex"][:2]) == [2, 1]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"y": [2] * N}, {"family": "bernoulli"}, "one class only"),
        ({"y": [1.5] * N}, {}, "every sample has the value 1.5"),
        ({"y": HEIGHT[:10]}, {}, "only 10 samples"),
        ({"y": [np.inf, *HEIGHT[1:]]}, {}, "line 41, column 'y': 'inf' is infinite"),
        ({"y": HEIGHT}, {"family": "bernoulli"}, "line 2.*not a case code"),
        ({"y": HEIGHT}, {"family": "poisson"}, "not a count"),
        ({"y": -HEIGHT}, {"family": "gamma"}, "not positive"),
        ({"y": ["ill"] * N}, {}, "neither case nor control"),
        ({"y": HEIGHT, "age": ["forty", *range(N - 1)]}, {"covariates": ["age"]}, "'forty' is not"),
        ({"y": HEIGHT}, {"covariates": ["Y"]}, "both a trait and a covariate"),
        ({"z": HEIGHT}, {}, "No column 'y'.*FID, IID, z"),
        (rows("s{i} {y}", "IID y\ns3 1\n"), {}, "line 39: a second row for 's3'"),
        (rows("t{i} {y}", "name y\n"), {}, "no column of sample ids, which are like 's0'"),
        (rows("{y}"), {}, "no column of sample ids.*set rows_in_order"),
        (rows("1.0,{i},{y}"), {}, "no samples in common.*set rows_in_order"),
        (rows("{y}") + "1\n", {"rows_in_order": True}, "41 rows without ids for 40"),
        (rows("{y}").replace(".", ","), {"rows_in_order": True}, "line 1: .* decimal comma"),
    ],
)
def test_wrong_tables_are_refused_with_place_and_cause(read, table, options, message):
    with pytest.raises(InputError, match=message):
        read(table, **options)


def test_real_table_in_another_order(shared):
    folder = shared / "data/gwas/eur_subset"
    path = folder / "EUR_subset.pheno.covars"
    settings = Phenotyping(
        genotypes=folder / "EUR_subset",
        traits=[{"name": "y", "column": "PHENO", "family": "auto"}],
        phenotypes=str(path),
        covariates=["QCOV2", "CAT_COV"],
    )
    cohort = read_cohort(settings)
    table = pd.read_csv(path, sep=" ", na_values=["-9"]).set_index("IID")
    table = table.reindex(cohort.samples["iid"])
    np.testing.assert_array_equal(cohort.traits["y"], table["PHENO"])
    complete = table[["PHENO", "QCOV2", "CAT_COV"]].notna().all(axis=1)
    np.testing.assert_array_equal(cohort.samples["used"], complete)


def test_row_numbers_are_not_taken_for_numeric_ids(read):
    table = pd.DataFrame({"animal": range(N), "y": HEIGHT})[::-1].reset_index(drop=True)
    with pytest.raises(InputError, match="no column of sample ids"):
        read(table.to_csv(), fam={"iid": [str(i) for i in range(N)]})
    ids = [str(1_000_000 + i) for i in range(N)]
    by_row_name = pd.DataFrame({"y": HEIGHT}, ids)[::-1].to_csv()
    np.testing.assert_array_equal(read(by_row_name, fam={"iid": ids}).traits["y"], HEIGHT)


def test_covariate_that_leaves_no_samples_is_named(read):
    with pytest.raises(InputError, match="'sex' is known for 0 of the 40"):
        read({"y": HEIGHT}, fam={"sex": [0] * N}, covariates=["sex"])


ID_PAIRS = st.lists(
    st.tuples(st.sampled_from(["a", "b", "a_1"]), st.sampled_from(["1", "01", "1_1", "NA"])),
    min_size=1,
    unique=True,
)


@given(genotyped=ID_PAIRS, listed=ID_PAIRS)
def test_rows_are_matched_as_by_a_search(tmp_path_factory, genotyped, listed):
    listed = list(dict.fromkeys([*listed, genotyped[0]]))
    path = tmp_path_factory.mktemp("ids") / "ids.tsv"
    pd.DataFrame(listed, columns=["FID", "IID"]).to_csv(path, sep="\t", index=False)
    found = match_rows(read_table(path), pd.DataFrame(genotyped, columns=["fid", "iid"]), 1)
    assert list(found) == [genotyped.index(ids) if ids in genotyped else -1 for ids in listed]


@pytest.mark.parametrize(("sex", "left_out"), [([0, *CASE[1:] + 1], 1), (CASE, 0)])
def test_zero_is_unknown_sex_only_beside_ones_and_twos(read, sex, left_out):
    cohort = read({"y": HEIGHT, "SEX": sex}, covariates=["SEX"])
    assert cohort.summary["samples_left_out_missing_covariate"] == left_out


@pytest.mark.parametrize("style", ["{} {:03}", "{}'{:03}", "{}\u202f{:03}", "{}{:03}%"])
def test_numbers_in_any_style_never_become_categories(read, style):
    weight = 2000 + 37 * np.arange(N)
    written = [style.format(*divmod(grams, 1000)) for grams in weight]
    cohort = read({"y": written, "w": written[::-1]}, covariates=["w"])
    np.testing.assert_array_equal(cohort.traits["y"], weight)
    np.testing.assert_array_equal(cohort.covariates, weight[::-1, None])


@pytest.mark.parametrize(
    ("values", "code"),
    [(HEIGHT, code) for code in (-999, -99, -1, 0, 9, 99, 999, 9999, 999.9)]
    + [(CASE, code) for code in (-999, -1, 9, 99)]
    + [(np.arange(N) + 20, -1)],
)
def test_a_suspected_missing_code_stops_and_asks(read, values, code):
    table = {"y": [code, code, *values[2:]]}
    with pytest.raises(InputError, match=rf"line 40.*set missing_codes: {{y: {code}}}"):
        read(table)
    declared = read(table, missing_codes={"Y": code})
    np.testing.assert_array_equal(declared.traits["y"], [np.nan, np.nan, *values[2:]])
    assert declared.families["y"] == ("bernoulli" if values is CASE else "normal")
    assert read(table, missing_codes={"y": []}).traits["y"][0] == code


@pytest.mark.parametrize(
    "values", [[-1, 0, 1], [-1, 1], range(1, 10), range(60, 100), [0, 10, 100], [0, 1, 2, 3, 7]]
)
def test_ordinary_scales_are_not_taken_for_missing_codes(read, values):
    cohort = read({"y": HEIGHT, "z": np.resize(values, N)}, covariates=["z"])
    assert cohort.samples["used"].all()


def test_a_lines_records_are_averaged_at_average_conditions(read):
    lost = {(0, "wet"), (1, "dry")}
    records = [
        f"s{i} {year} {'NA' if (i, year) in lost else HEIGHT[i] + gain}\n"
        for year, gain in (("wet", 30), ("dry", -30), ("mild", 0))
        for i in range(N)
    ]
    table = "Taxa year y\n" + "".join(records)
    np.testing.assert_allclose(read(table).traits["y"][:3], HEIGHT[:3] + np.array([-15, 15, 0]))
    cohort = read(table, covariates=["year"])
    np.testing.assert_allclose(cohort.traits["y"], HEIGHT)
    assert cohort.summary["samples_with_several_rows"] == N


def test_a_lone_second_row_is_averaged_only_on_request(read):
    table = rows("s{i} {y}", "IID y\ns3 160\n")
    assert read(table, replicates="mean").traits["y"][3] == pytest.approx((160 + HEIGHT[3]) / 2)


def test_a_sample_cannot_be_both_case_and_control(read):
    records = "".join(f"s{i} {CASE[i]}\n" for i in range(N))
    np.testing.assert_array_equal(read("IID y\n" + 2 * records).traits["y"], CASE)
    with pytest.raises(InputError, match="differs from another row"):
        read("IID y\n" + 2 * records + "s0 1\n")


def test_numeric_ids_under_another_name_need_id_column(read):
    table, fam = rows("{i} {y}", "animal y\n"), {"iid": [str(i) for i in range(N)]}
    with pytest.raises(InputError, match="set id_column"):
        read(table, fam=fam)
    np.testing.assert_array_equal(read(table, fam=fam, id_column="animal").traits["y"], HEIGHT)


def test_damaged_cohort_is_named(read, tmp_path):
    path = tmp_path / "cohort.parquet"
    read({"y": HEIGHT}).save(path)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match=r"cohort\.parquet: the file is damaged"):
        Cohort.load(path)


def test_cases_may_be_named_among_any_labels(read, tmp_path):
    read({"y": HEIGHT, "coat": ["NA", *np.resize(["Albino", "agouti", "black"], N - 1)]})

    def coded(cases):
        files = {"genotypes": tmp_path / "a.bed", "phenotypes": tmp_path / "traits.txt"}
        return read_cohort(Phenotyping(**files, traits={"name": "coat", "cases": cases}))

    np.testing.assert_array_equal(coded("albino").traits["coat"][:5], [np.nan, 1, 0, 0, 1])
    with pytest.raises(InputError, match="no sample is 'blakc'"):
        coded(["albino", "blakc"])
