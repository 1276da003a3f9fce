"""Find which genes have a variant that its row's text mentions."""

from genesieve.jobs import Job, run

from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.spark.tasks import context_for
from genesieve.literature.study.row_genes import row_gene_evidence
from genesieve.results import write_table

MEGABYTES_A_SECOND = 4


def main(job: Job) -> None:
    corpus = Corpus.open(job.input.corpus)
    seconds = corpus.megabytes() / MEGABYTES_A_SECOND
    with context_for(seconds, threads=job.threads, **job.params.spark) as context:
        write_table(row_gene_evidence(context, corpus, job.params.proteins), job.output.genes)


if __name__ == "__main__":
    run(main)
