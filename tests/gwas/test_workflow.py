import numpy as np
import pytest

from genesieve.results import read_result, read_summary
from tests.gwas.cohorts import plink2, two_populations, write_bed, write_traits

N, P = 301, 600
HEIGHT = "height ($cm$)"


@pytest.fixture
def cohort(tmp_path):
    dosages, population = two_populations(N, P, seed=0)
    random = np.random.default_rng(1)
    for chrom, snps in ((1, range(400)), (2, range(400, P))):
        columns = {"chromosome": [str(chrom)] * len(snps), "sid": [f"rs{snp}" for snp in snps]}
        write_bed(tmp_path / f"chr{chrom}.bed", dosages[:, snps], **columns)
    age = random.normal(50, 9, N)
    height = 170 + 6 * dosages[:, 450] + 5 * population + 0.2 * age + random.normal(0, 3, N)
    ill = 3 * (dosages[:, 7] - dosages[:, 7].mean()) > random.logistic(size=N)
    height[:3] = -9
    write_traits(tmp_path / "my traits.tsv", **{HEIGHT: height, "ill": ill + 1, "age": age})
    return {
        "genotypes": "chr*.bed",
        "phenotypes": "my traits.tsv",
        "traits": [HEIGHT, "ill"],
        "covariates": ["age"],
        "max_k": 3,
    }


def test_a_users_study_from_files_to_figures(run_workflow, tmp_path, cohort):
    plink2(tmp_path, "--bfile chr2 --export vcf bgz --out new2")
    plink2(tmp_path, "--bfile chr1 --export vcf --out new1")
    cohort["predict"] = {"genotypes": ["new1.vcf", "new2.vcf.gz"], "phenotypes": "my traits.tsv"}
    run_workflow(tmp_path, {"gwas": {"my study": cohort}}, cores=2)

    folder = tmp_path / "results/gwas/my study"
    selected, summary = read_result(folder / "selected.tsv"), read_summary(folder / "summary.tsv")
    assert selected[["trait", "snp"]].to_numpy().tolist() == [[HEIGHT, "rs450"], ["ill", "rs7"]]
    assert (selected["marginal_neg_log10_p"] > 10).all()
    assert summary["ill: family"] == "bernoulli"
    assert summary[f"{HEIGHT}: samples_left_out_no_value"] == "3"
    assert 0.7 < float(summary[f"{HEIGHT}: genomic_inflation"]) < 1.3
    assert float(summary["ill: new_cohort_auc_of_score"]) > 0.75
    assert summary["new_samples_with_ids_of_training_samples"] == str(N)
    assert len(read_result(folder / "predictions.tsv")) == 2 * N
    assert len(list((folder / "figures").glob("*.png"))) == 5

    cohort["max_k"] = 4
    planned = run_workflow(tmp_path, {"gwas": {"my study": cohort}}, "--dry-run").stdout
    assert "rule select_snps" in planned
    for rule in ("convert_genotypes", "describe_cohort", "associate_snps"):
        assert f"rule {rule}" not in planned


def test_truncated_bed_stops_the_first_job_with_a_plain_message(run_workflow, tmp_path, cohort):
    bed = tmp_path / "chr2.bed"
    bed.write_bytes(bed.read_bytes()[:-100])
    result = run_workflow(tmp_path, {"gwas": {"s": cohort}}, check=False)
    assert result.returncode
    assert "genesieve: chr2.bed: 15,103 bytes" in result.stdout
    assert "rule select_snps" not in result.stdout
