import numpy as np
import pandas as pd

from genesieve.gwas.figures.association import association_figure
from genesieve.gwas.figures.loci import loci_figures

SUMMARY = {
    "bonferroni_threshold": "1e-4",
    "threshold_after_genomic_control": "1e-4",
    "genomic_inflation": "1",
}
TESTS = pd.DataFrame({"row": range(1, 501), "chrom": "chr22", "snp": "rs"}).assign(
    pos=16_000_000 + 1000 * np.arange(500), neg_log10_p=np.linspace(0, 6, 500)
)


def test_one_chromosome_is_drawn_by_position():
    manhattan = association_figure(TESTS, TESTS.tail(1), SUMMARY, title="y").axes[0]
    assert manhattan.get_xlabel() == "position on chromosome 22 (Mb)"
    np.testing.assert_allclose(manhattan.get_xlim(), (16, 16.5), atol=0.01)


def test_plots_fill_the_figure_when_nothing_is_selected():
    figure = association_figure(TESTS, TESTS.head(0), SUMMARY, title="y")
    figure.draw_without_rendering()
    assert sum(axes.get_position().width for axes in figure.axes) > 0.8


def test_every_locus_gets_a_panel_and_the_strongest_comes_first():
    selected = TESTS.tail(13).assign(set=range(1, 14), set_size=1, snp=list("abcdefghijklm"))
    loci = selected.assign(r2=1.0, pip=1.0)
    genes = pd.DataFrame({"set": [13], "gene": "Tyr", "start": 16_400_000, "end": 16_600_000})
    pages = list(loci_figures(loci, genes, selected, title="y"))
    titles = [axes.get_title() for page in pages for axes in page.axes if axes.get_title()]
    assert titles == [f"{snp}: set of 1" for snp in "mlkjihgfedcba"]
    assert [text.get_text() for text in pages[0].axes[0].texts] == ["Tyr"]
