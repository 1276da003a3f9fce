"""Describe the protein network among each list's genes."""

from genesieve.jobs import Job, run

from genesieve.expression.settings import Network
from genesieve.expression.study.network import describe_lists, read_gene_network
from genesieve.results import read_result, write_table


def main(job: Job) -> None:
    genes = read_result(job.input.genes, text=["gene", "symbol"])
    network = read_gene_network(Network(**job.params.network), genes)
    statistics, edges = describe_lists(network, genes, seed=job.params.seed)
    write_table(statistics, job.output.statistics)
    write_table(edges, job.output.edges)


if __name__ == "__main__":
    run(main)
