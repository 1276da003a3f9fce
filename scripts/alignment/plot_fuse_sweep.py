"""Draw the sweep of FUSE's settings."""

from genesieve.jobs import Job, run

from genesieve.alignment.figures import plot_sweep
from genesieve.plotting import save_figure
from genesieve.results import read_result


def main(job: Job) -> None:
    save_figure(plot_sweep(read_result(job.input.sweep), job.params.title), job.output.sweep)


if __name__ == "__main__":
    run(main)
