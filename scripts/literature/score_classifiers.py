"""Score every model on the same held-out rows."""

from genesieve.jobs import Job, run

import pandas as pd

from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.evaluation.scoring import (
    calibration_table,
    confusion_table,
    judge_rows,
    metrics_table,
    prior_out_of_fold,
)
from genesieve.literature.study.saved import read_saved
from genesieve.results import write_table


def main(job: Job) -> None:
    rows = Corpus.open(job.input.corpus).rows
    article, best = read_saved(job.input.article), read_saved(job.input.best)
    out_of_fold = pd.concat([prior_out_of_fold(rows, article), article, best], ignore_index=True)
    judged = judge_rows(out_of_fold, rows)
    write_table(out_of_fold, job.output.out_of_fold)
    write_table(metrics_table(judged), job.output.metrics)
    write_table(confusion_table(judged), job.output.confusion)
    write_table(calibration_table(judged), job.output.calibration)


if __name__ == "__main__":
    run(main)
