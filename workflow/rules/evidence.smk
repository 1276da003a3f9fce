# Genes across analyses.
#
# Needs: gene_evidence.tsv of each joined study; between species, an alignment's orthologs.tsv.
# Makes: results/evidence/<study>/genes.tsv, overlap.tsv and their figures.

EVIDENCE = Analysis("evidence")


rule join_genes:
    """Join the studies by gene, and compare their overlap with chance."""
    input:
        EVIDENCE.of(EVIDENCE.plan.inputs),
        code=EVIDENCE.library("join_genes"),
    output:
        genes=EVIDENCE.shown("genes.tsv", "genes"),
        overlap=EVIDENCE.result("overlap.tsv"),
        studies=EVIDENCE.result("studies.tsv"),
        unmapped=EVIDENCE.result("unmapped.tsv"),
        summary=EVIDENCE.result("summary.tsv"),
        claims=EVIDENCE.result("claims.tsv"),
    log:
        EVIDENCE.log("join_genes"),
    benchmark:
        EVIDENCE.benchmark("join_genes")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 40),
        runtime=scaled(5),
    params:
        study=EVIDENCE.stage(EVIDENCE.plan.Study),
    script:
        "../../scripts/evidence/join_genes.py"


rule plot_evidence:
    """Draw the best-supported genes, and the overlap of each pair of studies."""
    input:
        genes=EVIDENCE.result("genes.tsv"),
        overlap=EVIDENCE.result("overlap.tsv"),
        code=EVIDENCE.library("plot_evidence"),
    output:
        support=EVIDENCE.figure("support"),
        overlap=EVIDENCE.figure("overlap"),
    log:
        EVIDENCE.log("plot_evidence"),
    benchmark:
        EVIDENCE.benchmark("plot_evidence")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600, 20),
        runtime=scaled(5),
    params:
        studies=EVIDENCE.setting("studies"),
        title=EVIDENCE.title,
    script:
        "../../scripts/evidence/plot_evidence.py"
