"""Transfer GO terms from hits and neighbours, and test the transfer on known terms."""

from genesieve.jobs import Job, run

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.findings.annotations import transfer_annotations
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import References
from genesieve.results import write_table


def main(job: Job) -> None:
    problem, references = Problem.load(job.input.problem), References.load(job.input.references)
    labels = problem.read_clusters(job.input.clusters)
    transferred, precision = transfer_annotations(Hits(problem), labels, references.lineages)
    write_table(transferred, job.output.transferred, digits=4)
    write_table(precision, job.output.precision, digits=4)


if __name__ == "__main__":
    run(main)
