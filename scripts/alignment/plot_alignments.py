"""Draw the quality and coverage of a study's alignments."""

from genesieve.alignment.figures import plot_coverage, plot_quality
from genesieve.jobs import Job, run
from genesieve.plotting import save_figure
from genesieve.results import read_result


def main(job: Job) -> None:
    metrics = read_result(job.input.metrics, text=["method"])
    coverage = read_result(job.input.coverage, text=["method"])
    save_figure(plot_quality(metrics, job.params.title), job.output.quality)
    save_figure(plot_coverage(coverage, job.params.title), job.output.coverage)


if __name__ == "__main__":
    run(main)
