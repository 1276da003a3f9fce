"""Draw each method's ROC curve."""

from genesieve.jobs import Job, run

from genesieve.expression.figures.accuracy import draw_roc
from genesieve.plotting import save_figure
from genesieve.results import read_result


def main(job: Job) -> None:
    roc, metrics = read_result(job.input.roc), read_result(job.input.metrics)
    save_figure(draw_roc(roc, metrics, title=job.params.title), job.output.roc)


if __name__ == "__main__":
    run(main)
