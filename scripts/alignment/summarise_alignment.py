"""Write a study's summary and claims."""

from genesieve.jobs import Job, run

from genesieve.alignment.paper.claims import judge_claims
from genesieve.results import read_result, read_summary, write_claims, write_summary


def main(job: Job) -> None:
    text = ["method", "protein"]
    tables = {name: read_result(job.input[name], text=text) for name in job.params.tables}
    summary: dict[str, object] = {}
    for path in job.input.counts:
        summary |= read_summary(path)
    if "convergence" in tables:
        coclusters = read_result(job.input.coclusters, text=["species"])
        ranks = coclusters.groupby("species")["rank"].first()
        summary |= {f"{species}_nmtf_rank": rank for species, rank in ranks.items()}
        summary["nmtf_iterations"] = len(tables["convergence"])
    write_summary(summary, job.output.summary)
    write_claims(judge_claims(tables, job.params.data), job.output.claims)


if __name__ == "__main__":
    run(main)
