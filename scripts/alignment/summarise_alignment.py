"""Write a study's summary and claims."""

from genesieve.alignment.paper.claims import judge_claims
from genesieve.jobs import Job, run
from genesieve.results import read_result, read_summary, write_claims, write_summary


def main(job: Job) -> None:
    tables = {
        name: read_result(path, text=["method", "species", "protein"])
        for name, path in job.input.items()
        if name not in ("counts", "code")
    }
    summary: dict[str, object] = {}
    for path in job.input.counts:
        summary |= read_summary(path)
    if "convergence" in tables:
        ranks = tables["coclusters"].groupby("species")["rank"].first()
        summary["NMTF ranks"] = [f"{species} {rank}" for species, rank in ranks.items()]
        summary["NMTF iterations"] = len(tables["convergence"])
    write_summary(summary, job.output.summary)
    write_claims(judge_claims(tables), job.output.claims)


if __name__ == "__main__":
    run(main)
