"""Draw estimated against true effects."""

from genesieve.jobs import Job, run

from genesieve.gwas.figures.diagnostics import effects_figure
from genesieve.gwas.study.saved import compare_with_truth, read_saved
from genesieve.plotting import save_figure


def main(job: Job) -> None:
    truth = compare_with_truth(read_saved(job.input.selected), read_saved(job.input.effects))
    save_figure(effects_figure(truth, title=job.params.title), job.output.figure)


if __name__ == "__main__":
    run(main)
