"""Draw a comparison's samples and gene lists."""

from pathlib import Path

from genesieve.jobs import Job, run

from genesieve.expression.figures.genes import (
    MOST_PANELS,
    draw_heat_map,
    draw_selection,
    draw_volcanoes,
)
from genesieve.expression.figures.samples import draw_samples
from genesieve.expression.figures.shaving import draw_influence, draw_venn
from genesieve.plotting import save_figure
from genesieve.results import read_result, read_summary

_NAMES = ["gene", "symbol", "sample", "group", "lies_with", "contrast", "label"]


def main(job: Job) -> None:
    contrasts = read_result(job.input.contrasts, text=_NAMES).head(MOST_PANELS)
    tables = {
        row.label: read_result(Path(job.input.by_contrast, row.contrast, "genes.tsv"), text=_NAMES)
        for row in contrasts.itertuples()
    }
    label, genes = next(iter(tables.items()))
    samples, cells = (read_result(job.input[n], text=_NAMES) for n in ("sample_checks", "heat_map"))
    summary, title = read_summary(job.input.summary), job.params.title
    save_figure(draw_volcanoes(tables, title=title), job.output.volcano)
    save_figure(draw_samples(samples, summary, title=title), job.output.samples)
    save_figure(draw_selection(genes, title=f"{title}: {label}"), job.output.selection)
    save_figure(draw_heat_map(cells, title=title), job.output.heat_map)
    save_figure(draw_influence(genes, title=title), job.output.influence)
    save_figure(draw_venn(genes, title=title), job.output.venn)


if __name__ == "__main__":
    run(main)
