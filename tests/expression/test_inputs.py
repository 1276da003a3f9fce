import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.expression import KernelCCA, prepare_dataset, read_dataset, shave_genes
from genesieve.expression.inputs import source
from tests.expression.studies import as_dataset, experiment

NAMES = ["1-ctl", "2-ctl", "3-ctl", "4-trt", "5-trt", "6-trt"]
SHEET = pd.DataFrame({"sample": NAMES, "group": ["untreated"] * 3 + ["drug"] * 3})
IDS = ["007", "1e5", "NA", *(f"gene{row}" for row in range(97))]
COUNTS = experiment(genes=100, samples=(3, 3), counts=True).values.astype(int)
MATRIX = pd.DataFrame(COUNTS, pd.Index(IDS, name="gene"), NAMES)


@pytest.fixture
def read(tmp_path):
    def write_and_read(matrix=None, sheet=SHEET, **options):
        matrix_file, sheet_file = tmp_path / "matrix.txt.gz", tmp_path / "samples.csv"
        matrix_file.write_bytes(gzip.compress((matrix or MATRIX.to_csv()).encode()))
        sheet.to_csv(sheet_file, index=False)
        return read_dataset(matrix_file, sheet_file, **options)

    return write_and_read


def feature_counts():
    frame = MATRIX.rename(columns=lambda name: f"/data/star/{name}.Aligned.sortedByCoord.out.bam")
    extras = pd.DataFrame({"Chr": "1;1", "Start": "5;90", "Strand": "+;+", "Length": 900}, IDS)
    table = extras.join(frame).rename_axis("Geneid").to_csv(sep="\t")
    return '# Program:featureCounts v2.0.6; Command:"featureCounts" "-a" "genes.gtf"\n' + table


def series_matrix():
    table = MATRIX.rename_axis("ID_REF").to_csv(sep="\t", quoting=2)
    head = '!Series_title\t"A study"\n\n!Sample_title' + '\t"x"' * 6
    return f"{head}\n!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


def gct():
    frame = MATRIX.rename_axis("Name")
    frame.insert(0, "Description", "na")
    return "#1.2\n100\t6\n" + frame.to_csv(sep="\t")


LAYOUTS = {
    "featureCounts": feature_counts,
    "GEO series matrix": series_matrix,
    "GCT": gct,
    "R write.table": lambda: MATRIX.to_csv(sep="\t", index_label=False),
    "R make.names": lambda: MATRIX.rename(columns=lambda n: "X" + n.replace("-", ".")).to_csv(),
    "row numbers first": lambda: MATRIX.reset_index().to_csv(),
    "row numbers after sorting": lambda: MATRIX.reset_index().set_axis(range(300, 0, -3)).to_csv(),
    "row numbers saved twice": lambda: MATRIX.reset_index().to_csv(index_label="Unnamed: 0"),
    "STAR's folders": lambda: MATRIX.rename(columns="a/{}/Aligned.out.bam".format).to_csv(),
    "array files": lambda: MATRIX.add_suffix(".CEL.gz").to_csv(),
    "decimal comma": lambda: MATRIX.astype(float).to_csv(sep=";", decimal=","),
    "other order and case": lambda: MATRIX.iloc[:, ::-1].rename(columns=str.upper).to_csv(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_common_layouts_read_as_a_plain_table(read, layout):
    data = read(LAYOUTS[layout](), SHEET.iloc[[4, 0, 5, 2, 1, 3], ::-1])
    assert list(data.genes["gene"]) == IDS
    assert data.samples.groups == ("untreated", "drug")
    assert np.array_equal(data.values, COUNTS)


NUMBERED = MATRIX.set_axis(range(6), axis=1).to_csv()
SHUFFLED = SHEET.assign(sample=range(6)).iloc[[4, 0, 5, 2, 1, 3]]


def test_a_sheets_running_order_is_not_taken_for_numbered_samples(read):
    sheet = SHUFFLED.reset_index(drop=True).reset_index()
    assert np.array_equal(read(NUMBERED, sheet).values, COUNTS)
    unclear = sheet.rename(columns={"sample": "tube"})
    with pytest.raises(InputError, match=r"'index' and 'tube'.*`sample_column`"):
        read(NUMBERED, unclear)
    assert np.array_equal(read(NUMBERED, unclear, sample_column="tube").values, COUNTS)


@pytest.mark.parametrize("ids", [[1, 2, 3, *range(9, 106)], range(1, 101)])
def test_numeric_ids_are_not_passed_over_for_a_sample_that_is_left_out(read, ids):
    matrix = MATRIX.assign(stray=5).iloc[:, ::-1].set_axis(ids).to_csv()
    assert list(read(matrix).genes["gene"]) == list(map(str, ids))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    names=st.lists(
        st.from_regex(r"[ab12]{1,2}-?[ab12]", fullmatch=True), min_size=6, max_size=6, unique=True
    ),
    spelling=st.sampled_from(["{}", " {} ", "/a b/{}.sorted.bam", "C:\\run\\{}\\Aligned.out.bam"]),
    columns=st.permutations(range(6)),
    rows=st.permutations(range(6)),
)
def test_each_sample_keeps_its_values_and_its_group(read, names, spelling, columns, rows):
    matrix = MATRIX.set_axis([spelling.format(name.upper()) for name in names], axis=1)
    data = read(matrix.iloc[:, columns].to_csv(), SHEET.assign(sample=names).iloc[rows])
    order = [names.index(name) for name in data.samples.names]
    assert np.array_equal(data.values, COUNTS[:, order])
    assert list(data.samples.design.second) == [column >= 3 for column in order]


@pytest.mark.parametrize(
    "groups",
    [
        ("pre", "post"),
        ("wild type", "KO"),
        ("DMSO", "cisplatin"),
        ("Solid Tissue Normal", "Primary Tumor"),
        ("normal skin", "abnormal skin"),
        ("unaffected", "affected"),
        ("unstimulated", "LPS"),
        ("siCtrl", "siBRCA1"),
    ],
)
def test_the_group_named_like_a_control_is_the_reference(read, groups):
    assert read(sheet=SHEET.assign(group=np.repeat(groups, 3))).samples.groups == groups


def test_patients_match_whatever_their_letter_case(read):
    data = read(sheet=SHEET.assign(patient=list("abcaBC")), pair_column="patient")
    assert data.samples.summary["patients_in_both_groups"] == 3


def test_samples_that_are_left_out_are_counted(read, caplog):
    matrix = MATRIX.assign(third=1, stray=2).to_csv()
    extra = pd.DataFrame({"sample": ["third", "failed"], "group": ["other", "Drug"]})
    data = read(matrix, pd.concat([SHEET, extra]), groups=["drug", "untreated"])
    assert data.samples.names == NAMES[3:] + NAMES[:3]
    summary = data.samples.summary
    assert summary["samples_left_out_in_other_group_names"] == "third"
    assert summary["samples_left_out_not_in_matrix_names"] == "failed"
    assert summary["columns_left_out_not_in_sheet_names"] == "stray"
    assert "left out: failed" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sheet": SHEET.assign(sample=list("abcdef"))}, "no samples in common"),
        ({"sheet": SHEET.assign(group="drug")}, "1 group"),
        (
            {"sheet": SHEET.assign(group=list("aabbcc"))},
            r"which group is the reference.*`groups: \[a, b, c\]`",
        ),
        ({"sheet": SHEET.assign(group=["day10", "day2"] * 3)}, "which group is the reference"),
        ({"sheet": SHEET.assign(group=list("011111"))}, "at least 2 samples"),
        (
            {"sheet": pd.concat([SHEET, SHEET[:1].assign(group="drug")])},
            "line 8: sample '1-ctl' is listed twice",
        ),
        ({"groups": ["untreated", "durg"]}, "in group 'durg'"),
        ({"group_column": "tissue"}, "no column 'tissue'"),
        ({"sheet": SHEET.assign(mouse=list("aabcdd")), "pair_column": "mouse"}, "both groups"),
        ({"matrix": MATRIX.T.to_csv()}, "transpose"),
        ({"matrix": MATRIX.to_csv(index=False)}, "first column, '1-ctl', is a sample"),
        ({"matrix": MATRIX.iloc[:, [0, 0, 1, 2, 3, 4, 5]].to_csv()}, "2 columns could be"),
        ({"matrix": MATRIX.to_csv().replace("\n", "\n" + ",reads" * 6 + "\n", 1)}, "line 2.*reads"),
        ({"matrix": MATRIX.to_csv() + "last,1,2,inf,4,5,6\n"}, "line 102, column '3-ctl'"),
    ],
)
def test_mismatches_name_their_cause(read, arguments, message):
    with pytest.raises(InputError, match=message):
        read(**arguments)


@pytest.mark.parametrize("limit", ["MAX_GENES", "MAX_SAMPLES", "MAX_VALUES"])
def test_size_is_limited(read, monkeypatch, limit):
    monkeypatch.setattr(source, limit, 5)
    with pytest.raises(InputError, match="past the limits"):
        read()


@pytest.mark.parametrize("row_numbers", [False, True])
def test_symbols_come_from_the_matrix_or_an_annotation(read, tmp_path, row_numbers):
    assert set(read(MATRIX.assign(gene_name="TP53").to_csv()).genes["symbol"]) == {"TP53"}
    annotation = pd.DataFrame({"probe": ["NA", "007"], "Gene Symbol": ["KRAS", "EGFR"]})
    annotation.to_csv(tmp_path / "names.csv", index=row_numbers)
    symbols = read(annotation=tmp_path / "names.csv").genes["symbol"]
    assert list(symbols[:3]) == ["EGFR", "", "KRAS"]


DATA = experiment(genes=400, samples=(6, 6))


def prepared(values, **options):
    return prepare_dataset(as_dataset(values, DATA.design), **options)


def test_intensities_and_their_logs_give_the_same_values():
    from_logs, from_intensities = prepared(DATA.values), prepared(2**DATA.values)
    assert (from_logs.scale, from_intensities.scale) == ("logs", "intensities")
    np.testing.assert_allclose(from_intensities.values, from_logs.values)
    assert np.array_equal(prepared(DATA.values, normalise="none").values, DATA.values)


def test_unlogged_analysis_still_normalises_and_reports_log_fold_changes(caplog):
    data = as_dataset(2**DATA.values, DATA.design)
    raw, logged = (
        shave_genes(prepare_dataset(data, log2=log2), data.samples, KernelCCA()).genes
        for log2 in (False, True)
    )
    np.testing.assert_allclose(raw["log2_fold_change"], logged["log2_fold_change"], atol=1e-12)
    assert raw["mean_expression"].median() > 100
    assert "analysed unlogged" in caplog.text


def test_brightness_of_a_sample_has_no_effect():
    offsets = np.linspace(-2, 2, 12)
    np.testing.assert_allclose(prepared(DATA.values + offsets).values, prepared(DATA.values).values)


@pytest.mark.parametrize("estimated", [False, True])
@pytest.mark.parametrize("options", [{}, {"log2": True, "normalise": "median"}])
def test_sequencing_depth_is_not_taken_for_change(options, estimated):
    generator = np.random.default_rng(0)
    rates = generator.lognormal(2, 2.5, (3000, 1)) * generator.gamma(20, 1 / 20, (3000, 12))
    counts = generator.poisson(rates * np.where(DATA.design.second, 4, 1)).astype(float)
    if estimated:
        counts[::2] *= generator.uniform(0.95, 1.05, (1500, 12))
    data = as_dataset(counts, DATA.design)
    result = shave_genes(prepare_dataset(data, **options), data.samples, KernelCCA())
    assert result.summary["values_read_as"] == "counts"
    assert result.summary["genes_selected"] <= 2
    assert result.summary["genes_limma_selected"] <= 2


@pytest.mark.parametrize(("name", "log"), [("log2", np.log2), ("ln", np.log), ("log10", np.log10)])
def test_logged_counts_give_the_counts_result(name, log):
    counts = experiment(genes=400, samples=(6, 6), counts=True).values
    data = prepared(log(counts + 1).round(6))
    assert data.summary["values_read_as"] == f"{name}(counts + 1)"
    assert np.array_equal(data.values, prepared(counts).values)


@pytest.mark.parametrize("transform", [np.copy, np.log2])
def test_genes_on_a_detection_floor_do_not_seem_to_change(transform):
    unchanged = experiment(genes=1000, samples=(6, 6), changed=0).values
    floored = np.maximum(2**unchanged * np.where(DATA.design.second, 3, 1), 200)
    data = as_dataset(transform(floored), DATA.design)
    summary = shave_genes(prepare_dataset(data), data.samples, KernelCCA()).summary
    assert summary["genes_left_out_near_floor"] > 100
    assert summary["genes_limma_selected"] <= 2


def test_unexpressed_genes_in_log_cpm_do_not_seem_to_change():
    counts = experiment(genes=1000, samples=(6, 6), changed=0, counts=True).values
    counts[:300] = 0
    counts[:, DATA.design.second] *= 4
    data = as_dataset(np.log2((counts + 0.5) / counts.sum(axis=0) * 1e6), DATA.design)
    assert prepare_dataset(data).genes["row"].min() > 300


@pytest.mark.parametrize("total", [1, 100])
def test_shares_are_not_taken_for_logs(total):
    shares = prepared(total * 2**DATA.values / (2**DATA.values).sum(axis=0)).values
    assert np.ptp(shares - prepared(DATA.values).values) < 1e-9


@pytest.mark.parametrize(
    ("name", "row", "reason"),
    [
        ("Gesamt", DATA.values.sum(axis=0).round(2), "totals"),
        ("Average:", DATA.values.mean(axis=0), "totals"),
        ("class", DATA.design.second, "labels"),
    ],
)
def test_a_spreadsheets_extra_row_is_not_a_gene(name, row, reason):
    data = as_dataset(np.vstack([DATA.values, row]), DATA.design)
    data.genes.loc[400, "gene"] = name
    ready = prepare_dataset(data)
    assert ready.summary[f"genes_left_out_{reason}"] == 1
    assert np.array_equal(ready.values, prepared(DATA.values).values)


def test_names_that_became_dates_are_counted(caplog):
    data = as_dataset(DATA.values, DATA.design)
    data.genes.loc[:5, "gene"] = ["1-Mar", "Sep-02", "01. Dez", "2024-09-02", "MARCH1", "1-Marker"]
    assert prepare_dataset(data).summary["genes_named_like_dates"] == 4
    assert "into dates: 1-Mar" in caplog.text


def test_zeros_and_negatives_are_counted_and_leave_finite_logs():
    values = 2**DATA.values
    values[0, 0], values[1, 1] = 0, -3
    data = prepared(values)
    assert np.isfinite(data.values).all()
    assert (data.summary["negative_values_set_to_zero"], data.summary["pseudocount"]) == (1, 1)


def test_zeros_far_below_every_measurement_are_missing_values():
    values = np.round(2 ** (DATA.values + 15))
    values[0, 0] = 0
    data = prepared(values)
    assert data.scale == "intensities"
    assert np.isnan(data.values[0, 0])
    assert data.summary["zeros_read_as_missing"] == 1


def test_every_gene_is_analysed_or_accounted_for():
    values = DATA.values.copy()
    values[0], values[1, :5], values[2, 0] = 7, np.nan, np.nan
    data = as_dataset(values, DATA.design)
    data.genes.loc[3:6, "gene"] = ["", "__no_feature", "twin", "twin"]
    ready = prepare_dataset(data)
    result = shave_genes(ready, data.samples, KernelCCA())
    reasons = ["constant", "missing_values", "no_id", "totals"]
    assert list(ready.dropped["reason"]) == reasons
    assert [result.summary[f"genes_left_out_{reason}"] for reason in reasons] == [1] * 4
    assert (result.summary["genes_sharing_an_id"], result.summary["values_missing"]) == (2, 1)
    assert list(result.genes["row"]) == [3, *range(6, 401)]
    assert result.genes.notna().all(axis=None)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (DATA.values - 8, {"log2": True}, "quarter of the values are negative"),
        (np.vstack([DATA.values, [8] * 11 + [812]]), {}, "gene 'g401' reaches 812"),
        (DATA.values, {"normalise": "tmm"}, "TMM is for counts"),
        (DATA.values - 8, {"counts": True}, "neither negative nor missing"),
        (DATA.values[:, [*range(11), 2]], {}, "'s2' and 's11' have the same values"),
        (DATA.values[:20], {}, "20 genes are left"),
        (DATA.values * (np.arange(12) > 0), {}, "sample 's0' is empty"),
        (np.where(np.arange(12) > 0, 2**DATA.values, DATA.values), {}, "different scales"),
        (100 * (DATA.values - 8), {}, "quarter of the values are negative"),
    ],
)
def test_values_that_would_give_a_wrong_result_are_refused(values, options, message):
    with pytest.raises(InputError, match=f"matrix.tsv: .*{message}"):
        prepared(values, **options)


@pytest.mark.parametrize(("scale", "base"), [("ln", np.e), ("log10", 10)])
def test_logs_of_another_base_are_asked_about_and_then_give_log2(scale, base):
    logs = np.maximum(DATA.values, 6)
    with pytest.raises(InputError, match="set `scale`"):
        prepared(logs / np.log2(base))
    np.testing.assert_allclose(
        prepared(logs / np.log2(base), scale=scale).values, prepared(logs).values
    )
    # Even a wrong base loses no gene.
    assert prepared(logs / np.log2(base), scale="log2").genes.equals(prepared(logs).genes)


@pytest.mark.parametrize("setting", [{"log2": True}, {"scale": "intensities"}])
def test_small_unlogged_levels_are_asked_about_and_a_setting_is_obeyed(setting):
    levels = 2 ** (DATA.values - DATA.values.max() + 5)
    with pytest.raises(InputError, match="as if unlogged"):
        prepared(levels)
    assert np.ptp(prepared(levels, **setting).values - prepared(DATA.values).values) < 1e-9


def test_ordinary_logs_of_tpm_raise_no_question():
    counts = experiment(genes=2000, samples=(6, 6), counts=True).values
    tpm = counts / np.random.default_rng(0).lognormal(2, 1, (2000, 1))
    assert prepared(np.log2(tpm + 1)).scale == "logs"


def test_counts_per_million_give_the_counts_result():
    counts = experiment(genes=2000, samples=(6, 6), counts=True).values
    data = prepared((counts / counts.sum(axis=0) * 1e6).round(6))
    np.testing.assert_allclose(data.values, prepared(counts).values, atol=1e-4)


def test_genes_that_one_group_lacks_are_reported():
    values = DATA.values.copy()
    values[0, :6], values[1, 6:], values[2, 1:7] = np.nan, np.nan, np.nan
    data = prepared(values)
    assert data.on_off[["gene", "direction", "seen"]].to_numpy().tolist() == [
        ["g1", "up", 6],
        ["g2", "down", 6],
    ]
    assert list(data.dropped["reason"]) == ["absent_in_one_group"] * 2 + ["missing_values"]
