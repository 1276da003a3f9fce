"""Fit the best model in each fold and to all rows, on Spark."""

from genesieve.jobs import Job, run

from genesieve.literature.best.on_spark import describe_corpus, train_best
from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.evaluation.splits import held_out_table, make_folds
from genesieve.literature.linking.roles import read_roles
from genesieve.literature.spark.tasks import context_for
from genesieve.results import write_table

ROWS_A_SECOND = 1500


def main(job: Job) -> None:
    corpus, seed = Corpus.open(job.input.corpus), job.params.seed
    folds = make_folds(corpus.rows, job.params.splits, seed=seed)
    roles = read_roles(job.params.roles) if job.params.roles else None
    seconds = (1 + len(folds)) * len(corpus.rows) / ROWS_A_SECOND + corpus.megabytes() / 10
    with context_for(seconds, threads=job.threads, **job.params.spark) as context:
        described = describe_corpus(context, corpus, job.output.features)
        probabilities = train_best(
            context, described, folds, job.output.model, seed=seed, roles=roles
        )
    write_table(held_out_table(corpus.rows, "best", folds, probabilities), job.output.held_out)


if __name__ == "__main__":
    run(main)
