"""Tune and fit the article's MLlib model in each fold, and score the rows held out."""

from genesieve.jobs import Job, run

import pandas as pd

from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.evaluation.splits import held_out_table, make_folds
from genesieve.literature.paper.article import evaluate_article
from genesieve.literature.spark.context import spark_context
from genesieve.results import write_table

# From this size on, Java's optimising compiler saves more time than it takes.
LARGE_CORPUS_BYTES = 8 * 2**20


def main(job: Job) -> None:
    cleaned, seed = Corpus.open(job.input.cleaned), job.params.seed
    folds = make_folds(cleaned.rows, job.params.splits, seed=seed)
    large = sum(shard.path.stat().st_size for shard in cleaned.shards()) > LARGE_CORPUS_BYTES
    with spark_context(threads=job.threads, long_running=large, **job.params.spark) as context:
        probabilities, penalties = evaluate_article(
            context, cleaned, folds, words=job.params.words, seed=seed
        )
    write_table(held_out_table(cleaned.rows, "article", folds, probabilities), job.output.held_out)
    names = pd.DataFrame([(fold.split, fold.number) for fold in folds], columns=["split", "fold"])
    write_table(names.assign(reg_param=penalties), job.output.penalties)


if __name__ == "__main__":
    run(main)
