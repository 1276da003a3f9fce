"""Compare FUSE's predicted associations with sequence and with GO."""

from genesieve.jobs import Job, run

from genesieve.alignment.fuse.factors import Associations, Factors
from genesieve.alignment.paper.associations import classify_pairs, cumulative_agreement
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import References
from genesieve.results import write_table


def main(job: Job) -> None:
    problem, references = Problem.load(job.input.problem), References.load(job.input.references)
    associations = Associations(Factors.load(job.input.factors), top=job.params.top)
    write_table(classify_pairs(problem, associations), job.output.classes)
    write_table(cumulative_agreement(problem, associations, references.terms), job.output.agreement)


if __name__ == "__main__":
    run(main)
