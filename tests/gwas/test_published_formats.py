"""Genotypes as papers and imputation servers publish them."""

import gzip

import cyvcf2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.gwas import ScoreModel, convert_genotypes, read_genotypes
from genesieve.gwas.cohort.cohort import read_cohort
from genesieve.gwas.genotypes.chromosomes import inheritance
from genesieve.gwas.settings import Phenotyping
from tests.gwas.cohorts import plink2, random_dosages, write_bed
from tests.gwas.test_formats import copies_of, write_vcf

NAN = np.nan
N, P = 30, 12
DOSAGES = random_dosages(N, P, seed=4, missing=0.05, low=0.3, high=0.7)
LINES, SNPS = [f"s{i}" for i in range(N)], [f"rs{j}" for j in range(P)]
HAPMAP = "rs# alleles chrom pos strand assembly# center protLSID assayLSID panelLSID QCcode"


def hapmap(samples, *sites):
    rows = [f"{HAPMAP} {' '.join(samples)}"]
    for number, (alleles, calls) in enumerate(sites):
        rows.append(f"rs{number} {alleles} 3 {number + 1} +{' NA' * 6} {calls}")
    return "".join(row.replace(" ", "\t") + "\n" for row in rows)


@pytest.mark.parametrize("name", ["a.hmp.txt", "a.hmp.txt.gz", "genotypes.txt"])
@pytest.mark.parametrize("calls", ["AA AG GG NN", "A R G N", "aa G/A GG --", "AA GA GG NA"])
def test_hapmap_counts_its_second_allele(tmp_path, name, calls):
    cells = np.array(calls.split())[np.nan_to_num(DOSAGES, nan=3).astype(int).T]
    text = hapmap(LINES, *(("A/G", " ".join(row)) for row in cells)).encode()
    (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith("gz") else text)
    genotypes = read_genotypes(tmp_path / name)
    np.testing.assert_array_equal(genotypes.dosages(), DOSAGES)
    assert list(genotypes.samples["iid"]) == LINES
    assert list(genotypes.snps.iloc[4]) == ["3", "rs4", 5, "A", "G", False]


def test_hapmap_sites_of_every_kind(tmp_path):
    sites = [
        ("A/G", "TT TC CC TT"),  # listed on the other strand
        ("NA", "CC CC CA AN"),
        ("C/T/G", "CC TG GG CT"),
        ("+/-", "+ - 0 N"),
        ("G/T", "GG GG GG GG"),
        ("NA", "NN NN NN NN"),
    ]
    (tmp_path / "a.hmp").write_text(hapmap("abcd", *sites))
    genotypes = read_genotypes(tmp_path / "a.hmp")
    alleles = genotypes.snps["other_allele"] + genotypes.snps["effect_allele"]
    assert list(alleles) == ["TC", "CA", "CT", "CG", "+-", "GT", "00"]
    expected = [[0, 1, 2, 0], [0, 0, 1, NAN], [0, 1, 0, 1], [0, 1, 2, 0], [0, 2, 1, NAN]]
    np.testing.assert_array_equal(genotypes.dosages().T, [*expected, [0] * 4, [NAN] * 4])
    (tmp_path / "a.hmp").write_text(hapmap("ab", ("A/G", "AA AG"), ("A/G", "AA 1")))
    with pytest.raises(InputError, match="line 3, column 'b': '1' is no call"):
        read_genotypes(tmp_path / "a.hmp")


CALLS = st.lists(st.sampled_from("ACGTN"), min_size=2, max_size=2).map("".join)


@given(st.lists(CALLS, min_size=2, max_size=12), st.sampled_from(["A/G", "T/C", "NA"]))
def test_hapmap_calls_are_counted_as_by_hand(tmp_path_factory, calls, listed):
    path = tmp_path_factory.mktemp("hapmap") / "a.hmp.txt"
    path.write_text(hapmap(LINES[: len(calls)], (listed, " ".join(calls))))
    genotypes = read_genotypes(path)
    for allele, copies in zip(genotypes.snps["effect_allele"], genotypes.dosages().T, strict=True):
        np.testing.assert_array_equal(copies, [NAN if "N" in c else c.count(allele) for c in calls])
    named = {*genotypes.snps["effect_allele"], *genotypes.snps["other_allele"]}
    assert set("".join(call for call in calls if "N" not in call)) <= named


@pytest.mark.parametrize(
    "coded", [DOSAGES, DOSAGES - 1, DOSAGES / 2, np.nan_to_num(DOSAGES, nan=-1)]
)
@pytest.mark.parametrize("corner", ["taxa", "", "marker"])
def test_numeric_matrix_in_any_coding_and_either_way_round(tmp_path, coded, corner):
    table = pd.DataFrame(coded, LINES, SNPS)
    (table.T if corner == "marker" else table).to_csv(tmp_path / "a.csv", index_label=corner)
    genotypes = read_genotypes(tmp_path / "a.csv")
    np.testing.assert_array_equal(genotypes.dosages(), DOSAGES)
    assert (list(genotypes.samples["iid"]), list(genotypes.snps["snp"])) == (LINES, SNPS)


def test_matrix_without_a_header_does_not_lose_its_first_sample(tmp_path):
    pd.DataFrame(DOSAGES, LINES).to_csv(tmp_path / "a.csv", header=False)
    with pytest.raises(InputError, match="needs a header"):
        read_genotypes(tmp_path / "a.csv")


def test_too_wide_a_matrix_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("genesieve.gwas.genotypes.formats.text.MAX_COLUMNS", P - 1)
    pd.DataFrame(DOSAGES, LINES, SNPS).to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match="over 11 columns"):
        read_genotypes(tmp_path / "a.csv")


def test_numeric_matrix_takes_a_map_and_names_a_wrong_cell(tmp_path):
    table, places = pd.DataFrame(DOSAGES.copy(), LINES, SNPS), tmp_path / "map.txt"
    table.to_csv(tmp_path / "a.csv")
    places.write_text("SNP\tChromosome\tPosition\nrs2\t5.0\t700\nrs0\tX\t30\n")
    snps = read_genotypes(tmp_path / "a.csv", snp_map=places).snps
    assert snps[["chrom", "pos"]][:3].to_numpy().tolist() == [["X", 30], ["0", 0], ["5", 700]]
    places.write_text("SNP\tChromosome\tPosition\nm2\t5\t700\n")
    with pytest.raises(InputError, match="names none of the SNPs"):
        read_genotypes(tmp_path / "a.csv", snp_map=places)
    table.iloc[2, 3] = 9
    table.to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"line 4, column 'rs3': '9\.0' is no genotype"):
        read_genotypes(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("export", "name"), [("A", "b.raw"), ("A include-alt", "b.raw"), ("Av", "b.traw")]
)
def test_plinks_own_matrices(tmp_path, export, name):
    write_bed(tmp_path / "a.bed", DOSAGES)
    plink2(tmp_path, f"--bfile a --export {export} --out b")
    genotypes = read_genotypes(tmp_path / name)
    np.testing.assert_array_equal(copies_of(genotypes, "G"), DOSAGES)
    assert list(genotypes.snps["snp"]) == SNPS


@pytest.mark.parametrize(
    "header", ["FID IID PAT MAT SEX PHENO", "V1 V2 V3 V4 V5 V6", "0 1 2 3 4 5"]
)
def test_header_of_a_fam_is_no_sample(tmp_path, header):
    bed = write_bed(tmp_path / "a.bed", DOSAGES)
    for suffix, line in ((".fam", header), (".bim", "chr snp cm bp a1 a2")):
        bed.with_suffix(suffix).write_text(f"{line}\n{bed.with_suffix(suffix).read_text()}")
    genotypes = read_genotypes(bed)
    assert list(genotypes.samples["iid"]) == LINES
    np.testing.assert_array_equal(genotypes.dosages(), DOSAGES)


def test_vcf_fields_in_any_order_and_of_any_version(tmp_path):
    sites = [
        "1 1 omitted A G . . . DP:GT 9 8 7 6",
        "1 2 some A G . . . DP:GT 9:0/1 8 7:1/1 .",
        "1 3 phase A G . . . GT |0|1 /1/1 0/0 0|1",
        "1 4 beside A G . . . GT:DS ./.:0.3 ./.:1.2 1/1:1.7e0 0/1",
        "X 5 males A G . . . GT:DS 1:0.9 0:0.1 0/1:0.9 .:0.5",
    ]
    vcf = write_vcf(tmp_path / "a.vcf", "abcd", *sites)
    vcf.write_bytes(vcf.read_bytes().replace(b"\n", b" \r\n")[:-2])
    expected = [[NAN] * 4, [1, NAN, 2, NAN], [1, 2, 0, 1], [0.3, 1.2, 1.7, 1], [1.8, 0.2, 0.9, 1]]
    np.testing.assert_allclose(read_genotypes(vcf).dosages().T, expected, atol=1e-4)


def as_bcf(vcf):
    vcf.write_text(vcf.read_text().replace("##FILTER", "##contig=<ID=1>\n##FILTER"))
    reader = cyvcf2.VCF(vcf)
    with cyvcf2.Writer(str(vcf.with_suffix(".bcf")), reader, mode="wb") as writer:
        for site in reader:
            writer.write_record(site)
    return vcf.with_suffix(".bcf")


def test_bcf_site_at_which_nobody_has_a_gt(tmp_path):
    sites = "1 1 . A G . . . DS:GT . .", "1 2 . A G . . . DS:GT .:0/1 .:1/1"
    bcf = as_bcf(write_vcf(tmp_path / "a.vcf", "ab", *sites))
    np.testing.assert_array_equal(read_genotypes(bcf).dosages().T, [[NAN, NAN], [1, 2]])


@pytest.mark.parametrize(
    "more", [[], ["1 2 . A G . . . GT:DS 1/1/1/0:3 0/0/0/1:1 0/0/0/0:0 0/1:1"]]
)
def test_polyploid_calls_count_their_share_of_two_copies(tmp_path, more):
    site = "1 1 . A G,T . . . GT 0/0/0/1 1|2|2|2 0/1/1/. 0/2"
    vcf = write_vcf(tmp_path / "a.vcf", "abcd", site, *more)
    expected = [[0.5, 0.5, NAN, 0], [0, 1.5, NAN, 1], *[[1.5, 0.5, 0, 1]] * len(more)]
    for path in (vcf, as_bcf(vcf)):
        np.testing.assert_array_equal(read_genotypes(path).dosages().T, expected)


@given(st.text("01./|:,-e2\t", max_size=14), st.sampled_from(["GT", "DS", "GT:DS", "DP:GT"]))
def test_any_cells_of_a_vcf_are_read_or_refused(tmp_path_factory, cells, fields):
    vcf = write_vcf(
        tmp_path_factory.mktemp("vcf") / "a.vcf", "ab", f"1 1 . A C . . . {fields} {cells}"
    )
    try:
        dosages = read_genotypes(vcf).dosages()
    except InputError:
        return
    assert cells.count("\t") == 1
    assert not ((dosages < 0) | (dosages > 2)).any()


@pytest.mark.parametrize(
    ("export", "name"),
    [
        ("--make-pgen", "b.pgen"),
        ("--export vcf vcf-dosage=DS", "b.vcf"),
        ("--export bcf vcf-dosage=DS", "b.bcf"),
        ("--export bgen-1.2 ref-first", "b.bgen"),
    ],
)
def test_imputed_dosages_survive_every_format(tmp_path, monkeypatch, export, name):
    monkeypatch.setattr("genesieve.gwas.genotypes.formats.records.GENOTYPES_PER_BLOCK", 2 * N)
    imputed = DOSAGES.copy()
    imputed[:, 7:10] = np.random.default_rng(0).uniform(0, 2, (N, 3)).round(3)
    cells = (" ".join(f"./.:{ds}" for ds in site).replace(":nan", "") for site in imputed.T)
    sites = (f"1 {j + 1} rs{j} A G . . . GT:DS {row}" for j, row in enumerate(cells))
    write_vcf(tmp_path / "a.vcf", LINES, *sites)
    plink2(tmp_path, f"--vcf a.vcf dosage=DS {export} --out b")
    np.testing.assert_allclose(copies_of(read_genotypes(tmp_path / name), "G"), imputed, atol=2e-4)


def test_dosages_of_a_later_file_follow_the_first_files_samples(tmp_path):
    files = [
        write_vcf(tmp_path / "a.vcf", "abc", "1 1 . A C . . . GT 0/1 0/0 1/1"),
        write_vcf(tmp_path / "b.vcf", "ca", "2 1 . A C . . . DS 0.25 1.5"),
    ]
    np.testing.assert_array_equal(read_genotypes(files).dosages().T, [[1, 0, 2], [1.5, NAN, 0.25]])


def test_discrete_columns_of_a_sample_file_are_categories(tmp_path):
    write_bed(tmp_path / "a.bed", DOSAGES)
    plink2(tmp_path, "--bfile a --export bgen-1.2 --out b")
    rows = "".join(f"f{i} s{i} 0 {i % 3 + 1} {i} {i**2 / 7}\n" for i in range(N))
    (tmp_path / "b.sample").write_text("ID_1 ID_2 missing centre age y\n0 0 0 D C P\n" + rows)
    convert_genotypes(tmp_path / "b.bgen", tmp_path / "converted")
    for genotypes, table in (
        ("b.bgen", None),
        ("converted", None),
        ("a.bed", tmp_path / "b.sample"),
    ):
        settings = Phenotyping(
            genotypes=tmp_path / genotypes,
            phenotypes=table,
            traits="y",
            covariates=["centre", "age"],
        )
        assert list(read_cohort(settings).covariates) == ["centre=2", "centre=3", "age"]


def test_oxford_and_refseq_names_of_chromosomes():
    labels = ["01", "0X", "0Y", "0M", "NC_000007.14", "NC_000023.11", "NC_012920.1"]
    assert list(inheritance(pd.Series(labels))) == [
        "autosome",
        "X",
        "Y",
        "MT",
        "autosome",
        "X",
        "MT",
    ]


@pytest.mark.parametrize(
    "name", ["manifest.json", "variants.parquet", "samples.parquet", "dosages.uint16"]
)
def test_damaged_stored_file_is_named(tmp_path, name):
    convert_genotypes(
        write_vcf(tmp_path / "a.vcf", "abc", "1 1 . A C . . . DS 0.5 1 2"), tmp_path / "c"
    )
    path = tmp_path / "c" / name
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(InputError, match=f"{name}: the file is damaged"):
        read_genotypes(tmp_path / "c")


def model_of(*rows):
    """Effects of 1 for SNPs given as (snp, chrom, pos, effect allele, other allele)."""
    snps = pd.DataFrame(rows, columns=["snp", "chrom", "pos", "effect_allele", "other_allele"])
    snps = snps.assign(frequency=0.2, mean=0.4, kind="autosome")
    effects = pd.DataFrame({"y": np.ones(len(snps))})
    return ScoreModel(
        "normal", "identity", "additive", snps, effects, {"y": 0}, {}, {"y": {}}, {}, snps[:0]
    )


@pytest.mark.parametrize(
    ("wanted", "site", "scores"),
    [
        (("ins", "1", 9, "AT", "A"), "1 9 del AT A . . . GT 0/0 0/0 0/0 0/1", [0.4] * 4),
        (("ins", "1", 9, "AT", "A"), "1 9 . A AT . . . GT 0/0 0/0 0/0 0/1", [0, 0, 0, 1]),
        (("rs", "1", 9, "A", "G"), "1 9 rs A G,T . . . GT 0/0 0/1 1/2 2/2", [2, 1, 0, 0]),
        (("rs", "PAR1", 9, "G", "A"), "X 9 . A G . . . GT 0/0 0/1 1/1 0/1", [0, 1, 2, 1]),
    ],
)
def test_a_score_counts_the_models_own_allele(tmp_path, wanted, site, scores):
    vcf = write_vcf(tmp_path / "a.vcf", "abcd", site, "2 5 other A G . . . GT 0/0 0/0 0/0 0/0")
    result = model_of(wanted, ("other", "2", 5, "G", "A")).predict(read_genotypes(vcf))
    np.testing.assert_allclose(result.scores["y"], scores)


def test_damaged_model_is_named(tmp_path):
    path = tmp_path / "model.json"
    model_of(("rs", "1", 9, "A", "G")).save(path)
    path.write_text(path.read_text()[:-20])
    with pytest.raises(InputError, match=r"model\.json: the file is damaged"):
        ScoreModel.load(path)


@pytest.mark.parametrize("row_numbers", [True, False])
def test_matrices_saved_by_r_without_sample_ids(tmp_path, row_numbers):
    pd.DataFrame(DOSAGES / 2, range(1, N + 1), SNPS).to_csv(tmp_path / "x.csv", index=row_numbers)
    yields = pd.DataFrame({"2020": np.arange(N) / 7, "2021": 1.5}, 700 + 9 * np.arange(N))
    yields.to_csv(tmp_path / "y.csv")
    np.testing.assert_array_equal(read_genotypes(tmp_path / "x.csv").dosages(), DOSAGES)
    files = {"genotypes": tmp_path / "x.csv", "phenotypes": tmp_path / "y.csv", "traits": "2020"}
    with pytest.raises(InputError, match="rows_in_order"):
        read_cohort(Phenotyping(**files))
    cohort = read_cohort(Phenotyping(**files, rows_in_order=True))
    np.testing.assert_allclose(cohort.traits["2020"], yields["2020"])
