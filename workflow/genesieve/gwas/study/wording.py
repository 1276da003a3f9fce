"""The fixed text of a GWAS page: how to read each part, the methods and the references."""

import math
from collections.abc import Mapping

from genesieve.gwas.settings import Study

METHOD_NAMES = {"iht": "IHT", "ungrouped": "IHT without groups", "grouped": "IHT with groups"}
SCALES = {"rank_normal": "as normal scores of its ranks", "log": "as its logarithm"}
FIGURES = {
    "association": (
        "every SNP alone",
        "The higher a point, the stronger that SNP's association; the dashed line is genome-wide "
        "significance. Diamonds are the SNPs selected together. One can lie low if its effect "
        "shows only beside the others.",
    ),
    "loci": (
        "the selected loci",
        "Each panel is the region of one selected SNP (the diamond). Colour shows LD with it, and "
        "rings mark its credible set: the SNPs to follow up. The PDF has every locus.",
    ),
    "cross_validation": (
        "the choice of k",
        "The error in held-out samples for each number of SNPs. The lowest point was chosen.",
    ),
    "structure": (
        "Ancestry and relatives",
        "Separate clouds on the left are populations or large families. On the right, pairs near "
        "0.5 are twins, clones or one sample typed twice.",
    ),
    "effects": (
        "Estimated against true effects",
        "Points on the diagonal were estimated well. Crosses are causal SNPs that were missed.",
    ),
    "comparison": (
        "True and false positives",
        "A good method is high on the left and low on the right. Diamonds are the paper's figures.",
    ),
}
TABLES = {
    "selected.tsv": (
        "Selected SNPs",
        "beta_per_allele is the effect of one copy of effect_allele (in log odds for cases), given "
        "the other SNPs. pip is the chance that this very SNP is the causal one of its set.",
    ),
    "credible_sets.tsv": (
        "Credible sets",
        "Each set has a 95% chance of holding the causal SNP of one signal, if that was genotyped.",
    ),
    "predictions.tsv": (
        "Predictions",
        "score comes from the SNPs alone; predicted is the expected trait, or the risk.",
    ),
    "comparison.tsv": ("Methods compared", "Means over the cohorts, with their standard errors."),
}
CHU = (
    "Chu BB, Keys KL, German CA, et al. (2020). Iterative hard thresholding in genome-wide "
    "association studies: generalized linear models, prior weights, and double sparsity. "
    "GigaScience 9:giaa044."
)
_WAKEFIELD = (
    "Wakefield J (2009). Bayes factors for genome-wide association studies: comparison with "
    "P-values. Genetic Epidemiology 33:79-86."
)
_MIXED = (
    "Kang HM, Sul JH, Service SK, et al. (2010). Variance component model to account for sample "
    "structure in genome-wide association studies. Nature Genetics 42:348-354.",
    "Chen H, Wang C, Conomos MP, et al. (2016). Control for population structure and relatedness "
    "for binary traits in genetic association studies via logistic mixed models. American Journal "
    "of Human Genetics 98:653-666.",
)


def p_value(neg_log10_p: float) -> str:
    """Return a p-value as text, also where a float would be 0."""
    exponent = math.ceil(neg_log10_p)
    digits = 10 ** (exponent - neg_log10_p)
    return f"{10**-neg_log10_p:.2g}" if exponent < 300 else f"{digits:.1f}e-{exponent}"


def methods(study: Study, summaries: Mapping[str, Mapping[str, str]]) -> str:
    """Return the methods paragraph of a cohort study, from each trait's summary."""
    components = max(int(summary["components_adjusted_for"]) for summary in summaries.values())
    adjusted = [*study.covariates, *[f"{components} principal components"] * bool(components)]
    models = [
        f"{trait} ({own['family'].replace('_', ' ')}) {SCALES.get(own['transform'], '')}".strip()
        for trait, own in summaries.items()
    ]
    sentences = [
        f"SNPs were kept with a minor allele frequency of at least {study.min_maf:g}, at most "
        f"{study.max_snp_missing:.0%} missing calls, and a Hardy-Weinberg p-value of at least "
        f"{study.min_hwe_p:g} given the cohort's inbreeding.",
        f"{', '.join(models)} {'were' if len(models) > 1 else 'was'} analysed with genesieve"
        + f", adjusting for {', '.join(adjusted)}" * bool(adjusted)
        + ".",
    ]
    if study.kinship == "auto":
        left_out = [trait for trait, summary in summaries.items() if summary["loco"] == "True"]
        sentences.append(
            "Each SNP was tested in a mixed model with the genomic kinship (Kang et al. 2010; Chen "
            "et al. 2016)"
            + f", leaving out its chromosome for {', '.join(left_out)}" * bool(left_out)
            + "."
        )
    size = "with their number chosen by cross-validation"
    if study.is_mixed:
        size = "at a false discovery rate of 5%"
    sentences += [
        f"SNPs were selected jointly, under {study.coding} coding, by iterative hard thresholding "
        f"(Chu et al. 2020){' beside a polygenic background' * study.is_mixed}, "
        f"{size if study.k is None else f'with k = {study.k}'}.",
        "The 95% credible sets come from approximate Bayes factors (Wakefield 2009), each given "
        "the other selected SNPs.",
    ]
    if study.is_mixed:
        sentences.append(f"Accuracy was measured by cross-validation with {study.cv} folds.")
    return " ".join(sentences)


def references(study: Study) -> list[str]:
    """Return the papers that `methods` cites."""
    return sorted([CHU, _WAKEFIELD, *(_MIXED if study.kinship == "auto" else ())])
