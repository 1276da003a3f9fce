"""Draw PMI against sharing a class."""

from genesieve.jobs import Job, run

from genesieve.literature.figures import draw_pmi
from genesieve.literature.study.saved import read_saved
from genesieve.plotting import save_figure


def main(job: Job) -> None:
    pairs, genes = read_saved(job.input.pairs), read_saved(job.input.genes)
    save_figure(draw_pmi(pairs, genes, job.params.title), job.output.figure)


if __name__ == "__main__":
    run(main)
