"""Give the colon array's rows their accessions and symbols."""

from genesieve.jobs import Job, run

from genesieve.expression.paper.public import colon_annotation
from genesieve.results import write_table


def main(job: Job) -> None:
    annotation = colon_annotation(
        probes=job.input.probes, accessions=job.input.accessions, symbols=job.input.symbols
    )
    write_table(annotation, job.output.annotation)


if __name__ == "__main__":
    run(main)
