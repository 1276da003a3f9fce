# GWAS by iterative hard thresholding.
#
# Needs: genotypes and phenotypes, or the settings of a simulation.
# Makes: results/gwas/<study>/ with selected.tsv, a folder of tables per trait, and figures.

from functools import partial

from genesieve.gwas import plan as gwas_plan

GWAS = Analysis("gwas")
LAYOUT = gwas_plan.Layout(SETTINGS["gwas"], partial(result, "gwas"))
GWAS_COHORTS = studies_where("gwas", lambda study: not study["simulation_study"])
GWAS_EXPERIMENTS = studies_where("gwas", lambda study: study["simulation_study"])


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
        design=setting("gwas", "simulate"),
        trait=gwas_plan.SIMULATED_TRAIT,
        model=settings("gwas", "family", "link"),
    script:
        "../../scripts/gwas/simulate_cohort.py"


rule check_gwas_inputs:
    """Refuse bad input within seconds. Long jobs repeat it: to depend on it would rerun them."""
    input:
        LAYOUT.user_files,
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
        mem_mb=scaled(2000),
        runtime=scaled(10),
    params:
        cohort=LAYOUT.cohort_settings,
        options=settings("gwas", *gwas_plan.CHECKED_KEYS),
    script:
        "../../scripts/gwas/check_gwas_inputs.py"


rule convert_genotypes:
    """Stream one PGEN, VCF or BGEN file into 2 bits per genotype."""
    input:
        source=LAYOUT.source,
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
        mem_mb=scaled(2000),
        runtime=scaled(20, 0.05),
    params:
        check=LAYOUT.to_check,
    script:
        "../../scripts/gwas/convert_genotypes.py"


rule describe_cohort:
    """Match traits and covariates to the samples; find their ancestry and relatives."""
    input:
        genotypes=LAYOUT.mapped,
        descriptions=LAYOUT.descriptions,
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
    threads: 8
    resources:
        mem_mb=scaled(2500, 0.15),
        runtime=scaled(10, 0.002),
    params:
        seed=SEED,
        cohort=LAYOUT.cohort_settings,
        options=settings("gwas", *gwas_plan.STRUCTURE_KEYS),
        check=LAYOUT.to_check,
    script:
        "../../scripts/gwas/describe_cohort.py"


rule select_snps:
    """Fit IHT to one trait, or to all of them jointly."""
    input:
        genotypes=LAYOUT.mapped,
        descriptions=LAYOUT.descriptions,
        cohort=GWAS.result("cohort.parquet"),
        priors=LAYOUT.priors,
        code=GWAS.library("select_snps"),
    output:
        selected=GWAS.result("traits/{model}/selected.tsv"),
        proxies=GWAS.result("traits/{model}/proxies.tsv"),
        covariates=GWAS.result("traits/{model}/covariates.tsv"),
        cross_validation=GWAS.result("traits/{model}/cross_validation.tsv"),
        score=GWAS.result("traits/{model}/score.tsv"),
        model=GWAS.result("traits/{model}/model.json"),
        summary=GWAS.result("traits/{model}/selection_summary.tsv"),
    log:
        GWAS.log("select_snps_{model}"),
    benchmark:
        GWAS.benchmark("select_snps_{model}")
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=scaled(1500, 0.1),
        runtime=scaled(20, 0.005),
    params:
        seed=SEED,
        traits=LAYOUT.model,
        filters=settings("gwas", *gwas_plan.FILTER_KEYS),
        options=settings("gwas", *gwas_plan.MODEL_KEYS),
        check=LAYOUT.to_check,
    script:
        "../../scripts/gwas/select_snps.py"


rule associate_snps:
    """Test each SNP alone against one trait."""
    input:
        genotypes=LAYOUT.mapped,
        descriptions=LAYOUT.descriptions,
        cohort=GWAS.result("cohort.parquet"),
        code=GWAS.library("associate_snps"),
    output:
        tests=GWAS.result("traits/{trait}/marginal.tsv"),
        summary=GWAS.result("traits/{trait}/marginal_summary.tsv"),
    log:
        GWAS.log("associate_snps_{trait}"),
    benchmark:
        GWAS.benchmark("associate_snps_{trait}")
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=scaled(1500, 0.1),
        runtime=scaled(10, 0.005),
    params:
        trait=LAYOUT.trait,
        filters=settings("gwas", *gwas_plan.FILTER_KEYS),
        r=setting("gwas", "r"),
    script:
        "../../scripts/gwas/associate_snps.py"


rule predict_cohort:
    """Score a new cohort with every trait's model."""
    input:
        genotypes=lambda wildcards: LAYOUT.mapped(wildcards, "new"),
        descriptions=lambda wildcards: LAYOUT.descriptions(wildcards, "new"),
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
        mem_mb=scaled(2000),
        runtime=scaled(10),
    params:
        new=setting("gwas", "predict"),
        cohort=LAYOUT.cohort_settings,
    script:
        "../../scripts/gwas/predict_cohort.py"


rule gather_traits:
    """Put the traits' results together, and hold them against the source's claims."""
    input:
        selected=LAYOUT.of_models("selected.tsv"),
        proxies=LAYOUT.of_models("proxies.tsv"),
        cross_validation=LAYOUT.of_models("cross_validation.tsv"),
        selection_summary=LAYOUT.of_models("selection_summary.tsv"),
        marginal=LAYOUT.of_traits("marginal.tsv"),
        marginal_summary=LAYOUT.of_traits("marginal_summary.tsv"),
        cohort_summary=GWAS.result("cohort_summary.tsv"),
        prediction_summary=LAYOUT.given("predict", "prediction_summary.tsv"),
        effects=LAYOUT.given("simulate", "simulated/effects.tsv"),
        checked=LAYOUT.given("genotypes", "inputs_checked"),
        code=GWAS.library("gather_traits"),
    output:
        selected=GWAS.shown("selected.tsv", "selected"),
        proxies=GWAS.result("proxies.tsv"),
        summary=GWAS.result("summary.tsv"),
        claims=GWAS.result("claims.tsv"),
    log:
        GWAS.log("gather_traits"),
    benchmark:
        GWAS.benchmark("gather_traits")
    wildcard_constraints:
        study=GWAS_COHORTS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500),
        runtime=scaled(10),
    params:
        traits=LAYOUT.trait_names,
        models=LAYOUT.model_names,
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
        study=GWAS_EXPERIMENTS,
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(60),
    params:
        seed=SEED,
        design=setting("gwas", "simulation_study"),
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
    script:
        "../../scripts/gwas/plot_association.py"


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
        title=lambda wildcards: gwas_plan.title_of(LAYOUT.model(wildcards)),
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
    script:
        "../../scripts/gwas/plot_selection_comparison.py"
