# genesieve: genes and mutations from literature, expression, GWAS and network alignment.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/downloads.smk"
include: "workflow/rules/literature.smk"
include: "workflow/rules/expression.smk"
include: "workflow/rules/gwas.smk"
include: "workflow/rules/alignment.smk"
include: "workflow/rules/evidence.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/freshness.smk"


# The configured studies.
rule all:
    default_target: True
    input:
        [outputs_of(analysis, configured(analysis)) for analysis in ANALYSES],
        "results/index.html",


rule published:
    """The public data sets, and the papers' simulations at full size."""
    input:
        [outputs_of(analysis, published(analysis)) for analysis in ANALYSES],


rule figures:
    """Figures of the configured studies, and of the published ones that have been run."""
    input:
        [figures_of(analysis, configured(analysis) + finished(analysis)) for analysis in ANALYSES],


for analysis in ANALYSES:

    rule:
        name:
            analysis
        input:
            outputs_of(analysis, configured(analysis)),
