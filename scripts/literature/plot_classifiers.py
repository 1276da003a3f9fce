"""Draw the classifiers' scores, confusion matrices and calibration."""

from genesieve.jobs import Job, run

from genesieve.literature.figures import draw_calibration, draw_confusion, draw_scores
from genesieve.literature.study.saved import read_saved
from genesieve.plotting import save_figure


def main(job: Job) -> None:
    title = job.params.title
    save_figure(draw_scores(read_saved(job.input.metrics), title), job.output.scores)
    save_figure(draw_confusion(read_saved(job.input.confusion), title), job.output.confusion)
    save_figure(draw_calibration(read_saved(job.input.calibration), title), job.output.calibration)


if __name__ == "__main__":
    run(main)
