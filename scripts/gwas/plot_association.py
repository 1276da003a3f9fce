"""Draw the Manhattan and QQ plots of one trait."""

from genesieve.jobs import Job, run

from genesieve.gwas.figures.association import association_figure
from genesieve.gwas.study.saved import read_saved
from genesieve.plotting import save_figure
from genesieve.results import read_summary


def main(job: Job) -> None:
    trait, selected = job.params.trait["name"], read_saved(job.input.selected)
    figure = association_figure(
        read_saved(job.input.tests),
        selected[selected["trait"] == trait],
        read_summary(job.input.summary),
        title=f"{job.params.title}, {trait}",
    )
    save_figure(figure, job.output.figure)


if __name__ == "__main__":
    run(main)
