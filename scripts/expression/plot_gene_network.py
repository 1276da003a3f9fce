"""Draw the protein network among the listed genes."""

from genesieve.jobs import Job, run

from genesieve.expression.figures.network import draw_network
from genesieve.plotting import save_figure
from genesieve.results import read_result


def main(job: Job) -> None:
    edges = read_result(job.input.edges, text=["symbol_a", "symbol_b"])
    figure = draw_network(read_result(job.input.statistics), edges, title=job.params.title)
    save_figure(figure, job.output.network)


if __name__ == "__main__":
    run(main)
