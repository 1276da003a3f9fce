# GWAS by iterative hard thresholding.
#
# Needs: genotypes and phenotypes, or the settings of a simulation.
# Makes: results/gwas/<study>/ with selected.tsv, a folder of tables per trait, and figures.

from genesieve.gwas import memory as gwas_memory
from genesieve.gwas import settings as gwas_settings
from genesieve.gwas.layout import Layout

GWAS = Analysis("gwas")
LAYOUT = Layout(GWAS.studies, GWAS.result)


rule simulate_cohort:
    """Simulate genotypes and a trait, and write them as a PLINK trio and a table."""
    input:
        code=GWAS.library("simulate_cohort"),
    output:
        bed=GWAS.result("simulated/cohort.bed"),
        bim=GWAS.result("simulated/cohort.bim"),
        fam=GWAS.result("simulated/cohort.fam"),
        phenotypes=GWAS.result("simulated/phenotypes.tsv"),
        effects=GWAS.result("simulated/effects.tsv"),
        genes=GWAS.result("simulated/genes.gtf"),
    log:
        GWAS.log("simulate_cohort"),
    benchmark:
        GWAS.benchmark("simulate_cohort")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(30),
    params:
        seed=SEED,
        design=GWAS.setting("simulate"),
        family=GWAS.setting("family"),
        link=GWAS.setting("link"),
    script:
        "../../scripts/gwas/simulate_cohort.py"


rule check_gwas_inputs:
    """Refuse bad input within seconds."""
    input:
        GWAS.of(GWAS.plan.inputs),
        code=GWAS.library("check_gwas_inputs"),
    output:
        touch(GWAS.result("inputs_checked")),
    log:
        GWAS.log("check_gwas_inputs"),
    benchmark:
        GWAS.benchmark("check_gwas_inputs")
    priority: 10
    conda:
        ENVIRONMENT
    resources:
        mem_mb=gwas_memory.for_reading(GWAS.of(GWAS.plan.inputs)),
        runtime=scaled(10),
    params:
        study=GWAS.of(plain),
    script:
        "../../scripts/gwas/check_gwas_inputs.py"


rule convert_genotypes:
    """Convert one genotype file into 2 bits per call, or 16 per imputed dosage."""
    input:
        source=LAYOUT.source,
        snp_map=LAYOUT.map_file,
        code=GWAS.library("convert_genotypes"),
    output:
        folder=directory(GWAS.result("converted/{cohort}_{number}")),
    log:
        GWAS.log("convert_genotypes_{cohort}_{number}"),
    benchmark:
        GWAS.benchmark("convert_genotypes_{cohort}_{number}")
    wildcard_constraints:
        cohort="training|new",
        number=r"\d+",
    conda:
        ENVIRONMENT
    threads: LAYOUT.conversion_threads
    resources:
        mem_mb=gwas_memory.for_reading(LAYOUT.source),
        runtime=scaled(20, 0.05),
    params:
        snp_map=LAYOUT.snp_map,
        dosages=GWAS.setting("dosages"),
    script:
        "../../scripts/gwas/convert_genotypes.py"


rule describe_cohort:
    """Match traits and covariates to the samples; find their ancestry and relatives."""
    input:
        genotypes=LAYOUT.mapped,
        companions=LAYOUT.companions,
        tables=LAYOUT.tables,
        code=GWAS.library("describe_cohort"),
    output:
        cohort=GWAS.result("cohort.parquet"),
        samples=GWAS.result("samples.tsv"),
        relatives=GWAS.result("relatives.tsv"),
        summary=GWAS.result("cohort_summary.tsv"),
    log:
        GWAS.log("describe_cohort"),
    benchmark:
        GWAS.benchmark("describe_cohort")
    conda:
        ENVIRONMENT
    threads: LAYOUT.threads
    resources:
        mem_mb=gwas_memory.for_cohort(LAYOUT, per_million_snps=600, per_million_samples=14000),
        runtime=scaled(10, 0.002),
    params:
        seed=SEED,
        phenotyping=LAYOUT.phenotyping,
        structure=GWAS.stage(gwas_settings.Structure),
    script:
        "../../scripts/gwas/describe_cohort.py"


rule select_snps:
    """Select one trait's SNPs and test each SNP alone; the two share the mixed model's kinship."""
    input:
        genotypes=LAYOUT.mapped,
        companions=LAYOUT.companions,
        cohort=GWAS.result("cohort.parquet"),
        priors=GWAS.of(GWAS.plan.priors),
        code=GWAS.library("select_snps"),
    output:
        **outputs_of_fit("{trait}"),
        tests=GWAS.result("traits/{trait}/marginal.tsv"),
        tests_summary=GWAS.result("traits/{trait}/marginal_summary.tsv"),
    log:
        GWAS.log("select_snps_{trait}"),
    benchmark:
        GWAS.benchmark("select_snps_{trait}")
    wildcard_constraints:
        study=GWAS.where(lambda study: not study.multivariate),
    conda:
        ENVIRONMENT
    threads: LAYOUT.threads
    resources:
        mem_mb=gwas_memory.for_cohort(LAYOUT, per_million_snps=1500, per_million_samples=12000),
        runtime=scaled(30, 0.01),
    params:
        seed=SEED,
        trait=LAYOUT.trait,
        filters=GWAS.stage(gwas_settings.Filters),
        fitting=GWAS.stage(gwas_settings.Fitting),
        association=GWAS.stage(gwas_settings.Association),
    script:
        "../../scripts/gwas/select_snps.py"


rule select_snps_jointly:
    """Select the SNPs of all traits in one multivariate model."""
    input:
        genotypes=LAYOUT.mapped,
        companions=LAYOUT.companions,
        cohort=GWAS.result("cohort.parquet"),
        priors=GWAS.of(GWAS.plan.priors),
        code=GWAS.library("select_snps_jointly"),
    output:
        **outputs_of_fit(GWAS.plan.JOINT),
    log:
        GWAS.log("select_snps_jointly"),
    benchmark:
        GWAS.benchmark("select_snps_jointly")
    wildcard_constraints:
        study=GWAS.where(lambda study: study.multivariate),
    conda:
        ENVIRONMENT
    threads: LAYOUT.threads
    resources:
        mem_mb=gwas_memory.for_cohort(LAYOUT, per_million_snps=1500, per_million_samples=12000),
        runtime=scaled(20, 0.005),
    params:
        seed=SEED,
        phenotyping=LAYOUT.phenotyping,
        filters=GWAS.stage(gwas_settings.Filters),
        fitting=GWAS.stage(gwas_settings.Fitting),
    script:
        "../../scripts/gwas/select_snps_jointly.py"


rule associate_snps:
    """Test each SNP alone against one trait of a multivariate study."""
    input:
        genotypes=LAYOUT.mapped,
        companions=LAYOUT.companions,
        cohort=GWAS.result("cohort.parquet"),
        code=GWAS.library("associate_snps"),
    output:
        tests=GWAS.result("traits/{trait}/marginal.tsv"),
        summary=GWAS.result("traits/{trait}/marginal_summary.tsv"),
    log:
        GWAS.log("associate_snps_{trait}"),
    benchmark:
        GWAS.benchmark("associate_snps_{trait}")
    wildcard_constraints:
        study=GWAS.where(lambda study: study.multivariate),
    conda:
        ENVIRONMENT
    threads: LAYOUT.threads
    resources:
        mem_mb=gwas_memory.for_cohort(LAYOUT, per_million_snps=1000, per_million_samples=4000),
        runtime=scaled(10, 0.005),
    params:
        trait=LAYOUT.trait,
        filters=GWAS.stage(gwas_settings.Filters),
        association=GWAS.stage(gwas_settings.Association),
    script:
        "../../scripts/gwas/associate_snps.py"


rule predict_cohort:
    """Score a new cohort with every trait's model."""
    input:
        genotypes=lambda wildcards: LAYOUT.mapped(wildcards, "new"),
        companions=lambda wildcards: LAYOUT.companions(wildcards, "new"),
        tables=lambda wildcards: LAYOUT.tables(wildcards, "new"),
        models=LAYOUT.of_models("model.json"),
        cohort=GWAS.result("cohort.parquet"),
        code=GWAS.library("predict_cohort"),
    output:
        predictions=GWAS.shown("predictions.tsv", "predictions"),
        alleles=GWAS.result("prediction_alleles.tsv"),
        summary=GWAS.result("prediction_summary.tsv"),
    log:
        GWAS.log("predict_cohort"),
    benchmark:
        GWAS.benchmark("predict_cohort")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=gwas_memory.for_cohort(
            LAYOUT, per_million_snps=1500, per_million_samples=2000, per_trait=400
        ),
        runtime=scaled(10, 0.002),
    params:
        new=GWAS.setting("predict"),
        phenotyping=LAYOUT.phenotyping,
    script:
        "../../scripts/gwas/predict_cohort.py"


rule gather_traits:
    """Put the traits' results together, name their genes, and judge the source's claims."""
    input:
        selected=LAYOUT.of_models("selected.tsv"),
        credible_sets=LAYOUT.of_models("credible_sets.tsv"),
        proxies=LAYOUT.of_models("proxies.tsv"),
        regions=LAYOUT.of_models("regions.tsv"),
        cross_validation=LAYOUT.of_models("cross_validation.tsv"),
        selection_summary=LAYOUT.of_models("selection_summary.tsv"),
        marginal=LAYOUT.of_traits("marginal.tsv"),
        marginal_summary=LAYOUT.of_traits("marginal_summary.tsv"),
        cohort_summary=GWAS.result("cohort_summary.tsv"),
        prediction_summary=LAYOUT.given("predict", "prediction_summary.tsv"),
        effects=LAYOUT.given("simulate", "simulated/effects.tsv"),
        genes=LAYOUT.annotation,
        code=GWAS.library("gather_traits"),
    output:
        selected=GWAS.shown("selected.tsv", "selected"),
        credible_sets=GWAS.shown("credible_sets.tsv", "credible_sets"),
        proxies=GWAS.result("proxies.tsv"),
        loci=GWAS.result("loci.tsv"),
        locus_genes=GWAS.result("locus_genes.tsv"),
        gene_evidence=GWAS.result("gene_evidence.tsv"),
        summary=GWAS.result("summary.tsv"),
        claims=GWAS.result("claims.tsv"),
    log:
        GWAS.log("gather_traits"),
    benchmark:
        GWAS.benchmark("gather_traits")
    wildcard_constraints:
        study=GWAS.where(lambda study: not study.simulation_study),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=gwas_memory.for_cohort(LAYOUT, per_million_snps=600),
        runtime=scaled(10),
    params:
        traits=GWAS.of(lambda study: [trait.name for trait in study.traits]),
        models=GWAS.of(lambda study: [*map(GWAS.plan.title_of, GWAS.plan.models(study).values())]),
        autosomes=GWAS.setting("autosomes"),
        is_mixed=GWAS.setting("is_mixed"),
    script:
        "../../scripts/gwas/gather_traits.py"


rule compare_selection:
    """Repeat one of the paper's experiments on simulated cohorts."""
    input:
        code=GWAS.library("compare_selection"),
    output:
        comparison=GWAS.shown("comparison.tsv", "comparison"),
        runs=GWAS.result("runs.tsv"),
        summary=GWAS.result("summary.tsv"),
        claims=GWAS.result("claims.tsv"),
    log:
        GWAS.log("compare_selection"),
    benchmark:
        GWAS.benchmark("compare_selection")
    wildcard_constraints:
        study=GWAS.where(lambda study: study.simulation_study),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(60),
    params:
        seed=SEED,
        design=GWAS.setting("simulation_study"),
    script:
        "../../scripts/gwas/compare_selection.py"


rule plot_association:
    """Manhattan and QQ plots of one trait, with IHT's SNPs marked."""
    input:
        tests=GWAS.result("traits/{trait}/marginal.tsv"),
        summary=GWAS.result("traits/{trait}/marginal_summary.tsv"),
        selected=LAYOUT.selected_for_trait,
        code=GWAS.library("plot_association"),
    output:
        figure=GWAS.figure("association_{trait}", "association"),
    log:
        GWAS.log("plot_association_{trait}"),
    benchmark:
        GWAS.benchmark("plot_association_{trait}")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10),
    params:
        trait=LAYOUT.trait,
        title=GWAS.title,
    script:
        "../../scripts/gwas/plot_association.py"


rule plot_loci:
    """A regional plot around each SNP that was selected for one trait."""
    input:
        loci=GWAS.result("loci.tsv"),
        genes=GWAS.result("locus_genes.tsv"),
        selected=GWAS.result("selected.tsv"),
        code=GWAS.library("plot_loci"),
    output:
        figure=GWAS.figure("loci_{trait}", "loci"),
    log:
        GWAS.log("plot_loci_{trait}"),
    benchmark:
        GWAS.benchmark("plot_loci_{trait}")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(20),
    params:
        trait=LAYOUT.trait,
        title=GWAS.title,
    script:
        "../../scripts/gwas/plot_loci.py"


rule plot_cross_validation:
    """Held-out loss against model size."""
    input:
        curve=GWAS.result("traits/{model}/cross_validation.tsv"),
        code=GWAS.library("plot_cross_validation"),
    output:
        figure=GWAS.figure("cross_validation_{model}", "cross_validation"),
    log:
        GWAS.log("plot_cross_validation_{model}"),
    benchmark:
        GWAS.benchmark("plot_cross_validation_{model}")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(10),
    params:
        title=GWAS.title,
        model=LAYOUT.model_title,
    script:
        "../../scripts/gwas/plot_cross_validation.py"


rule plot_structure:
    """Principal components and relatives."""
    input:
        samples=GWAS.result("samples.tsv"),
        relatives=GWAS.result("relatives.tsv"),
        code=GWAS.library("plot_structure"),
    output:
        figure=GWAS.figure("structure"),
    log:
        GWAS.log("plot_structure"),
    benchmark:
        GWAS.benchmark("plot_structure")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10),
    params:
        title=GWAS.title,
    script:
        "../../scripts/gwas/plot_structure.py"


rule plot_effects:
    """Estimated against true effects in a simulated cohort."""
    input:
        selected=GWAS.result("selected.tsv"),
        effects=GWAS.result("simulated/effects.tsv"),
        code=GWAS.library("plot_effects"),
    output:
        figure=GWAS.figure("effects"),
    log:
        GWAS.log("plot_effects"),
    benchmark:
        GWAS.benchmark("plot_effects")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(10),
    params:
        title=GWAS.title,
    script:
        "../../scripts/gwas/plot_effects.py"


rule plot_selection_comparison:
    """True and false positives of each method, beside the paper's."""
    input:
        comparison=GWAS.result("comparison.tsv"),
        code=GWAS.library("plot_selection_comparison"),
    output:
        figure=GWAS.figure("comparison"),
    log:
        GWAS.log("plot_selection_comparison"),
    benchmark:
        GWAS.benchmark("plot_selection_comparison")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(10),
    params:
        title=GWAS.title,
    script:
        "../../scripts/gwas/plot_selection_comparison.py"
