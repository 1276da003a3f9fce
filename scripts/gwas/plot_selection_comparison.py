"""Draw the true and false positives of a simulation experiment."""

from genesieve.jobs import Job, run

from genesieve.gwas.figures.diagnostics import comparison_figure
from genesieve.gwas.study.saved import read_saved
from genesieve.plotting import save_figure


def main(job: Job) -> None:
    figure = comparison_figure(read_saved(job.input.comparison), title=job.params.title)
    save_figure(figure, job.output.figure)


if __name__ == "__main__":
    run(main)
