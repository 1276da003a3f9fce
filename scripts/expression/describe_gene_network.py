"""Describe the protein network among each list's genes."""

from genesieve.expression.study.network import describe_lists, read_network
from genesieve.jobs import Job, run
from genesieve.results import read_result, write_table


def main(job: Job) -> None:
    network = read_network(
        job.input.links, info=job.input.get("info"), min_score=job.params.network["min_score"]
    )
    genes = read_result(job.input.genes, text=["gene", "symbol"])
    statistics, edges = describe_lists(network, genes, seed=job.params.seed)
    write_table(statistics, job.output.statistics)
    write_table(edges, job.output.edges)


if __name__ == "__main__":
    run(main)
