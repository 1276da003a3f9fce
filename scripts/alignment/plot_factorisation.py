"""Draw FUSE's factorisation."""

from genesieve.jobs import Job, run

from genesieve.alignment.figures import plot_factorisation
from genesieve.plotting import save_figure
from genesieve.results import read_result


def main(job: Job) -> None:
    convergence, classes, agreement = map(
        read_result, (job.input.convergence, job.input.classes, job.input.agreement)
    )
    figure = plot_factorisation(convergence, classes, agreement, job.params.title)
    save_figure(figure, job.output.factorisation)


if __name__ == "__main__":
    run(main)
