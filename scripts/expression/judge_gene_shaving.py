"""Set the paper's claims beside what a comparison measured."""

from genesieve.jobs import Job, run

from genesieve.expression.paper.claims import comparison_claims
from genesieve.results import read_result, write_claims

_TABLES = ("genes", "metrics", "network")


def main(job: Job) -> None:
    tables = {name: read_result(path) for name, path in job.input.items() if name in _TABLES}
    claims = comparison_claims(
        **tables, is_colon=job.params.is_colon, is_simulated=job.params.is_simulated
    )
    write_claims(claims, job.output.claims)


if __name__ == "__main__":
    run(main)
