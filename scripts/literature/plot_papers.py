"""Draw the rows by class, gene and variation."""

from genesieve.jobs import Job, run

from genesieve.literature.figures import draw_exploration
from genesieve.literature.study.saved import read_saved
from genesieve.plotting import save_figure


def main(job: Job) -> None:
    classes, genes, variations = map(read_saved, job.input.tables)
    save_figure(draw_exploration(classes, genes, variations, job.params.title), job.output.figure)


if __name__ == "__main__":
    run(main)
