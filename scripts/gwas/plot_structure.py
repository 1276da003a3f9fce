"""Draw a cohort's principal components and relatives."""

from genesieve.jobs import Job, run

from genesieve.gwas.figures.diagnostics import structure_figure
from genesieve.gwas.study.saved import read_saved
from genesieve.plotting import save_figure


def main(job: Job) -> None:
    samples, relatives = read_saved(job.input.samples), read_saved(job.input.relatives)
    figure = structure_figure(samples[samples["used"]], relatives, title=job.params.title)
    save_figure(figure, job.output.figure)


if __name__ == "__main__":
    run(main)
