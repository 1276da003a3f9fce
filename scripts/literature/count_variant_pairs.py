"""Count on Spark how often a gene's variants share a document, and test what that predicts."""

from genesieve.jobs import Job, run

from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.pmi.auc import associate
from genesieve.literature.pmi.cooccurrence import variant_pmi
from genesieve.literature.spark.tasks import context_for
from genesieve.literature.study.saved import read_saved
from genesieve.results import write_table

ROWS_A_SECOND = 5000


def main(job: Job) -> None:
    cleaned, variants = Corpus.open(job.input.cleaned), read_saved(job.input.variants)
    with context_for(
        len(cleaned.rows) / ROWS_A_SECOND, threads=job.threads, **job.params.spark
    ) as context:
        pairs, variants = variant_pmi(context, cleaned, variants, count=job.params.counted)
    write_table(pairs, job.output.pairs)
    write_table(variants, job.output.variants)
    write_table(associate(pairs, variants, seed=job.params.seed), job.output.genes)


if __name__ == "__main__":
    run(main)
