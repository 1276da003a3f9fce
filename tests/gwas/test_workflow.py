import numpy as np
import pytest

from genesieve.results import read_result, read_summary
from tests.gwas.cohorts import plink2, two_populations, write_bed, write_traits
from tests.gwas.test_formats import snapshot

N, P = 301, 600
HEIGHT = "height ($cm$)"


@pytest.fixture
def cohort(tmp_path):
    dosages, population = two_populations(N, P, seed=0)
    random = np.random.default_rng(1)
    (tmp_path / "inputs").mkdir()
    for chrom, snps in ((1, range(400)), (2, range(400, P))):
        columns = {"chromosome": [str(chrom)] * len(snps), "sid": [f"rs{snp}" for snp in snps]}
        write_bed(tmp_path / f"inputs/chr{chrom}.bed", dosages[:, snps], **columns)
    age = random.normal(50, 9, N)
    height = 170 + 6 * dosages[:, 450] + 5 * population + 0.2 * age + random.normal(0, 3, N)
    ill = 3 * (dosages[:, 7] - dosages[:, 7].mean()) > random.logistic(size=N)
    height[:3] = -9
    write_traits(tmp_path / "inputs/my traits.tsv", **{HEIGHT: height, "ill": ill + 1, "age": age})
    (tmp_path / "inputs/genes.gtf").write_text(
        "".join(
            f"chr{chrom}\t.\tgene\t{start}\t{start + 5000}\t.\t+\t.\t"
            f'gene_id "g{name}"; gene_name "{name}";\n'
            for chrom, start, name in (
                (1, 6000, "Ill1"),
                (1, 300_000, "Far1"),
                (2, 53_000, "Tall1"),
            )
        )
    )
    return {
        "genotypes": "inputs/chr*.bed",
        "phenotypes": "inputs/my traits.tsv",
        "traits": [HEIGHT, "ill"],
        "covariates": ["age"],
        "genes": "inputs/genes.gtf",
    }


def test_a_users_study_from_files_to_figures(run_workflow, tmp_path, cohort):
    inputs = tmp_path / "inputs"
    plink2(inputs, "--bfile chr2 --export vcf bgz --out new2")
    plink2(inputs, "--bfile chr1 --export vcf --out new1")
    new = ["inputs/new1.vcf", "inputs/new2.vcf.gz"]
    cohort["predict"] = {"genotypes": new, "phenotypes": cohort["phenotypes"]}
    for path in (*inputs.iterdir(), inputs):
        path.chmod(0o555)
    before = snapshot(inputs)
    run_workflow(tmp_path, {"gwas": {"my study": cohort}}, cores=2)
    assert snapshot(inputs) == before

    folder = tmp_path / "results/gwas/my study"
    selected, summary = read_result(folder / "selected.tsv"), read_summary(folder / "summary.tsv")
    assert selected[["trait", "snp"]].to_numpy().tolist() == [[HEIGHT, "rs450"], ["ill", "rs7"]]
    assert (selected["marginal_neg_log10_p"] > 10).all()
    assert selected[["gene", "gene_distance"]].to_numpy().tolist() == [["Tall1", 2000], ["Ill1", 0]]
    sets = read_result(folder / "credible_sets.tsv")
    assert sets[["trait", "set", "snp"]].to_numpy().tolist() == [
        [HEIGHT, 1, "rs450"],
        ["ill", 1, "rs7"],
    ]
    evidence = read_result(folder / "gene_evidence.tsv").set_index("symbol")["supported"]
    assert evidence.to_dict() == {"Tall1": True, "Ill1": True, "Far1": False}
    assert read_result(folder / "claims.tsv").empty
    assert "The strongest is rs450 near Tall1" in (folder / "study.html").read_text()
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
    for rule in ("convert_genotypes", "describe_cohort"):
        assert f"rule {rule}" not in planned


def test_truncated_bed_stops_the_first_job_with_a_plain_message(run_workflow, tmp_path, cohort):
    bed = tmp_path / "inputs/chr2.bed"
    bed.write_bytes(bed.read_bytes()[:-100])
    result = run_workflow(tmp_path, {"gwas": {"s": cohort}}, check=False)
    assert result.returncode
    assert "genesieve: inputs/chr2.bed: 15,103 bytes" in result.stdout
    assert "rule select_snps" not in result.stdout
