# Changed genes, by linear models and by kernel CCA gene shaving.
#
# Needs: a matrix and a sample sheet: the user's, shipped, downloaded or simulated.
# Makes: results/expression/<study>/genes.tsv, selected.tsv, and their evaluation and figures.

from genesieve.expression import settings as expression_settings
from genesieve.settings import file_of

EXPRESSION = Analysis("expression")
expression_plan = EXPRESSION.plan


rule simulate_expression:
    """Simulate one experiment with known truth."""
    input:
        code=EXPRESSION.library("simulate_expression"),
    output:
        **expression_plan.data_in(expression_plan.SIMULATED),
    log:
        EXPRESSION.log("simulate_expression"),
    benchmark:
        EXPRESSION.benchmark("simulate_expression")
    wildcard_constraints:
        study=EXPRESSION.where(lambda study: study.simulate is not None),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10),
    params:
        seed=SEED,
        simulate=EXPRESSION.setting("simulate"),
    script:
        "../../scripts/expression/simulate_expression.py"


rule convert_golden_spike:
    """Turn the Golden Spike download into a matrix, a sample sheet and the truth."""
    input:
        archive="resources/downloads/golden_spike/choedata.rda",
        code=EXPRESSION.library("convert_golden_spike"),
    output:
        **expression_plan.data_in(expression_plan.GOLDEN_SPIKE),
    log:
        "logs/expression/convert_golden_spike.log",
    benchmark:
        "logs/expression/convert_golden_spike.benchmark.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600),
        runtime=scaled(5),
    script:
        "../../scripts/expression/convert_golden_spike.py"


rule convert_pasilla_sheet:
    """Give pasilla's sample sheet the names that its counts have."""
    input:
        sheet="resources/downloads/pasilla/pasilla_sample_annotation.csv",
        code=EXPRESSION.library("convert_pasilla_sheet"),
    output:
        sheet=expression_plan.PASILLA_SHEET,
    log:
        "logs/expression/convert_pasilla_sheet.log",
    benchmark:
        "logs/expression/convert_pasilla_sheet.benchmark.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600),
        runtime=scaled(5),
    script:
        "../../scripts/expression/convert_pasilla_sheet.py"


rule convert_string_links:
    """Turn the STRING download into pairs of symbols."""
    input:
        archive="resources/downloads/string/pathfindR-sysdata.rda",
        code=EXPRESSION.library("convert_string_links"),
    output:
        links=expression_plan.STRING_LINKS,
    log:
        "logs/expression/convert_string_links.log",
    benchmark:
        "logs/expression/convert_string_links.benchmark.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10),
    script:
        "../../scripts/expression/convert_string_links.py"


rule annotate_colon_genes:
    """Give the colon array's rows their accessions and symbols."""
    input:
        probes=expression_plan.COLON / "annotation.tsv",
        symbols=expression_plan.COLON / "symbols.tsv",
        accessions="resources/downloads/colon/accessions.csv",
        code=EXPRESSION.library("annotate_colon_genes"),
    output:
        annotation=expression_plan.COLON_ANNOTATION,
    log:
        "logs/expression/annotate_colon_genes.log",
    benchmark:
        "logs/expression/annotate_colon_genes.benchmark.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600),
        runtime=scaled(5),
    script:
        "../../scripts/expression/annotate_colon_genes.py"


rule check_expression_inputs:
    """Refuse a study whose files do not fit together, before anything is fitted."""
    input:
        files=EXPRESSION.of(expression_plan.inputs),
        code=EXPRESSION.library("check_expression_inputs"),
    output:
        touch(EXPRESSION.result("inputs_checked")),
    log:
        EXPRESSION.log("check_expression_inputs"),
    benchmark:
        EXPRESSION.benchmark("check_expression_inputs")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 50, 24000),
        runtime=scaled(10, 0.02),
    params:
        study=EXPRESSION.of(plain),
    script:
        "../../scripts/expression/check_expression_inputs.py"


rule prepare_expression:
    """Read the matrix and the sheet, build the design, filter and normalise."""
    input:
        files=expression_files(lambda study: expression_plan.data_files(study).values()),
        code=EXPRESSION.library("prepare_expression"),
    output:
        prepared=EXPRESSION.result("work/prepared.npz"),
        dropped=EXPRESSION.result("dropped.tsv"),
        on_off=EXPRESSION.result("on_off.tsv"),
    log:
        EXPRESSION.log("prepare_expression"),
    benchmark:
        EXPRESSION.benchmark("prepare_expression")
    wildcard_constraints:
        study=EXPRESSION.where(expression_plan.is_comparison),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1200, 70, 32000),
        runtime=scaled(10, 0.02),
    params:
        files=EXPRESSION.of(expression_plan.data_files),
        layout=EXPRESSION.of(lambda study: plain(expression_plan.layout(study))),
        preparation=EXPRESSION.of(lambda study: plain(expression_plan.preparation(study))),
    script:
        "../../scripts/expression/prepare_expression.py"


rule test_genes:
    """Check the samples and the unused columns, and test each contrast by the linear models."""
    input:
        prepared=EXPRESSION.result("work/prepared.npz"),
        code=EXPRESSION.library("test_genes"),
    output:
        tests=EXPRESSION.result("work/tests.npz"),
        selected=EXPRESSION.shown("selected.tsv", "selected_table"),
        contrasts=EXPRESSION.result("contrasts.tsv"),
        evidence=EXPRESSION.result("gene_evidence.tsv"),
        heat_map=EXPRESSION.result("heat_map.tsv"),
        sample_checks=EXPRESSION.result("sample_checks.tsv"),
        column_checks=EXPRESSION.result("column_checks.tsv"),
    log:
        EXPRESSION.log("test_genes"),
    benchmark:
        EXPRESSION.benchmark("test_genes")
    wildcard_constraints:
        study=EXPRESSION.where(expression_plan.is_comparison),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500, 30),
        runtime=scaled(10, 0.05),
    params:
        tests=EXPRESSION.stage(expression_settings.Tests),
        names_its_covariates=EXPRESSION.setting("names_its_covariates"),
    script:
        "../../scripts/expression/test_genes.py"


rule test_gene_sets:
    """Test whether each set's genes move together."""
    input:
        tests=EXPRESSION.result("work/tests.npz"),
        sets=expression_files(lambda study: [study.gene_sets]),
        code=EXPRESSION.library("test_gene_sets"),
    output:
        gene_sets=EXPRESSION.result("gene_sets.tsv"),
    log:
        EXPRESSION.log("test_gene_sets"),
    benchmark:
        EXPRESSION.benchmark("test_gene_sets")
    wildcard_constraints:
        study=EXPRESSION.where(lambda study: study.gene_sets),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10),
    params:
        gene_sets=EXPRESSION.setting("gene_sets"),
    script:
        "../../scripts/expression/test_gene_sets.py"


rule shave_genes:
    """Add kernel CCA and the paper's other scores to each contrast of two groups."""
    input:
        prepared=EXPRESSION.result("work/prepared.npz"),
        tests=EXPRESSION.result("work/tests.npz"),
        code=EXPRESSION.library("shave_genes"),
    output:
        genes=EXPRESSION.shown("genes.tsv", "genes_table"),
        by_contrast=directory(EXPRESSION.result("contrasts")),
        summary=EXPRESSION.result("summary.tsv"),
    log:
        EXPRESSION.log("shave_genes"),
    benchmark:
        EXPRESSION.benchmark("shave_genes")
    wildcard_constraints:
        study=EXPRESSION.where(expression_plan.is_comparison),
    priority: 10
    conda:
        ENVIRONMENT
    threads: EXPRESSION.of(lambda study: 1 if expression_plan.is_small(study) else 4)
    resources:
        mem_mb=scaled(1500, 40),
        runtime=scaled(20, 0.2),
    params:
        seed=SEED,
        model=EXPRESSION.stage(expression_settings.Influence),
        permutations=EXPRESSION.setting("permutations"),
        fdr=EXPRESSION.setting("fdr"),
    script:
        "../../scripts/expression/shave_genes.py"


rule score_gene_lists:
    """Score each method against the known truth."""
    input:
        genes=EXPRESSION.result("genes.tsv"),
        truth=expression_files(lambda study: [expression_plan.truth_file(study)]),
        code=EXPRESSION.library("score_gene_lists"),
    output:
        metrics=EXPRESSION.shown("metrics.tsv", "metrics_table"),
        roc=EXPRESSION.result("roc.tsv"),
    log:
        EXPRESSION.log("score_gene_lists"),
    benchmark:
        EXPRESSION.benchmark("score_gene_lists")
    wildcard_constraints:
        study=EXPRESSION.where(expression_plan.truth_file),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600, 10),
        runtime=scaled(5),
    params:
        truth=EXPRESSION.of(expression_plan.truth_file),
    script:
        "../../scripts/expression/score_gene_lists.py"


rule describe_gene_network:
    """Count the links within each list, against the genome and against the measured genes."""
    input:
        network=expression_files(expression_plan.network_files),
        genes=EXPRESSION.result("genes.tsv"),
        code=EXPRESSION.library("describe_gene_network"),
    output:
        statistics=EXPRESSION.shown("network.tsv", "network_table"),
        edges=EXPRESSION.result("network_edges.tsv"),
    log:
        EXPRESSION.log("describe_gene_network"),
    benchmark:
        EXPRESSION.benchmark("describe_gene_network")
    wildcard_constraints:
        study=EXPRESSION.where(expression_plan.network_files),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 50, 16000),
        runtime=scaled(10),
    params:
        seed=SEED,
        network=EXPRESSION.setting("network"),
    script:
        "../../scripts/expression/describe_gene_network.py"


rule judge_gene_shaving:
    """Set the paper's claims beside what the comparison measured."""
    input:
        unpack(EXPRESSION.of(expression_plan.evidence)),
        code=EXPRESSION.library("judge_gene_shaving"),
    output:
        claims=EXPRESSION.result("claims.tsv"),
    log:
        EXPRESSION.log("judge_gene_shaving"),
    benchmark:
        EXPRESSION.benchmark("judge_gene_shaving")
    wildcard_constraints:
        study=EXPRESSION.where(expression_plan.is_comparison),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600, 10),
        runtime=scaled(5),
    params:
        is_colon=EXPRESSION.of(lambda study: study.dataset == "colon"),
        is_simulated=EXPRESSION.of(expression_plan.is_simulated),
    script:
        "../../scripts/expression/judge_gene_shaving.py"


rule simulate_shaving_study:
    """Run the paper's simulation study."""
    input:
        code=EXPRESSION.library("simulate_shaving_study"),
    output:
        contest=EXPRESSION.shown("simulated_contest.tsv", "simulated_contest_table"),
        metrics=EXPRESSION.shown("simulated_metrics.tsv", "simulated_metrics_table"),
        runs=EXPRESSION.result("simulated_runs.tsv"),
        roc=EXPRESSION.result("simulated_roc.tsv"),
        summary=EXPRESSION.result("summary.tsv"),
        claims=EXPRESSION.result("claims.tsv"),
    log:
        EXPRESSION.log("simulate_shaving_study"),
    benchmark:
        EXPRESSION.benchmark("simulate_shaving_study")
    wildcard_constraints:
        study=EXPRESSION.where(lambda study: not expression_plan.is_comparison(study)),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=scaled(3000),
        runtime=scaled(30),
    params:
        seed=SEED,
        grid=EXPRESSION.setting("simulation_study"),
    script:
        "../../scripts/expression/simulate_shaving_study.py"


rule plot_gene_lists:
    """Draw the samples, the lists, their heat map, and the paper's outlier scores."""
    input:
        contrasts=EXPRESSION.result("contrasts.tsv"),
        by_contrast=EXPRESSION.result("contrasts"),
        heat_map=EXPRESSION.result("heat_map.tsv"),
        sample_checks=EXPRESSION.result("sample_checks.tsv"),
        summary=EXPRESSION.result("summary.tsv"),
        code=EXPRESSION.library("plot_gene_lists"),
    output:
        volcano=EXPRESSION.figure("volcano"),
        samples=EXPRESSION.figure("samples"),
        selection=EXPRESSION.figure("selection"),
        heat_map=EXPRESSION.figure("heat_map"),
        influence=EXPRESSION.figure("influence"),
        venn=EXPRESSION.figure("venn"),
    log:
        EXPRESSION.log("plot_gene_lists"),
    benchmark:
        EXPRESSION.benchmark("plot_gene_lists")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 10),
        runtime=scaled(5),
    params:
        title=EXPRESSION.title,
    script:
        "../../scripts/expression/plot_gene_lists.py"


rule plot_gene_roc:
    """Draw each method's ROC curve."""
    input:
        roc=EXPRESSION.result("roc.tsv"),
        metrics=EXPRESSION.result("metrics.tsv"),
        code=EXPRESSION.library("plot_gene_roc"),
    output:
        roc=EXPRESSION.figure("roc"),
    log:
        EXPRESSION.log("plot_gene_roc"),
    benchmark:
        EXPRESSION.benchmark("plot_gene_roc")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600),
        runtime=scaled(5),
    params:
        title=EXPRESSION.title,
    script:
        "../../scripts/expression/plot_gene_roc.py"


rule plot_gene_network:
    """Draw the links among the listed genes."""
    input:
        statistics=EXPRESSION.result("network.tsv"),
        edges=EXPRESSION.result("network_edges.tsv"),
        code=EXPRESSION.library("plot_gene_network"),
    output:
        network=EXPRESSION.figure("network"),
    log:
        EXPRESSION.log("plot_gene_network"),
    benchmark:
        EXPRESSION.benchmark("plot_gene_network")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 20),
        runtime=scaled(5),
    params:
        title=EXPRESSION.title,
    script:
        "../../scripts/expression/plot_gene_network.py"


rule plot_shaving_study:
    """Draw the simulation study's contest, ROC curves and box plots."""
    input:
        contest=EXPRESSION.result("simulated_contest.tsv"),
        roc=EXPRESSION.result("simulated_roc.tsv"),
        runs=EXPRESSION.result("simulated_runs.tsv"),
        code=EXPRESSION.library("plot_shaving_study"),
    output:
        contest=EXPRESSION.figure("simulated_contest"),
        roc=EXPRESSION.figure("simulated_roc"),
        auc=EXPRESSION.figure("simulated_auc"),
    log:
        EXPRESSION.log("plot_shaving_study"),
    benchmark:
        EXPRESSION.benchmark("plot_shaving_study")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800),
        runtime=scaled(5),
    params:
        title=EXPRESSION.title,
    script:
        "../../scripts/expression/plot_shaving_study.py"
