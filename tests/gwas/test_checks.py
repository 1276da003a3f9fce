"""What is refused before any genotypes are converted."""

from types import SimpleNamespace

import numpy as np
import pytest

from genesieve.errors import InputError
from genesieve.gwas import memory
from genesieve.gwas.layout import Layout
from genesieve.gwas.settings import Study
from genesieve.gwas.study.checks import check_files
from tests.gwas.cohorts import plink2, random_dosages, write_bed, write_traits

N, P = 30, 12


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Cohorts a and b have the same samples, and c others."""
    folder = tmp_path_factory.mktemp("formats")
    for name, prefix in zip("abc", "sso", strict=True):
        ids = [f"{prefix}{i}" for i in range(N)]
        write_bed(folder / f"{name}.bed", random_dosages(N, P, seed=0), iid=ids)
        plink2(folder, f"--bfile {name} --make-pgen --export vcf bgen-1.2 --out {name}")
    write_traits(folder / "traits.tsv", y=np.arange(N) / 7)
    (folder / "weights.csv").write_text("snp,weight\nrs11,inf\n")
    return folder


def check(folder, *files, **settings):
    genotypes = [folder / file for file in files]
    check_files(
        Study(genotypes=genotypes, phenotypes=folder / "traits.tsv", traits="y", **settings)
    )


@pytest.mark.parametrize("ending", ["bed", "pgen", "vcf", "bgen"])
def test_wrong_input_is_found_in_every_format(folder, ending):
    a, b, c = (f"{name}.{ending}" for name in "abc")
    check(folder, a, b, k=2 * P)
    with pytest.raises(InputError, match="k is 25, but the genotypes have only 24 SNPs"):
        check(folder, a, b, k=2 * P + 1)
    with pytest.raises(InputError, match=r"traits\.tsv: no samples in common"):
        check(folder, c)
    with pytest.raises(InputError, match=f"{c}: no samples in common with the first"):
        check(folder, a, c)
    with pytest.raises(InputError, match="line 2, column 'weight': 'inf' is infinite"):
        check(folder, a, weights=str(folder / "weights.csv"))


def test_pvar_that_does_not_match_is_found_in_a_later_file(folder, tmp_path):
    for ending in ("pgen", "psam"):
        (tmp_path / f"b.{ending}").symlink_to(folder / f"b.{ending}")
    lines = (folder / "b.pvar").read_text().splitlines(keepends=True)
    (tmp_path / "b.pvar").write_text("".join(lines[:-1]))
    with pytest.raises(InputError, match=r"b\.pgen: cannot be read with its \.pvar"):
        check(folder, "a.pgen", tmp_path / "b.pgen")


def test_declared_memory_follows_the_number_of_variants(tmp_path):
    bed = write_bed(tmp_path / "a.bed", random_dosages(4, 1000, seed=0))
    layout = Layout({"s": Study(genotypes=bed, traits="y")}, lambda name, study: name)
    declared = memory.for_cohort(layout, per_million_snps=10**6)
    assert declared(SimpleNamespace(study="s"), 1) == memory.BASE + 1000
    assert declared(SimpleNamespace(study="s"), 2) == 2 * (memory.BASE + 1000)
