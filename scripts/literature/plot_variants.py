"""Draw the most cited variants and their genes."""

from genesieve.jobs import Job, run

from genesieve.literature.figures import draw_variants
from genesieve.literature.study.saved import read_saved
from genesieve.plotting import save_figure


def main(job: Job) -> None:
    variants, genes = read_saved(job.input.variants), read_saved(job.input.genes)
    save_figure(draw_variants(variants, genes, job.params.title), job.output.figure)


if __name__ == "__main__":
    run(main)
