"""Draw the paper's simulation study."""

from genesieve.jobs import Job, run

from genesieve.expression.figures.accuracy import (
    draw_contest,
    draw_simulated_auc,
    draw_simulated_roc,
)
from genesieve.plotting import save_figure
from genesieve.results import read_result


def main(job: Job) -> None:
    title = job.params.title
    save_figure(draw_contest(read_result(job.input.contest), title=title), job.output.contest)
    save_figure(draw_simulated_roc(read_result(job.input.roc), title=title), job.output.roc)
    save_figure(draw_simulated_auc(read_result(job.input.runs), title=title), job.output.auc)


if __name__ == "__main__":
    run(main)
