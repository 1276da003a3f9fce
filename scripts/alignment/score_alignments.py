"""Measure a study's alignments."""

from pathlib import Path

from genesieve.jobs import Job, run

from genesieve.alignment.evaluation.measures import coverage, score_alignments
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import References
from genesieve.results import write_table


def main(job: Job) -> None:
    problem, references = Problem.load(job.input.problem), References.load(job.input.references)
    alignments = {
        Path(path).parent.name: problem.read_clusters(path)
        for path in [*job.input.clusters, job.input.baseline]
    }
    alignments |= references.peers
    write_table(score_alignments(problem, alignments, references), job.output.metrics)
    write_table(coverage(problem, alignments), job.output.coverage)


if __name__ == "__main__":
    run(main)
