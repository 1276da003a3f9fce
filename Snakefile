# genesieve: genes and mutations from literature, expression, GWAS and network alignment.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/functions.smk"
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
        [analysis.outputs(analysis.configured) for analysis in EVERY.values()],
        "results/index.html",


rule published:
    """The public data sets, and the papers' simulations at full size."""
    input:
        [analysis.outputs(analysis.published) for analysis in EVERY.values()],


rule figures:
    """Figures of the configured studies, and of the published ones that have been run."""
    input:
        [analysis.to_draw() for analysis in EVERY.values()],


for analysis in EVERY.values():

    rule:
        name:
            analysis.name
        input:
            analysis.outputs(analysis.configured),
