"""Add kernel CCA and the paper's other scores to each contrast of two groups."""

import shutil
from pathlib import Path

from genesieve.jobs import Job, run

from genesieve.expression.kcca.estimator import KernelCCA
from genesieve.expression.study.shaving import add_kernel_cca
from genesieve.expression.study.stored import load_prepared, load_tests
from genesieve.results import write_summary, write_table


def main(job: Job) -> None:
    tested, summary = load_tests(job.input.tests)
    tables, of_kernel_cca = add_kernel_cca(
        tested,
        load_prepared(job.input.prepared),
        KernelCCA(**job.params.model),
        permutations=job.params.permutations,
        fdr=job.params.fdr,
        seed=job.params.seed,
    )
    paths = [Path(job.output.by_contrast, name, "genes.tsv") for name in tables]
    for genes, path in zip(tables.values(), paths, strict=True):
        path.parent.mkdir(parents=True)
        write_table(genes, path, digits=10)
    shutil.copyfile(paths[0], job.output.genes)
    write_summary(summary | of_kernel_cca, job.output.summary)


if __name__ == "__main__":
    run(main)
