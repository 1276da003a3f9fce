"""Draw a study's complexes and orthologs, and the quality and coverage of its alignments."""

from genesieve.jobs import Job, run

from genesieve.alignment.figures import plot_coverage, plot_quality
from genesieve.alignment.findings.figures import plot_modules, plot_orthologs
from genesieve.plotting import save_figure
from genesieve.results import read_result

TEXT = ["method", "protein", "symbol", "species_a", "species_b", "protein_a", "protein_b"]


def main(job: Job) -> None:
    metrics, coverage, orthologs, edges = (
        read_result(job.input[name], text=TEXT)
        for name in ("metrics", "coverage", "orthologs", "module_edges")
    )
    modules = read_result(job.input.modules, text=[*TEXT, "species"])
    save_figure(plot_modules(modules, edges, job.params.title), job.output.modules)
    save_figure(plot_orthologs(orthologs, job.params.title), job.output.orthologs)
    save_figure(plot_quality(metrics, job.params.title), job.output.quality)
    save_figure(plot_coverage(coverage, job.params.title), job.output.coverage)


if __name__ == "__main__":
    run(main)
