"""The fixed words of an expression study's page, and its methods paragraph."""

from collections.abc import Mapping

import pandas as pd

from genesieve.expression.linear.recommended import Method
from genesieve.expression.settings import Study
from genesieve.expression.study.column_checks import Finding

PICTURES = {
    "volcano": (
        "Evidence against fold change",
        "Each dot is a gene, and coloured ones are selected. Genes on the right are higher in the "
        "group that is named first; higher dots are less likely to be chance.",
    ),
    "samples": (
        "The samples",
        "Samples that lie close have similar expression. Clusters that follow a column other than "
        "the groups suggest a batch. Outlying and possibly swapped samples are named.",
    ),
    "heat_map": (
        "The best genes in each sample",
        "Red is above the gene's mean and blue below. A column unlike its neighbours is a sample "
        "unlike its group. Covariates are not removed here.",
    ),
    "selection": (
        "Three lists compared",
        "Changed genes avoid the line at zero. The outliers of kernel CCA, which have no error "
        "control, depend on a gene's level as well.",
    ),
    "influence": (
        "The gene shaving paper's outlier scores",
        "Each dot is a gene, in the matrix's order; coloured ones lie above the box-plot fence.",
    ),
    "venn": ("Overlap of the outlier lists", "Numbers are genes. Areas are not to scale."),
    "roc": (
        "Each method against the truth",
        "A curve nearer the top left ranks the changed genes better. Brightness is a baseline.",
    ),
    "network": (
        "Links among the listed genes",
        "A small p against the measured genes means more links than random lists of them have. "
        "At most the 120 best connected proteins are drawn.",
    ),
    "simulated_contest": (
        "Where kernel CCA wins",
        "Blue is a win and red a loss. Unchanged genes lie between 3 and 5 (U, M), at 3 (F), or "
        "at 3 or 5 (T).",
    ),
    "simulated_roc": ("Mean ROC curves", "A curve nearer the top left ranks changed genes better."),
    "simulated_auc": (
        "Areas under the curves",
        "Quartiles and range over the data sets; 1 is best.",
    ),
}
LISTINGS = {
    "selected": (
        "Selected genes",
        "A log2 fold change of 1 is a doubling; ci_low and ci_high are its 95% interval. q_value "
        "is the false discovery rate of the list down to that gene.",
    ),
    "genes": ("The nearest misses", "None of these genes is selected: each may well be chance."),
    "contrasts": (
        "Contrasts",
        "The adjusted test's list is used unless it loses genes that limma-trend finds, as when "
        "the groups differ in the ways in which samples vary anyway.",
    ),
    "on_off": (
        "Genes seen in one group only",
        "They have values in `seen` of that group's samples.",
    ),
    "gene_sets": ("Gene sets", "Whether a set's genes rank above or below all other genes."),
    "metrics": (
        "Methods against the truth",
        "listed_fdr is the false share of a list, and listed_tpr its share of the changed genes.",
    ),
    "network": ("Lists in the network", "p_array compares a list with random measured genes."),
    "sample_checks": ("Samples", "noise is a sample's scatter about its group; 1 is typical."),
    "simulated_contest": (
        "Each setting",
        "lead is kernel CCA's true positive rate less that of its best rival.",
    ),
}
SHOWN_COLUMNS = {
    "on_off": ["contrast", "gene", "symbol", "direction", "seen", "samples"],
    "gene_sets": ["contrast", "set", "genes", "direction", "p_value", "q_value"],
    "metrics": ["method", "auc", "listed", "listed_fdr", "listed_tpr"],
    "network": ["list", "nodes", "edges", "expected_edges_array", "p_array", "p_genome"],
    "sample_checks": ["sample", "group", "noise", "outlying", "lies_with"],
}
COLUMN_NOTICES = {
    Finding.CONFOUNDED: "The sheet's {} equals the groups, so every difference may be its doing.",
    Finding.BATCH: "The model leaves out {}; the list would differ with it in `covariates`.",
    Finding.NUMBER: "Many genes follow {}; the list would differ with it in `covariates`.",
    Finding.SUBJECT: "Samples that share a {} count as independent; see `subject_column`.",
}
SAMPLE_LOSSES = {
    "not_in_matrix": "as the matrix lacks them",
    "with_empty_cell": "for want of a group or a covariate",
    "in_other_group": "as their group is not in `groups`",
}
REFERENCES = {
    "limma": "Smyth GK (2004). Linear models and empirical Bayes methods for assessing "
    "differential expression in microarray experiments. Stat Appl Genet Mol Biol 3: 3.",
    "fdr": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate. J R Stat Soc B "
    "57: 289-300.",
    "two_stage": "Benjamini Y, Krieger AM, Yekutieli D (2006). Adaptive linear step-up procedures "
    "that control the false discovery rate. Biometrika 93: 491-507.",
    "cate": "Wang J, Zhao Q, Hastie T, Owen AB (2017). Confounder adjustment in multiple "
    "hypothesis testing. Ann Stat 45: 1863-1894.",
    "tmm": "Robinson MD, Oshlack A (2010). A scaling normalization method for differential "
    "expression analysis of RNA-seq data. Genome Biol 11: R25.",
    "voom": "Law CW, Chen Y, Shi W, Smyth GK (2014). voom: precision weights unlock linear model "
    "analysis tools for RNA-seq read counts. Genome Biol 15: R29.",
    "camera": "Wu D, Smyth GK (2012). Camera: a competitive gene set test accounting for "
    "inter-gene correlation. Nucleic Acids Res 40: e133.",
    "sam": "Tusher VG, Tibshirani R, Chu G (2001). Significance analysis of microarrays applied to "
    "the ionizing radiation response. PNAS 98: 5116-5121.",
    "shaving": "Alam et al. (2018). Gene shaving using influence function of a kernel method.",
}
GRID_METHODS = (
    "Two groups were simulated from the one-way model of Alam et al. (2018), under four readings "
    "of its means and three kinds of noise. Genes were ranked by their influence on kernel and "
    "linear CCA, and by the t test, SAM and limma. Each method called as many genes as had "
    "changed. A win is a lead in true positive rate of two standard errors."
)
_NORMALISED = {
    "tmm": "normalised by TMM (Robinson and Oshlack 2010)",
    "median": "normalised by each sample's median log ratio among the less variable genes",
    "none": "not normalised",
}
_LIMMAS = {"plain": "limma", "trend": "limma-trend", "voom": "limma-voom"}


def methods(summary: Mapping[str, str], contrasts: pd.DataFrame, study: Study) -> str:
    """Return a paragraph that a paper could quote."""
    logged = " and analysed on the log2 scale" * (summary["logs_taken"] == "True")
    sentences = [
        f"Values were read as {summary['values_read_as']}, {_NORMALISED[summary['normalisation']]}"
        f"{logged}; {int(summary['genes_analysed']):,} of {int(summary['genes_read']):,} genes "
        "passed the filters.",
        f"Each gene was fitted with the linear model {summary['model']}.",
    ]
    if "subject_correlation" in summary:
        sentences.append(
            f"Samples of one {study.subject_column} had a correlation of "
            f"{float(summary['subject_correlation']):.2f}, which the tests allowed for."
        )
    ways = {
        Method.ADJUSTED: "moderated t tests (Smyth 2004) of what remained after regressing each "
        "gene's effect on its whitened residuals, across genes (after Wang et al. 2017)",
        Method.TREND: "moderated t tests with a variance trend (Smyth 2004; Law et al. 2014), "
        "with the two-stage rule of Benjamini et al. (2006)",
    }
    for method, rows in contrasts.groupby("method", sort=False):
        sentences.append(f"For {'; '.join(rows['label'])}, genes were selected by {ways[method]}.")
    sentences.append(
        "P-values were calibrated against random contrasts of the residuals, and the false "
        f"discovery rate was set to {summary['fdr']} (Benjamini and Hochberg 1995). Fold changes "
        f"and their intervals follow {_LIMMAS[summary['limma']]}."
    )
    if study.gene_sets:
        sentences.append("Gene sets were tested by CAMERA (Wu and Smyth 2012).")
    if "influence_status" in summary:
        sentences.append("Influence on kernel CCA (Alam et al. 2018) is given for comparison.")
    return " ".join(sentences)


def references(summary: Mapping[str, str], study: Study) -> list[str]:
    """Return the papers behind the study's methods."""
    keys = ["tmm"] * (summary["normalisation"] == "tmm") + [
        "limma",
        "voom",
        "cate",
        "fdr",
        "two_stage",
    ]
    keys += ["camera"] * bool(study.gene_sets) + ["shaving"] * ("influence_status" in summary)
    return [REFERENCES[key] for key in keys]
