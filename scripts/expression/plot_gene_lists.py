"""Draw a comparison's gene lists."""

from genesieve.expression.figures.genes import (
    draw_heat_map,
    draw_influence,
    draw_selection,
    draw_venn,
)
from genesieve.jobs import Job, run
from genesieve.plotting import save_figure
from genesieve.results import read_result, read_summary


def main(job: Job) -> None:
    genes, summary = read_result(job.input.genes), read_summary(job.input.summary)
    cells = read_result(job.input.heat_map, text=["gene", "symbol", "sample", "group"])
    title = job.params.title
    save_figure(draw_selection(genes, summary, title=title), job.output.selection)
    save_figure(draw_heat_map(cells, summary, title=title), job.output.heat_map)
    save_figure(draw_influence(genes, title=title), job.output.influence)
    save_figure(draw_venn(genes, title=title), job.output.venn)


if __name__ == "__main__":
    run(main)
