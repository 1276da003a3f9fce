"""Draw the best-supported genes, and the overlap of each pair of studies."""

from genesieve.jobs import Job, run

from genesieve.evidence.figures import draw_overlap, draw_support
from genesieve.plotting import save_figure
from genesieve.results import read_result


def main(job: Job) -> None:
    genes = read_result(job.input.genes, text=["gene"])
    save_figure(draw_support(genes, job.params.studies, job.params.title), job.output.support)
    save_figure(draw_overlap(read_result(job.input.overlap), job.params.title), job.output.overlap)


if __name__ == "__main__":
    run(main)
