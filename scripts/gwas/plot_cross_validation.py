"""Draw the cross-validation curve of one fit."""

from genesieve.jobs import Job, run

from genesieve.gwas.figures.diagnostics import cross_validation_figure
from genesieve.gwas.study.saved import read_saved
from genesieve.plotting import save_figure


def main(job: Job) -> None:
    title = f"{job.params.title}, {job.params.model}"
    figure = cross_validation_figure(read_saved(job.input.curve), title=title)
    save_figure(figure, job.output.figure)


if __name__ == "__main__":
    run(main)
