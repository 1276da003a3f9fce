"""Convert one genotype file for memory mapping."""

from genesieve.jobs import Job, run

from genesieve.gwas.genotypes.reading import convert_genotypes


def main(job: Job) -> None:
    convert_genotypes(
        job.input.source[0],
        job.output.folder,
        snp_map=job.params.snp_map,
        rounded=job.params.dosages == "round",
    )


if __name__ == "__main__":
    run(main)
