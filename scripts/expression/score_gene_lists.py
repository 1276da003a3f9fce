"""Score each method against the known truth."""

from genesieve.jobs import Job, run

from genesieve.expression.inputs.truth import read_truth
from genesieve.expression.study.evaluate import score_methods
from genesieve.results import read_result, write_table


def main(job: Job) -> None:
    genes = read_result(job.input.genes, text=["gene"])
    truth = read_truth(job.params.truth.replace("{study}", job.wildcards.study), genes["gene"])
    metrics, roc = score_methods(genes, truth)
    write_table(metrics, job.output.metrics)
    write_table(roc, job.output.roc)


if __name__ == "__main__":
    run(main)
