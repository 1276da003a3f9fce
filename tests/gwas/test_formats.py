import gzip
import json
from pathlib import Path

import numba
import numpy as np
import pytest
from bed_reader import open_bed
from hypothesis import given
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.gwas import ScoreModel, convert_genotypes, read_genotypes
from genesieve.gwas.genotypes.reading import reading_counts
from genesieve.results import read_result
from tests.gwas.cohorts import open_tables, plink2, random_dosages, write_bed, write_plink

NAN = np.nan
VCF_HEADER = """##fileformat=VCFv4.2
##FILTER=<ID=low,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
##FORMAT=<ID=DS,Number=A,Type=Float,Description="">
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT """


def write_vcf(path, samples, *sites):
    header, _, columns = VCF_HEADER.rpartition("\n")
    rows = [columns + " ".join(samples), *sites]
    path.write_text(header + "\n" + "".join(row.replace(" ", "\t") + "\n" for row in rows))
    return path


def snapshot(folder):
    """Any write shows in a time of change, even to a file that is gone again, and even as root."""
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in (folder, *folder.rglob("*"))
    }


def copies_of(genotypes, allele):
    dosages = genotypes.dosages()
    return np.where(genotypes.snps["effect_allele"] == allele, dosages, 2 - dosages)


@pytest.fixture
def dosages():
    return random_dosages(51, 40, seed=1, missing=0.05)


@pytest.fixture
def bed(tmp_path, dosages):
    return write_bed(tmp_path / "a.bed", dosages)


@pytest.mark.parametrize("n", [1, 4, 5, 6, 7])
def test_bed_counts_column_six_for_any_number_of_samples(tmp_path, n):
    dosages = random_dosages(n, 9, seed=n, missing=0.2)
    write_bed(tmp_path / "v1.2.bed", dosages)
    genotypes = read_genotypes(tmp_path / "v1.2")
    np.testing.assert_array_equal(genotypes.dosages(), dosages)
    assert set(genotypes.snps["effect_allele"]) == {"G"}


def test_ids_stay_text_and_unnamed_snps_get_a_name(tmp_path):
    ids = ["007", "1e5", "NA", 'a"b']
    write_bed(tmp_path / "a.bed", np.ones((4, 3)), iid=ids, sid=["NA", "007", "."])
    genotypes = read_genotypes(tmp_path / "a.bed")
    assert list(genotypes.samples["iid"]) == ids
    assert list(genotypes.snps["snp"]) == ["NA", "007", "1:3000:A:G"]


def test_written_trio_is_read_by_bed_reader(tmp_path, bed, dosages):
    genotypes = read_genotypes(bed)
    copy = tmp_path / "copy.bed"
    write_plink(copy, genotypes.packed(), variants=genotypes.snps, samples=genotypes.samples)
    with open_bed(copy, count_A1=False) as reader:
        np.testing.assert_array_equal(reader.read(), dosages)
        assert (reader.iid[3], reader.sid[2], reader.allele_2[0]) == ("s3", "rs2", "G")


@pytest.mark.parametrize(
    ("export", "name"),
    [
        ("--make-pgen", "b.pgen"),
        ("--make-pgen vzs", "b.pgen"),
        ("--export vcf", "b.vcf"),
        ("--export vcf bgz", "b.vcf.gz"),
        ("--export bcf", "b.bcf"),
        ("--export bgen-1.1", "b.bgen"),
        ("--export bgen-1.2 bits=8", "b.bgen"),
        ("--export bgen-1.3", "b.bgen"),
    ],
)
def test_every_format_gives_the_same_calls(tmp_path, bed, dosages, export, name):
    plink2(tmp_path, "--bfile", "a", export, "--out", "b")
    before = snapshot(tmp_path)
    genotypes = read_genotypes(tmp_path / name)
    np.testing.assert_array_equal(copies_of(genotypes, "G"), dosages)
    assert list(genotypes.snps["pos"]) == list(range(1000, 41000, 1000))
    assert genotypes.samples["iid"][7].endswith("s7")
    assert snapshot(tmp_path) == before


def test_files_per_chromosome_follow_in_natural_order_and_the_first_files_samples(
    tmp_path, dosages
):
    write_bed(tmp_path / "chr[2].bed", dosages[:, :30])
    order = np.arange(51)[:0:-1]
    ids = {"fid": [f"f{i}" for i in order], "iid": [f"s{i}" for i in order]}
    write_bed(tmp_path / "chr[10].bed", dosages[order, 30:], **ids)
    dosages[0, 30:] = NAN
    np.testing.assert_array_equal(read_genotypes(tmp_path / "chr[*].bed").dosages(), dosages)
    assert reading_counts(tmp_path / "chr[*].bed")["samples_absent_from_a_later_file"] == 1


def test_vcf_sites_of_every_kind(tmp_path):
    vcf = write_vcf(
        tmp_path / "a.vcf",
        "abcd",
        "1 10 two A C,T . PASS . GT 0/1 1|2 2/2 ./1",
        "",
        "1 20 failed A C . low . GT 0/1 0/1 0/1 0/0",
        "1 30 dosage A C . . . DS 0.04 0.7 1.95 .",
        "X 40 mixed A C . . . GT 1 0 0/1 .",
        "MT 50 . A C . . . GT 1 0 . 1",
        "1 55 halves A C . . . GT ./1 0|. ./. 1|0",
        "1 60 triploid A C . . . GT 0/1/1 0/0 1/1 0/1",
    )
    convert_genotypes(vcf, tmp_path / "converted")
    genotypes = read_genotypes(tmp_path / "converted")
    expected = [
        [1, 1, 0, NAN],
        [0, 1, 2, NAN],
        [0.04, 0.7, 1.95, NAN],
        [2, 0, 1, NAN],
        [2, 0, NAN, 2],
    ]
    np.testing.assert_allclose(
        genotypes.dosages().T, [*expected, [NAN, NAN, NAN, 1], [4 / 3, 0, 2, 1]], atol=1e-4
    )
    assert list(genotypes.snps["snp"][:5]) == ["two", "two", "dosage", "mixed", "MT:50:A:C"]
    assert list(genotypes.snps["effect_allele"][:2]) == ["C", "T"]
    assert reading_counts(tmp_path / "converted") == {
        "multiallelic_sites_split": 1,
        "polyploid_calls_read_as_dosages": 1,
        "sites_failing_vcf_filter": 1,
        "variants_stored_as_dosages": 7,
    }


@given(st.lists(st.one_of(st.none(), st.integers(0, 200)), min_size=1, max_size=70))
def test_dosages_are_kept_or_go_to_the_nearest_call(tmp_path_factory, hundredths):
    cells = " ".join("." if value is None else str(value / 100) for value in hundredths)
    names = [f"s{i}" for i in range(len(hundredths))]
    vcf = write_vcf(tmp_path_factory.mktemp("vcf") / "a.vcf", names, f"1 1 . A C . . . DS {cells}")
    exact = np.array(hundredths, float) / 100
    np.testing.assert_allclose(read_genotypes(vcf).dosages()[:, 0], exact, atol=1e-4)
    convert_genotypes(vcf, vcf.parent / "rounded", rounded=True)
    calls = read_genotypes(vcf.parent / "rounded").dosages()[:, 0]
    np.testing.assert_allclose(calls, exact, atol=0.5, rtol=0)
    assert not np.nansum(calls % 1)


def test_real_multiallelic_vcf_equals_its_pgen_and_plinks_counts(tmp_path, shared):
    (vcf,) = (shared / "data/gwas/vcf_1000g").glob("*.vcf.gz")
    plink2(tmp_path, "--vcf", vcf, "--make-pgen", "--freq", "counts", "--out", "a")
    from_vcf, from_pgen = read_genotypes(vcf), read_genotypes(tmp_path / "a.pgen")
    assert from_vcf.snps.equals(from_pgen.snps)
    np.testing.assert_array_equal(from_vcf.packed(), from_pgen.packed())
    rows = (tmp_path / "a.acount").read_text().splitlines()[1:]
    counts = [int(count) for row in rows for count in row.split("\t")[4].split(",")]
    np.testing.assert_array_equal(from_vcf.counts @ (0, 1, 2, 0), counts)


@pytest.mark.parametrize("name", ["example.16bits.zstd", "example.v11", "haplotypes"])
def test_reference_bgen_dosages_equal_plinks(tmp_path, shared, name):
    folder = shared / "data/gwas/bgen_reference"
    (tmp_path / "a.bgen").symlink_to(folder / f"{name}.bgen")
    if name != "haplotypes":
        rows = "".join(f"s{i} s{i} 0\n" for i in range(500))
        (tmp_path / "a.sample").write_text("ID_1 ID_2 missing\n0 0 0\n" + rows)
    sample = ["--sample", "a.sample"] * (name != "haplotypes")
    plink2(tmp_path, "--bgen", "a.bgen", "ref-first", *sample, "--make-pgen", "--out", "b")
    ours, theirs = (read_genotypes(tmp_path / file).dosages() for file in ("a.bgen", "b.pgen"))
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


def test_multiallelic_bgen_counts_each_allele(tmp_path):
    from bgen import BgenWriter

    # BGEN's order of genotypes: AA, AC, CC, AT, CT, TT.
    with BgenWriter(str(tmp_path / "a.bgen"), 6, samples=list("abcdef")) as writer:
        writer.add_variant("v", "rs1", "1", 5, ["A", "C", "T"], np.eye(6))
    calls = read_genotypes(tmp_path / "a.bgen").dosages().T
    np.testing.assert_array_equal(calls, [[0, 1, 2, 0, 1, 0], [0, 0, 0, 1, 1, 2]])


def drop_last_line(data):
    return b"".join(data.splitlines(keepends=True)[:-1])


@pytest.mark.parametrize(
    ("suffix", "damage", "message"),
    [
        (".bed", lambda data: data[:-20], "truncated"),
        (".bed", lambda data: b"\x6c\x1b\x00" + data[3:], "variant-major"),
        (".bim", drop_last_line, "39 variants of its .bim"),
        (".bim", lambda data: data.replace(b"2000", b"two"), r"a\.bim, row 2: the position 'two'"),
        (".bim", lambda data: data[:-5], "row 40: fewer than 6"),
        (".fam", drop_last_line, "more samples than the 50"),
        (".fam", lambda data: data.replace(b"f1 s1 ", b"f0 s0 "), "'f0 s0' occurs more than once"),
        (".fam", lambda data: b"", r"a\.fam"),
    ],
)
def test_damaged_trio_is_refused(bed, suffix, damage, message):
    path = bed.with_suffix(suffix)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        read_genotypes(bed)


@pytest.mark.parametrize(
    ("export", "name"),
    [
        ("--make-pgen", "b.pgen"),
        ("--export vcf", "b.vcf"),
        ("--export vcf bgz", "b.vcf.gz"),
        ("--export bgen-1.2", "b.bgen"),
    ],
)
def test_truncated_file_is_refused(tmp_path, bed, export, name):
    plink2(tmp_path, "--bfile", "a", export, "--out", "b")
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-90])
    with pytest.raises(InputError, match=name):
        read_genotypes(tmp_path / name)


def test_vcf_that_ends_between_two_compressed_blocks_is_refused(tmp_path, bed):
    plink2(tmp_path, "--bfile", "a", "--export", "vcf", "bgz", "--out", "b")
    path = tmp_path / "b.vcf.gz"
    (tmp_path / "plain.vcf.gz").write_bytes(gzip.compress(gzip.decompress(path.read_bytes())))
    assert read_genotypes(tmp_path / "plain.vcf.gz").shape == (51, 40)
    path.write_bytes(path.read_bytes()[:-28])
    with pytest.raises(InputError, match="truncated"):
        read_genotypes(path)


def test_other_faults_name_their_cause(tmp_path, bed):
    with pytest.raises(InputError, match="same name"):
        read_genotypes(write_vcf(tmp_path / "a.vcf", "aa", "1 1 . A C . . . GT 0/1 0/0"))
    with pytest.raises(InputError, match="no such file"):
        read_genotypes(tmp_path / "absent.bed")
    with pytest.raises(InputError, match="exactly once"):
        read_genotypes([bed, bed])
    with pytest.raises(InputError, match=r"genotype files end in \.bed"):
        read_genotypes(bed.with_suffix(".fam"))


def test_sizes_past_the_limits_are_refused(bed, monkeypatch):
    monkeypatch.setattr("genesieve.gwas.genotypes.formats.plink.MAX_VARIANTS", 39)
    with pytest.raises(InputError, match="limit of 39 variants"):
        read_genotypes(bed)
    monkeypatch.setattr("genesieve.gwas.genotypes.reading.MAX_SAMPLES", 50)
    with pytest.raises(InputError, match="limit of 50 samples"):
        read_genotypes(bed)
    monkeypatch.setattr("genesieve.gwas.genotypes.formats.stored.MAX_VARIANTS", 1)
    vcf = write_vcf(bed.with_suffix(".vcf"), "ab", *["1 1 . A C . . . GT 0/1 0/0"] * 2)
    with pytest.raises(InputError, match="limit of 1 variants"):
        read_genotypes(vcf)


def test_converted_folder_of_another_version_is_refused(tmp_path):
    vcf = write_vcf(tmp_path / "a.vcf", "ab", "1 1 . A C . . . GT 0/1 0/0")
    convert_genotypes(vcf, tmp_path / "converted")
    (tmp_path / "converted/manifest.json").write_text(json.dumps({"version": 99}))
    with pytest.raises(InputError, match="format version 99"):
        read_genotypes(tmp_path / "converted")


def test_sites_that_pass_and_carry_a_further_flag_are_kept(tmp_path):
    sites = ["1 1 typed A C . PASS;GENOTYPED . GT 0/1 0/0", "1 2 failed A C . low . GT 0/1 0/0"]
    genotypes = read_genotypes(write_vcf(tmp_path / "a.vcf", "ab", *sites))
    assert list(genotypes.snps["snp"]) == ["typed"]


def test_sample_file_may_rename_a_bgens_samples_but_not_reorder_them(tmp_path, bed):
    plink2(tmp_path, "--bfile a --export bgen-1.2 --out b")
    sample_file = tmp_path / "b.sample"
    lines = sample_file.read_text().splitlines(keepends=True)
    sample_file.write_text("".join(lines[:2] + [f"new{line}" for line in lines[2:]]))
    assert read_genotypes(tmp_path / "b.bgen").samples["fid"][0] == "newf0"
    sample_file.write_text("".join(lines[:2] + sorted(lines[2:])))
    with pytest.raises(InputError, match=r"another order.*Sample 3 is 'f10_s10' here"):
        read_genotypes(tmp_path / "b.bgen")


def test_genotypes_and_model_stored_in_version_1_predict_as_they_did():
    """A simulated cohort's files, as their first release wrote them. Never write them anew."""
    folder = Path(__file__).with_name("stored_version_1")
    tables = open_tables(folder / "converted", folder / "predictions.tsv")
    genotypes = read_genotypes(folder / "converted")
    expected = 2 - random_dosages(41, 12, seed=0, missing=0.03, low=0.25, high=0.75)
    np.testing.assert_array_equal(genotypes.dosages(), expected)
    result = ScoreModel.load(folder / "model.json").predict(genotypes, tables)
    saved = read_result(folder / "predictions.tsv")
    np.testing.assert_allclose(result.scores["y"], saved["score"], atol=1e-9)
    np.testing.assert_allclose(result.predicted["y"], saved["predicted"], atol=1e-9)


@pytest.mark.parametrize("carrier", ["0.98", "1.96"])
@pytest.mark.parametrize("chrom", ["Y", "chrM"])
def test_haploid_dosages_without_gt_count_twice_on_either_scale(tmp_path, chrom, carrier):
    vcf = write_vcf(tmp_path / "a.vcf", "abc", f"{chrom} 1 . A C . . . DS 0 {carrier} .")
    np.testing.assert_allclose(read_genotypes(vcf).dosages()[:, 0], [0, 1.96, NAN], atol=1e-4)


@pytest.mark.parametrize("chrom", ["chrX", "23"])
def test_x_dosages_without_gt_must_show_that_males_count_twice(tmp_path, chrom):
    def read(dosages):
        cells = (" ".join(map(str, site)) for site in dosages.T)
        sites = (f"{chrom} 1 . A C . . . DS {row}" for row in cells)
        return read_genotypes(write_vcf(tmp_path / "a.vcf", "abcdef", *sites)).dosages()

    dosages = random_dosages(6, 200, seed=2)
    dosages[:2, 4:] = dosages[:2, 4:] > 0  # two males, diploid in the pseudo-autosomal region
    with pytest.raises(InputError, match=f"chromosome {chrom} has DS without GT, and 2 samples"):
        read(dosages)
    dosages[:2, 4:] *= 2
    np.testing.assert_array_equal(read(dosages), dosages)


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ("A C . . . DS 3.5 0", "a DS of 3.5 is above 2"),
        ("A C . . . DS 1e99 0", "a DS of inf"),
        ("A C,T . . . DS 1 0", "one value a sample for each ALT"),
        ("A C . . . GT 0/2 0/0", "an allele that ALT does not list"),
        ("A C . . . DP 30 8", "neither GT nor DS"),
    ],
)
def test_vcf_site_that_has_no_clear_calls_is_refused(tmp_path, site, message):
    with pytest.raises(InputError, match=rf"a\.vcf, 1:7: .*{message}"):
        read_genotypes(write_vcf(tmp_path / "a.vcf", "ab", f"1 7 . {site}"))


def test_site_without_any_call_keeps_all_its_alleles(tmp_path):
    sites = [f"1 7 . A C,T . . . {field} . ." for field in ("GT", "DS")]
    dosages = read_genotypes(write_vcf(tmp_path / "a.vcf", "ab", *sites)).dosages()
    np.testing.assert_array_equal(dosages, np.full((2, 4), NAN))


@pytest.mark.parametrize("threads", [1, 3])
def test_vcf_read_in_pieces_keeps_its_order_counts_and_site_numbers(tmp_path, monkeypatch, threads):
    monkeypatch.setattr(numba, "get_num_threads", lambda: threads)
    monkeypatch.setattr("genesieve.gwas.genotypes.formats.vcf.PIECE_BYTES", 100)
    dosages = random_dosages(5, 60, seed=3)
    calls = np.array(["0/0", "1|0", "1/1"])[dosages.astype(int).T]
    sites = [
        f"{j // 7 + 1} {j} . A C . {'.' if j % 10 else 'low'} . GT {' '.join(row)}"
        for j, row in enumerate(calls)
    ]
    convert_genotypes(write_vcf(tmp_path / "a.vcf", "abcde", *sites), tmp_path / "converted")
    converted = read_genotypes(tmp_path / "converted").dosages()
    np.testing.assert_array_equal(converted, dosages[:, np.arange(60) % 10 > 0])
    assert reading_counts(tmp_path / "converted")["sites_failing_vcf_filter"] == 6
    sites[46] = sites[46][:-4]
    with pytest.raises(InputError, match="site 47: truncated or malformed"):
        read_genotypes(write_vcf(tmp_path / "a.vcf", "abcde", *sites))
