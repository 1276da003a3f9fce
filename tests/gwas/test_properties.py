"""The lists beside genotype files, and the matching of alleles, on generated input."""

import numpy as np
import pandas as pd
import pgenlib
import pytest
from bgen import BgenWriter
from hypothesis import given, settings
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.gwas import Genotypes, read_genotypes
from genesieve.gwas.genotypes.formats.plink import read_variants
from genesieve.gwas.genotypes.reading import read_samples
from genesieve.gwas.scores.alleles import COUNTS_OTHER_ALLELE, match_alleles

NAMES = st.one_of(
    st.sampled_from(["007", "1e5", "NA", "nan", "-9", "1.50", "TRUE", "=A1"]),
    st.text("aZ09_:;,'\"#é-", min_size=1, max_size=5).filter(lambda name: name[0] != "#"),
)
SEXES = {"1": 1, "2": 2, "0": 0, "M": 1, "f": 2, "NA": 0, "-9": 0}
SAMPLES = st.lists(
    st.tuples(NAMES, NAMES, st.sampled_from(list(SEXES)), NAMES),
    min_size=1,
    max_size=5,
    unique_by=lambda row: row[:2],
)
ALLELES = st.lists(st.sampled_from(["A", "C", "G", "T", "AT"]), min_size=2, max_size=2, unique=True)
VARIANTS = st.lists(
    st.tuples(st.sampled_from(["1", "22", "X"]), NAMES, st.integers(0, 2**31 - 2), ALLELES),
    min_size=1,
    max_size=5,
)
STYLES = st.fixed_dictionaries(
    {
        "start": st.sampled_from(["", "\ufeff"]),
        "gap": st.sampled_from(["\t", " ", "   ", " \t"]),
        "newline": st.sampled_from(["\n", "\r\n", " \n"]),
        "last": st.sampled_from(["", "\n", "\n\n"]),
    }
)
COMPLEMENT = str.maketrans("ACGT", "TGCA")

few = settings(max_examples=25)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lists")


def write(path, rows, *, start, gap, newline, last):
    text = start + newline.join(gap.join(map(str, row)) for row in rows) + last
    path.write_bytes(text.encode())


def assert_samples(found, rows):
    expected = [[fid, iid, SEXES[sex], trait] for fid, iid, sex, trait in rows]
    assert found[["fid", "iid", "sex", "PHENO1"]].to_numpy().tolist() == expected


@few
@given(rows=SAMPLES, style=STYLES)
def test_fam(folder, rows, style):
    (folder / "a.bed").touch()
    write(folder / "a.fam", [(*row[:2], 0, 0, *row[2:]) for row in rows], **style)
    assert_samples(read_samples(folder / "a.bed"), rows)


@few
@given(rows=SAMPLES, style=STYLES, n_comments=st.integers(0, 2))
def test_psam(folder, rows, style, n_comments):
    (folder / "a.pgen").touch()
    header = [("##made", "by", "hand")] * n_comments + [("#FID", "IID", "SEX", "PHENO1")]
    write(folder / "a.psam", header + rows, **style)
    assert_samples(read_samples(folder / "a.pgen"), rows)


@few
@given(rows=SAMPLES, style=STYLES)
def test_sample(folder, rows, style):
    bgen = folder / f"{len(rows)}.bgen"
    if not bgen.exists():
        BgenWriter(str(bgen), len(rows)).close()
    header = [("ID_1", "ID_2", "sex", "PHENO1"), (0, 0, "D", "P")]
    write(bgen.with_suffix(".sample"), header + rows, **style)
    assert_samples(read_samples(bgen), rows)


def assert_variants(found, rows):
    expected = [[chrom, snp, pos, *alleles, False] for chrom, snp, pos, alleles in rows]
    assert found.to_numpy().tolist() == expected


@few
@given(rows=VARIANTS, style=STYLES, centimorgans=st.sampled_from([(), (0,), (1.5,)]))
def test_bim(folder, rows, style, centimorgans):
    fields = [(chrom, snp, *centimorgans, pos, *alleles) for chrom, snp, pos, alleles in rows]
    write(folder / "a.bim", fields, **style)
    assert_variants(read_variants(folder / "a.bed"), rows)


@few
@given(rows=VARIANTS, style=STYLES)
def test_pvar(folder, rows, style):
    with pgenlib.PgenWriter(bytes(folder / "b.pgen"), 1, len(rows), False) as writer:
        writer.append_biallelic_batch(np.ones((len(rows), 1), np.int8))
    (folder / "b.psam").write_text("#IID\ns\n")
    fields = [(chrom, pos, snp, *alleles) for chrom, snp, pos, alleles in rows]
    header = ("#CHROM", "POS", "ID", "REF", "ALT")
    write(folder / "b.pvar", [header, *fields], **style)
    try:
        snps = read_genotypes(folder / "b.pgen").snps
    except InputError:  # pgenlib is as strict as plink2
        assert style["start"] or style["last"] == "\n\n"
    else:
        assert_variants(snps, rows)


@given(
    changes=st.lists(
        st.tuples(st.sampled_from(["AC", "AG", "TC", "GT"]), *[st.booleans()] * 4),
        min_size=1,
        max_size=8,
    ),
    random=st.randoms(),
)
def test_matched_snps_count_the_effect_allele_after_any_relabelling(changes, random):
    copies = np.array([[random.randrange(3) for _ in changes] for _ in range(6)], float)
    columns = ["snp", "chrom", "pos", "effect_allele", "other_allele"]
    wanted, offered = [], []
    for j, (alleles, swapped, flipped, renamed, absent) in enumerate(changes):
        wanted.append((f"rs{j}", "X", j + 1, *alleles))
        seen = alleles.translate(COMPLEMENT if flipped else {})[:: -1 if swapped else 1]
        label = (f"v{j}", "chr23", j + 1) if renamed else (f"rs{j}", "X", j + 100)
        label = (f"other{j}", "1", j + 1) if absent else label
        offered.append(((*label, *seen), 2 - copies[:, j] if swapped else copies[:, j]))
    random.shuffle(offered)
    labels, dosages = zip(*offered, strict=True)
    genotypes = Genotypes.from_dosages(
        np.transpose(dosages), snps=pd.DataFrame(labels, columns=columns)
    )
    matches = match_alleles(pd.DataFrame(wanted, columns=columns).assign(frequency=0.3), genotypes)

    found = (matches["column"] >= 0).to_numpy()
    assert list(found) == [not absent for *_, absent in changes]
    counted = genotypes.dosages()[:, matches["column"]]
    counted = np.where(matches["outcome"].isin(COUNTS_OTHER_ALLELE), 2 - counted, counted)
    np.testing.assert_array_equal(counted[:, found], copies[:, found])
