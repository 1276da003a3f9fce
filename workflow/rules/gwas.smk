# GWAS by iterative hard thresholding.
#
# Needs: genotypes and phenotypes, or the settings of a simulation.
# Makes: results/gwas/<study>/ with selected.tsv, a folder of tables per trait, and figures.

from functools import partial

from genesieve.gwas import plan as gwas_plan

GWAS = gwas_plan.Layout(SETTINGS["gwas"], partial(result, "gwas"))
GWAS_COHORTS = studies_where("gwas", lambda study: not study["simulation_study"])
GWAS_EXPERIMENTS = studies_where("gwas", lambda study: study["simulation_study"])


rule simulate_cohort:
    """Simulate genotypes and a trait, and write them as a PLINK trio and a table."""
    input:
        code=library("gwas", "simulate_cohort"),
    output:
        bed=result("gwas", "simulated/cohort.bed"),
        bim=result("gwas", "simulated/cohort.bim"),
        fam=result("gwas", "simulated/cohort.fam"),
        phenotypes=result("gwas", "simulated/phenotypes.tsv"),
        effects=result("gwas", "simulated/effects.tsv"),
    log:
        log_of("gwas", "simulate_cohort"),
    benchmark:
        benchmark_of("gwas", "simulate_cohort")
    conda:
        ENVIRONMENT
    threads: 1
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
        GWAS.user_files,
        code=library("gwas", "check_gwas_inputs"),
    output:
        touch(result("gwas", "inputs_checked")),
    log:
        log_of("gwas", "check_gwas_inputs"),
    benchmark:
        benchmark_of("gwas", "check_gwas_inputs")
    priority: 10
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10),
    params:
        cohort=GWAS.cohort_settings,
        options=settings("gwas", *gwas_plan.CHECKED_KEYS),
    script:
        "../../scripts/gwas/check_gwas_inputs.py"


rule convert_genotypes:
    """Stream one PGEN, VCF or BGEN file into 2 bits per genotype."""
    input:
        source=GWAS.source,
        code=library("gwas", "convert_genotypes"),
    output:
        folder=directory(result("gwas", "converted/{cohort}_{number}")),
    log:
        log_of("gwas", "convert_genotypes_{cohort}_{number}"),
    benchmark:
        benchmark_of("gwas", "convert_genotypes_{cohort}_{number}")
    wildcard_constraints:
        cohort="training|new",
        number=r"\d+",
    conda:
        ENVIRONMENT
    threads: GWAS.conversion_threads
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(20, 0.05),
    params:
        check=GWAS.to_check,
    script:
        "../../scripts/gwas/convert_genotypes.py"


rule describe_cohort:
    """Match traits and covariates to the samples; find their ancestry and relatives."""
    input:
        genotypes=GWAS.mapped,
        descriptions=GWAS.descriptions,
        code=library("gwas", "describe_cohort"),
    output:
        cohort=result("gwas", "cohort.parquet"),
        samples=result("gwas", "samples.tsv"),
        relatives=result("gwas", "relatives.tsv"),
        summary=result("gwas", "cohort_summary.tsv"),
    log:
        log_of("gwas", "describe_cohort"),
    benchmark:
        benchmark_of("gwas", "describe_cohort")
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=scaled(2500, 0.15),
        runtime=scaled(10, 0.002),
    params:
        seed=SEED,
        cohort=GWAS.cohort_settings,
        options=settings("gwas", *gwas_plan.STRUCTURE_KEYS),
        check=GWAS.to_check,
    script:
        "../../scripts/gwas/describe_cohort.py"


rule select_snps:
    """Fit IHT to one trait, or to all of them jointly."""
    input:
        genotypes=GWAS.mapped,
        descriptions=GWAS.descriptions,
        cohort=result("gwas", "cohort.parquet"),
        priors=GWAS.priors,
        code=library("gwas", "select_snps"),
    output:
        selected=result("gwas", "traits/{model}/selected.tsv"),
        proxies=result("gwas", "traits/{model}/proxies.tsv"),
        covariates=result("gwas", "traits/{model}/covariates.tsv"),
        cross_validation=result("gwas", "traits/{model}/cross_validation.tsv"),
        score=result("gwas", "traits/{model}/score.tsv"),
        model=result("gwas", "traits/{model}/model.json"),
        summary=result("gwas", "traits/{model}/selection_summary.tsv"),
    log:
        log_of("gwas", "select_snps_{model}"),
    benchmark:
        benchmark_of("gwas", "select_snps_{model}")
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=scaled(1500, 0.1),
        runtime=scaled(20, 0.005),
    params:
        seed=SEED,
        traits=GWAS.model,
        filters=settings("gwas", *gwas_plan.FILTER_KEYS),
        options=settings("gwas", *gwas_plan.MODEL_KEYS),
        check=GWAS.to_check,
    script:
        "../../scripts/gwas/select_snps.py"


rule associate_snps:
    """Test each SNP alone against one trait."""
    input:
        genotypes=GWAS.mapped,
        descriptions=GWAS.descriptions,
        cohort=result("gwas", "cohort.parquet"),
        code=library("gwas", "associate_snps"),
    output:
        tests=result("gwas", "traits/{trait}/marginal.tsv"),
        summary=result("gwas", "traits/{trait}/marginal_summary.tsv"),
    log:
        log_of("gwas", "associate_snps_{trait}"),
    benchmark:
        benchmark_of("gwas", "associate_snps_{trait}")
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=scaled(1500, 0.1),
        runtime=scaled(10, 0.005),
    params:
        trait=GWAS.trait,
        filters=settings("gwas", *gwas_plan.FILTER_KEYS),
        r=setting("gwas", "r"),
    script:
        "../../scripts/gwas/associate_snps.py"


rule predict_cohort:
    """Score a new cohort with every trait's model."""
    input:
        genotypes=lambda wildcards: GWAS.mapped(wildcards, "new"),
        descriptions=lambda wildcards: GWAS.descriptions(wildcards, "new"),
        models=GWAS.of_models("model.json"),
        cohort=result("gwas", "cohort.parquet"),
        code=library("gwas", "predict_cohort"),
    output:
        predictions=shown("gwas", "predictions.tsv", "predictions"),
        alleles=result("gwas", "prediction_alleles.tsv"),
        summary=result("gwas", "prediction_summary.tsv"),
    log:
        log_of("gwas", "predict_cohort"),
    benchmark:
        benchmark_of("gwas", "predict_cohort")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10),
    params:
        new=setting("gwas", "predict"),
        cohort=GWAS.cohort_settings,
    script:
        "../../scripts/gwas/predict_cohort.py"


rule gather_traits:
    """Put the traits' results together, and hold them against the source's claims."""
    input:
        selected=GWAS.of_models("selected.tsv"),
        proxies=GWAS.of_models("proxies.tsv"),
        cross_validation=GWAS.of_models("cross_validation.tsv"),
        selection_summary=GWAS.of_models("selection_summary.tsv"),
        marginal=GWAS.of_traits("marginal.tsv"),
        marginal_summary=GWAS.of_traits("marginal_summary.tsv"),
        cohort_summary=result("gwas", "cohort_summary.tsv"),
        prediction_summary=GWAS.given("predict", "prediction_summary.tsv"),
        effects=GWAS.given("simulate", "simulated/effects.tsv"),
        checked=GWAS.given("genotypes", "inputs_checked"),
        code=library("gwas", "gather_traits"),
    output:
        selected=shown("gwas", "selected.tsv", "selected"),
        proxies=result("gwas", "proxies.tsv"),
        summary=result("gwas", "summary.tsv"),
        claims=result("gwas", "claims.tsv"),
    log:
        log_of("gwas", "gather_traits"),
    benchmark:
        benchmark_of("gwas", "gather_traits")
    wildcard_constraints:
        study=GWAS_COHORTS,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1500),
        runtime=scaled(10),
    params:
        traits=GWAS.trait_names,
        models=GWAS.model_names,
    script:
        "../../scripts/gwas/gather_traits.py"


rule compare_selection:
    """Repeat one of the paper's experiments on simulated cohorts."""
    input:
        code=library("gwas", "compare_selection"),
    output:
        comparison=shown("gwas", "comparison.tsv", "comparison"),
        runs=result("gwas", "runs.tsv"),
        summary=result("gwas", "summary.tsv"),
        claims=result("gwas", "claims.tsv"),
    log:
        log_of("gwas", "compare_selection"),
    benchmark:
        benchmark_of("gwas", "compare_selection")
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
        tests=result("gwas", "traits/{trait}/marginal.tsv"),
        summary=result("gwas", "traits/{trait}/marginal_summary.tsv"),
        selected=GWAS.selected_for_trait,
        code=library("gwas", "plot_association"),
    output:
        figure=figure("gwas", "association_{trait}", "association"),
    log:
        log_of("gwas", "plot_association_{trait}"),
    benchmark:
        benchmark_of("gwas", "plot_association_{trait}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10),
    params:
        trait=GWAS.trait,
    script:
        "../../scripts/gwas/plot_association.py"


rule plot_cross_validation:
    """Held-out loss against model size."""
    input:
        curve=result("gwas", "traits/{model}/cross_validation.tsv"),
        code=library("gwas", "plot_cross_validation"),
    output:
        figure=figure("gwas", "cross_validation_{model}", "cross_validation"),
    log:
        log_of("gwas", "plot_cross_validation_{model}"),
    benchmark:
        benchmark_of("gwas", "plot_cross_validation_{model}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(10),
    params:
        title=lambda wildcards: gwas_plan.title_of(GWAS.model(wildcards)),
    script:
        "../../scripts/gwas/plot_cross_validation.py"


rule plot_structure:
    """Principal components and relatives."""
    input:
        samples=result("gwas", "samples.tsv"),
        relatives=result("gwas", "relatives.tsv"),
        code=library("gwas", "plot_structure"),
    output:
        figure=figure("gwas", "structure"),
    log:
        log_of("gwas", "plot_structure"),
    benchmark:
        benchmark_of("gwas", "plot_structure")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10),
    script:
        "../../scripts/gwas/plot_structure.py"


rule plot_effects:
    """Estimated against true effects in a simulated cohort."""
    input:
        selected=result("gwas", "selected.tsv"),
        effects=result("gwas", "simulated/effects.tsv"),
        code=library("gwas", "plot_effects"),
    output:
        figure=figure("gwas", "effects"),
    log:
        log_of("gwas", "plot_effects"),
    benchmark:
        benchmark_of("gwas", "plot_effects")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(10),
    script:
        "../../scripts/gwas/plot_effects.py"


rule plot_selection_comparison:
    """True and false positives of each method, beside the paper's."""
    input:
        comparison=result("gwas", "comparison.tsv"),
        code=library("gwas", "plot_selection_comparison"),
    output:
        figure=figure("gwas", "comparison"),
    log:
        log_of("gwas", "plot_selection_comparison"),
    benchmark:
        benchmark_of("gwas", "plot_selection_comparison")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(10),
    script:
        "../../scripts/gwas/plot_selection_comparison.py"
