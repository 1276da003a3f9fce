"""Draw a regional plot of each locus of one trait."""

from genesieve.jobs import Job, run

from matplotlib.backends.backend_pdf import PdfPages

from genesieve.gwas.figures.loci import loci_figures
from genesieve.gwas.study.saved import read_saved
from genesieve.plotting import save_figure


def main(job: Job) -> None:
    trait, (png, pdf) = job.params.trait["name"], job.output.figure
    tables = map(read_saved, (job.input.loci, job.input.genes, job.input.selected))
    loci, genes, selected = (table[table["trait"] == trait] for table in tables)
    figures = loci_figures(loci, genes, selected, title=f"{job.params.title}, {trait}")
    with PdfPages(pdf, metadata={"CreationDate": None}) as pages:
        for number, figure in enumerate(figures):
            save_figure(figure, [] if number else [png])
            pages.savefig(figure)


if __name__ == "__main__":
    run(main)
