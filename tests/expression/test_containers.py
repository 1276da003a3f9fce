"""Counts in the files that other programs write give what a plain table gives."""

import gzip

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse

from genesieve.errors import InputError
from genesieve.expression import find_changed_genes, read_dataset
from genesieve.expression.inputs import anndata
from genesieve.expression.inputs.text_matrix import series_sheet
from tests.expression.oracles import STUDIES
from tests.expression.studies import experiment

MATRIX, SHEET, _ = experiment(genes=100, samples=(3, 3), counts=True).tables()
COUNTS = MATRIX.set_index("gene").astype(int)


def write_h5ad(path, values, obs, **layers):
    with h5py.File(path, "w") as file:
        for name, frame in (("obs", obs), ("var", COUNTS[[]])):
            group = file.create_group(name)
            group.attrs.update({"_index": "_index", "column-order": list(frame)})
            group["_index"] = frame.index.astype(str).to_numpy(object)
            for column, cells in frame.items():
                codes, levels = pd.factorize(cells)
                group[f"{column}/codes"], group[f"{column}/categories"] = codes, levels.to_numpy()
        for name, matrix in {"X": values, **{f"layers/{k}": v for k, v in layers.items()}}.items():
            if sparse.issparse(matrix):
                file.create_group(name).attrs["encoding-type"] = f"{matrix.format}_matrix"
                for part in ("data", "indices", "indptr"):
                    file[f"{name}/{part}"] = getattr(matrix, part)
            else:
                file[name] = matrix
    return path


def cells():
    """Split each sample's reads among five cells; three donors each give both groups."""
    values = np.random.default_rng(0).multinomial(COUNTS.T, [0.2] * 5).transpose(0, 2, 1)
    obs = SHEET.assign(donor=list("abcabc")).loc[np.repeat(range(6), 5)]
    obs = obs.assign(kind=list("TTTBB") * 6).set_axis([f"ACGTACGTACGTAC-{n}" for n in range(30)])
    return values.reshape(30, -1), obs


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_array])
def test_cells_are_summed_by_sample(tmp_path, monkeypatch, form):
    monkeypatch.setattr(anndata, "_BLOCK_VALUES", 500)
    values, obs = cells()
    path = write_h5ad(tmp_path / "cells.h5ad", np.log1p(values), obs, counts=form(values))
    assert np.array_equal(read_dataset(path).values, COUNTS)
    by_donor = read_dataset(path, sample_column="donor", pair_column="donor")
    assert by_donor.samples.names[:2] == ["a control", "b control"]
    assert np.array_equal(by_donor.values, COUNTS)
    of_b = read_dataset(path, subset={"kind": "B"}).values
    assert np.array_equal(of_b.T, values.reshape(6, 5, -1)[:, 3:].sum(axis=1))


def test_an_h5ad_file_that_would_mislead_is_refused(tmp_path):
    values, obs = cells()
    with pytest.raises(InputError, match=r"look like cells.*`sample_column`"):
        read_dataset(write_h5ad(tmp_path / "a.h5ad", values, obs.drop(columns="sample")))
    with pytest.raises(InputError, match="takes raw counts"):
        read_dataset(path := write_h5ad(tmp_path / "b.h5ad", np.log1p(values), obs))
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(InputError, match=r"b.h5ad: not a whole"):
        read_dataset(path)


def write_quantifications(folder, program, long_share):
    """Give each gene a short and a long transcript, with the same molecules in every split."""
    ids = [f"{gene}_{kind}.7" for kind in ("short", "long") for gene in COUNTS.index]
    lengths = np.repeat([500, 2000], len(COUNTS))
    for (sample, molecules), share in zip(COUNTS.items(), long_share, strict=True):
        reads = np.r_[molecules * (1 - share), molecules * share] * lengths / 500
        names, file = {
            "salmon": (["Name", "EffectiveLength", "NumReads"], "quant.sf"),
            "kallisto": (["target_id", "eff_length", "est_counts"], "abundance.tsv"),
        }[program]
        (folder / sample).mkdir(parents=True)
        table = pd.DataFrame(dict(zip(names, (ids, lengths, reads), strict=True)))
        table.to_csv(folder / sample / file, sep="\t", index=False)
    return pd.DataFrame({"TXNAME": [name[:-2] for name in ids], "GENEID": [*COUNTS.index] * 2})


@pytest.mark.parametrize(("program", "header"), [("salmon", True), ("kallisto", False)])
def test_a_switch_of_transcripts_is_not_a_change_of_expression(tmp_path, program, header):
    share = np.zeros((6, len(COUNTS)))
    share[3:, :10] = 0.9
    genes = write_quantifications(tmp_path / "quant", program, share)
    genes[::-1].to_csv(tmp_path / "tx2gene.csv", index=False, header=header)
    data = read_dataset(tmp_path / "quant", SHEET, transcripts=tmp_path / "tx2gene.csv")
    assert list(data.genes["gene"]) == list(COUNTS.index)
    expressed = (COUNTS > 0).all(axis=1).to_numpy()
    factors = (data.values[expressed] / COUNTS[expressed]).to_numpy()
    np.testing.assert_allclose(
        factors / factors[:, :1], (factors / factors[:, :1])[[-1] * len(factors)]
    )

    with pytest.raises(InputError, match="in `transcripts`"):
        read_dataset(tmp_path / "quant", SHEET)
    genes[:20].to_csv(tmp_path / "tx2gene.csv", index=False)
    with pytest.raises(InputError, match="lacks the transcripts of"):
        read_dataset(tmp_path / "quant", SHEET, transcripts=tmp_path / "tx2gene.csv")


def test_gct_metadata_is_a_sheet_and_not_genes(tmp_path):
    rows = pd.DataFrame([SHEET["group"].tolist(), range(6)], ["group", "rin"], COUNTS.columns)
    table = pd.concat([rows, COUNTS]).rename_axis("id")
    table.insert(0, "symbol", "na")
    (tmp_path / "m.gct").write_text("#1.3\n100\t6\t1\t2\n" + table.to_csv(sep="\t"))
    for sheet in (None, SHEET):
        assert np.array_equal(read_dataset(tmp_path / "m.gct", sheet).values, COUNTS)


WORDS = st.text("ab: ,é", min_size=1, max_size=5).map(str.strip).filter(bool)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.lists(st.tuples(WORDS, WORDS, st.booleans()), min_size=1, max_size=4))
def test_geo_characteristics_reach_their_columns_in_whatever_line_they_stand(tmp_path, samples):
    pairs = [[f"tissue: {a}", f"dose: {b}"][:: -1 if swap else 1] for a, b, swap in samples]
    lines = [["!Sample_geo_accession", *(f'"GSM{n}"' for n in range(len(samples)))]]
    lines += [["!Sample_characteristics_ch1", *(f'"{p[line]}"' for p in pairs)] for line in (0, 1)]
    text = '!Series_title\t"A study"\n\n' + "".join("\t".join(line) + "\n" for line in lines)
    (tmp_path / "series.txt.gz").write_bytes(gzip.compress(text.encode()))
    sheet = series_sheet(str(tmp_path / "series.txt.gz"))
    assert list(zip(sheet.text("tissue"), sheet.text("dose"), strict=True)) == [
        s[:2] for s in samples
    ]


@pytest.mark.parametrize(
    "frame", [COUNTS, COUNTS.rename_axis(None), MATRIX, MATRIX.assign(symbol="TP53")]
)
@pytest.mark.parametrize("sheet", [SHEET, SHEET.set_index("sample").rename_axis(None)])
def test_frames_may_hold_their_names_in_the_index_or_a_column(frame, sheet):
    data = read_dataset(frame, sheet)
    assert list(data.genes["gene"]) == list(COUNTS.index)
    assert np.array_equal(data.values, COUNTS)


@pytest.mark.parametrize(
    ("matrix", "sheet"),
    [
        ("study.xlsx#counts", "study.xlsx#samples"),
        ("study.h5ad", None),
        ("salmon", "samples.csv"),
        ("series_matrix.txt", None),
        ("series_matrix.txt", "series_matrix.txt"),
    ],
)
def test_files_that_other_programs_wrote_give_the_planted_genes(shared, matrix, sheet):
    folder = STUDIES / "cases" / "containers"
    transcripts = folder / "tx2gene.tsv" if matrix == "salmon" else None
    genes = find_changed_genes(folder / matrix, sheet and folder / sheet, transcripts=transcripts)
    assert list(genes["gene"][genes["selected"]]) == [f"g{row:03}" for row in range(1, 11)]
