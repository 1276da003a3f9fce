"""Fit the best model in each fold and to all rows, on Spark."""

from genesieve.jobs import Job, run
from genesieve.literature.best.on_spark import describe_corpus, train_best
from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.evaluation.splits import held_out_table, make_folds
from genesieve.literature.spark.context import spark_context
from genesieve.literature.study.checks import check_study
from genesieve.results import write_table


def main(job: Job) -> None:
    corpus, seed = Corpus.open(job.input.corpus), job.params.seed
    check_study(corpus.rows, **job.params.preflight)
    folds = make_folds(corpus.rows, job.params.splits, seed=seed)
    with spark_context(threads=job.threads, **job.params.spark) as context:
        described = describe_corpus(context, corpus, job.output.features)
        probabilities = train_best(context, described, folds, job.output.model, seed=seed)
    write_table(held_out_table(corpus.rows, "best", folds, probabilities), job.output.held_out)


if __name__ == "__main__":
    run(main)
