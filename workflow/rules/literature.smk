# Literature: the papers and sentences that mention each variant, and its likely class, on Spark.
#
# Needs: papers, or variants with their texts and classes (Kaggle's files, CIViC's, or one table).
# Makes: results/literature/<study>/: from papers, variants.tsv and mentions.tsv; from labelled
# rows, metrics.tsv, model.npz and predictions.tsv; from both, pmi.tsv and gene_evidence.tsv.
# What only later rules read is under work/.

from genesieve.literature.settings import VariantList

LITERATURE = Analysis("literature")
WITH_PAPERS = LITERATURE.where(lambda study: study.papers)
WITH_ROWS = LITERATURE.where(lambda study: not study.papers)

# Against a cluster, the rule runs only Spark's driver.
SPARK_THREADS = 8 if (SETTINGS["spark"]["master"] or "local").startswith("local") else 2
# A small simulated study has too little work for a second thread.
task_threads = LITERATURE.of(
    lambda study: 1 if study.simulate and study.simulate.rows < 1000 else SPARK_THREADS
)
# evaluate_article is the longest job of a small study, so it and the jobs before it go first.
TOWARDS_MLLIB = 1
# The driver's megabytes, and for each thread a Python worker, which may hold all rows' features.
spark_memory = lambda driver, per_input_mb=0: lambda wildcards, input, attempt, threads: scaled(
    driver + 500 * threads, per_input_mb * threads
)(wildcards, input, attempt)
# The check holds a table of texts whole, but only lists papers.
check_memory = lambda wildcards, input, attempt: (
    scaled(3000) if LITERATURE.studies[wildcards.study].papers else scaled(1500, 6, most=24000)
)(wildcards, input, attempt)
# Calls a function of plan.py with the job's study and its folder.
in_study_folder = lambda function: lambda wildcards: function(
    LITERATURE.studies[wildcards.study], LITERATURE.result("", wildcards.study)
)
literature_files = lambda *keys: LITERATURE.of(
    lambda study: LITERATURE.plan.files_of(*(getattr(study, key) for key in keys))
)
training_rows = in_study_folder(LITERATURE.plan.training_rows)
new_rows = in_study_folder(LITERATURE.plan.new_rows)


rule check_literature_inputs:
    """Refuse wrong files and settings, before any long job starts."""
    input:
        files=LITERATURE.of(LITERATURE.plan.inputs),
        code=LITERATURE.library("check_literature_inputs"),
    output:
        touch(LITERATURE.result("inputs_checked")),
    log:
        LITERATURE.log("check_literature_inputs"),
    benchmark:
        LITERATURE.benchmark("check_literature_inputs")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=check_memory,
        runtime=scaled(5, 0.005),
    params:
        study=LITERATURE.of(plain),
    script:
        "../../scripts/literature/check_literature_inputs.py"


rule index_papers:
    """Read each paper, and link its variants to their genes."""
    input:
        papers=LITERATURE.of(LITERATURE.plan.paper_paths),
        hints=literature_files("variant_list", "proteins"),
        code=LITERATURE.library("index_papers"),
    output:
        index=directory(LITERATURE.result("work/index")),
    log:
        LITERATURE.log("index_papers"),
    benchmark:
        LITERATURE.benchmark("index_papers")
    conda:
        ENVIRONMENT
    threads: SPARK_THREADS
    resources:
        mem_mb=spark_memory(3000),
        runtime=scaled(15, 0.01),
    params:
        variant_list=LITERATURE.stage(VariantList),
        proteins=LITERATURE.setting("proteins"),
        spark=SETTINGS["spark"],
    script:
        "../../scripts/literature/index_papers.py"


rule look_up_variants:
    """List the papers and sentences that mention each variant."""
    input:
        index=LITERATURE.result("work/index"),
        tables=literature_files("variant_list", "roles"),
        code=LITERATURE.library("look_up_variants"),
    output:
        variants=LITERATURE.shown("variants.tsv", "variant_counts"),
        mentions=LITERATURE.result("mentions.tsv"),
        reading_list=LITERATURE.result("reading_list.tsv"),
        papers=LITERATURE.result("papers.tsv"),
        pmi=LITERATURE.result("pmi.tsv"),
        gene_evidence=LITERATURE.result("gene_evidence.tsv"),
        summary=LITERATURE.result("summary.tsv"),
        claims=LITERATURE.result("claims.tsv"),
    log:
        LITERATURE.log("look_up_variants"),
    benchmark:
        LITERATURE.benchmark("look_up_variants")
    wildcard_constraints:
        study=WITH_PAPERS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(3000, 5, most=24000),
        runtime=scaled(10, 0.02),
    params:
        variant_list=LITERATURE.stage(VariantList),
        roles=LITERATURE.setting("roles"),
        pmi_genes=LITERATURE.setting("pmi_genes"),
    script:
        "../../scripts/literature/look_up_variants.py"


rule plot_variants:
    """Draw the most cited variants and their genes."""
    input:
        variants=LITERATURE.result("variants.tsv"),
        genes=LITERATURE.result("gene_evidence.tsv"),
        code=LITERATURE.library("plot_variants"),
    output:
        figure=LITERATURE.figure("variants"),
    log:
        LITERATURE.log("plot_variants"),
    benchmark:
        LITERATURE.benchmark("plot_variants")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(5),
    params:
        title=LITERATURE.title,
    script:
        "../../scripts/literature/plot_variants.py"


rule simulate_papers:
    """Simulate variants and papers in Kaggle's format, with known classes."""
    input:
        code=LITERATURE.library("simulate_papers"),
    output:
        files=expand(
            LITERATURE.result("simulated/{part}_{kind}"),
            part=["training", "test"],
            kind=["variants", "text"],
            allow_missing=True,
        ),
        truth=LITERATURE.result("simulated/truth.tsv"),
    log:
        LITERATURE.log("simulate_papers"),
    benchmark:
        LITERATURE.benchmark("simulate_papers")
    priority: TOWARDS_MLLIB
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(15),
    params:
        design=LITERATURE.setting("simulate"),
        seed=SEED,
    script:
        "../../scripts/literature/simulate_papers.py"


rule download_kaggle:
    """Fetch the competition's files with the user's own Kaggle login."""
    output:
        archives=expand(
            f"{LITERATURE.plan.KAGGLE_FOLDER}/{{part}}_{{kind}}.zip",
            part=["training", "test"],
            kind=["variants", "text"],
        ),
    log:
        "logs/downloads/download_kaggle.log",
    benchmark:
        "logs/downloads/download_kaggle.benchmark.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500),
        runtime=scaled(30),
    script:
        "../../scripts/literature/download_kaggle.py"


rule read_papers:
    """Check the labelled input, store each distinct text once, and count what is there."""
    input:
        files=lambda wildcards: LITERATURE.plan.row_files(training_rows(wildcards)),
        code=LITERATURE.library("read_papers"),
    output:
        corpus=directory(LITERATURE.result("work/training")),
        counts=LITERATURE.result("work/training_counts.tsv"),
        classes=LITERATURE.shown("classes.tsv", "classes"),
        genes=LITERATURE.result("genes.tsv"),
        variations=LITERATURE.result("variations.tsv"),
        missing_texts=LITERATURE.result("missing_texts.tsv"),
    log:
        LITERATURE.log("read_papers"),
    benchmark:
        LITERATURE.benchmark("read_papers")
    priority: TOWARDS_MLLIB
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 6, most=24000),
        runtime=scaled(5, 0.005),
    params:
        files=lambda wildcards: plain(training_rows(wildcards)),
    script:
        "../../scripts/literature/read_papers.py"


rule read_new_papers:
    """Check the variants to predict, and store each of their distinct texts once."""
    input:
        files=lambda wildcards: LITERATURE.plan.row_files(new_rows(wildcards)),
        code=LITERATURE.library("read_new_papers"),
    output:
        corpus=directory(LITERATURE.result("work/test")),
        counts=LITERATURE.result("work/test_counts.tsv"),
    log:
        LITERATURE.log("read_new_papers"),
    benchmark:
        LITERATURE.benchmark("read_new_papers")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 6, most=24000),
        runtime=scaled(5, 0.005),
    params:
        files=lambda wildcards: plain(new_rows(wildcards)),
    script:
        "../../scripts/literature/read_new_papers.py"


rule list_variants:
    """List the variants whose pairs get a PMI."""
    input:
        corpus=LITERATURE.result("work/training"),
        code=LITERATURE.library("list_variants"),
    output:
        variants=LITERATURE.result("work/variants.tsv"),
    log:
        LITERATURE.log("list_variants"),
    benchmark:
        LITERATURE.benchmark("list_variants")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5),
    params:
        genes=LITERATURE.setting("pmi_genes"),
    script:
        "../../scripts/literature/list_variants.py"


rule clean_documents:
    """Clean each distinct document as the article does, and find the variants it names."""
    input:
        corpus=LITERATURE.result("work/training"),
        code=LITERATURE.library("clean_documents"),
    output:
        cleaned=directory(LITERATURE.result("cleaned")),
    log:
        LITERATURE.log("clean_documents"),
    benchmark:
        LITERATURE.benchmark("clean_documents")
    priority: TOWARDS_MLLIB
    conda:
        ENVIRONMENT
    threads: task_threads
    resources:
        mem_mb=spark_memory(1500),
        runtime=scaled(10, 0.005),
    params:
        spark=SETTINGS["spark"],
    script:
        "../../scripts/literature/clean_documents.py"


rule count_variant_pairs:
    """PMI of each gene's variants, and whether it predicts that they share a class."""
    input:
        cleaned=LITERATURE.result("cleaned"),
        variants=LITERATURE.result("work/variants.tsv"),
        code=LITERATURE.library("count_variant_pairs"),
    output:
        pairs=LITERATURE.result("pmi.tsv"),
        variants=LITERATURE.result("pmi_variants.tsv"),
        genes=LITERATURE.shown("pmi_genes.tsv", "pmi_genes"),
    log:
        LITERATURE.log("count_variant_pairs"),
    benchmark:
        LITERATURE.benchmark("count_variant_pairs")
    wildcard_constraints:
        study=WITH_ROWS,
    conda:
        ENVIRONMENT
    threads: task_threads
    resources:
        mem_mb=spark_memory(1500, 1),
        runtime=scaled(10, 0.005),
    params:
        counted=LITERATURE.setting("pmi_count"),
        seed=SEED,
        spark=SETTINGS["spark"],
    script:
        "../../scripts/literature/count_variant_pairs.py"


rule link_rows:
    """Find which genes have a variant that its row's text mentions."""
    input:
        corpus=LITERATURE.result("work/training"),
        proteins=literature_files("proteins"),
        code=LITERATURE.library("link_rows"),
    output:
        genes=LITERATURE.result("gene_evidence.tsv"),
    log:
        LITERATURE.log("link_rows"),
    benchmark:
        LITERATURE.benchmark("link_rows")
    wildcard_constraints:
        study=WITH_ROWS,
    conda:
        ENVIRONMENT
    threads: task_threads
    resources:
        mem_mb=spark_memory(1500),
        runtime=scaled(10, 0.02),
    params:
        proteins=LITERATURE.setting("proteins"),
        spark=SETTINGS["spark"],
    script:
        "../../scripts/literature/link_rows.py"


rule count_terms:
    """PMI of the user's own sets of terms."""
    input:
        corpus=LITERATURE.result("work/training"),
        code=LITERATURE.library("count_terms"),
    output:
        terms=LITERATURE.shown("pmi_terms.tsv", "pmi_terms"),
    log:
        LITERATURE.log("count_terms"),
    benchmark:
        LITERATURE.benchmark("count_terms")
    conda:
        ENVIRONMENT
    threads: task_threads
    resources:
        mem_mb=spark_memory(1500),
        runtime=scaled(10, 0.02),
    params:
        terms=LITERATURE.setting("pmi_terms"),
        counted=LITERATURE.setting("pmi_count"),
        spark=SETTINGS["spark"],
    script:
        "../../scripts/literature/count_terms.py"


rule evaluate_article:
    """Tune and fit the article's MLlib model in each fold."""
    input:
        cleaned=LITERATURE.result("cleaned"),
        code=LITERATURE.library("evaluate_article"),
    output:
        held_out=LITERATURE.result("work/article.tsv"),
        penalties=LITERATURE.result("article_penalties.tsv"),
    log:
        LITERATURE.log("evaluate_article"),
    benchmark:
        LITERATURE.benchmark("evaluate_article")
    priority: TOWARDS_MLLIB
    conda:
        ENVIRONMENT
    threads: task_threads
    resources:
        mem_mb=spark_memory(3000, 3),
        runtime=scaled(15, 0.1),
    params:
        splits=LITERATURE.setting("splits"),
        words=LITERATURE.setting("vocabulary"),
        seed=SEED,
        spark=SETTINGS["spark"],
    script:
        "../../scripts/literature/evaluate_article.py"


rule train_best:
    """Fit the best model in each fold, and to all rows for predictions."""
    input:
        corpus=LITERATURE.result("work/training"),
        roles=literature_files("roles"),
        code=LITERATURE.library("train_best"),
    output:
        features=temp(directory(LITERATURE.result("work/features"))),
        held_out=LITERATURE.result("work/best.tsv"),
        model=LITERATURE.result("model.npz"),
    log:
        LITERATURE.log("train_best"),
    benchmark:
        LITERATURE.benchmark("train_best")
    conda:
        ENVIRONMENT
    threads: task_threads
    resources:
        mem_mb=spark_memory(1500, 8),
        runtime=scaled(20, 0.2),
    params:
        splits=LITERATURE.setting("splits"),
        seed=SEED,
        roles=LITERATURE.setting("roles"),
        spark=SETTINGS["spark"],
    script:
        "../../scripts/literature/train_best.py"


rule score_classifiers:
    """Score the prior, the article's model and the best one on the same held-out rows."""
    input:
        corpus=LITERATURE.result("work/training"),
        article=LITERATURE.result("work/article.tsv"),
        best=LITERATURE.result("work/best.tsv"),
        code=LITERATURE.library("score_classifiers"),
    output:
        metrics=LITERATURE.shown("metrics.tsv", "metrics"),
        out_of_fold=LITERATURE.result("out_of_fold.tsv"),
        confusion=LITERATURE.result("confusion.tsv"),
        calibration=LITERATURE.result("calibration.tsv"),
    log:
        LITERATURE.log("score_classifiers"),
    benchmark:
        LITERATURE.benchmark("score_classifiers")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(5),
    script:
        "../../scripts/literature/score_classifiers.py"


rule predict_classes:
    """Give new variants their class probabilities and the sentences to read."""
    input:
        corpus=LITERATURE.result("work/test"),
        model=in_study_folder(lambda study, folder: study.model or f"{folder}model.npz"),
        proteins=literature_files("proteins"),
        code=LITERATURE.library("predict_classes"),
    output:
        predictions=LITERATURE.shown("predictions.tsv", "predictions"),
    log:
        LITERATURE.log("predict_classes"),
    benchmark:
        LITERATURE.benchmark("predict_classes")
    conda:
        ENVIRONMENT
    threads: task_threads
    resources:
        mem_mb=spark_memory(1500),
        runtime=scaled(10, 0.02),
    params:
        sentences=LITERATURE.setting("evidence_sentences"),
        proteins=LITERATURE.setting("proteins"),
        spark=SETTINGS["spark"],
    script:
        "../../scripts/literature/predict_classes.py"


rule summarise_papers:
    """Gather the study's counts, and judge the article's claims."""
    input:
        unpack(in_study_folder(LITERATURE.plan.summarised)),
        code=LITERATURE.library("summarise_papers"),
    output:
        summary=LITERATURE.result("summary.tsv"),
        claims=LITERATURE.result("claims.tsv"),
    log:
        LITERATURE.log("summarise_papers"),
    benchmark:
        LITERATURE.benchmark("summarise_papers")
    wildcard_constraints:
        study=WITH_ROWS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5),
    params:
        tables=in_study_folder(LITERATURE.plan.summarised),
    script:
        "../../scripts/literature/summarise_papers.py"


rule plot_papers:
    """Draw the rows by class, gene and variation."""
    input:
        tables=[LITERATURE.result(f"{name}.tsv") for name in ("classes", "genes", "variations")],
        code=LITERATURE.library("plot_papers"),
    output:
        figure=LITERATURE.figure("exploration"),
    log:
        LITERATURE.log("plot_papers"),
    benchmark:
        LITERATURE.benchmark("plot_papers")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5),
    params:
        title=LITERATURE.title,
    script:
        "../../scripts/literature/plot_papers.py"


rule plot_pmi:
    """Draw PMI against sharing a class."""
    input:
        pairs=LITERATURE.result("pmi.tsv"),
        genes=LITERATURE.result("pmi_genes.tsv"),
        code=LITERATURE.library("plot_pmi"),
    output:
        figure=LITERATURE.figure("pmi"),
    log:
        LITERATURE.log("plot_pmi"),
    benchmark:
        LITERATURE.benchmark("plot_pmi")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(5),
    params:
        title=LITERATURE.title,
    script:
        "../../scripts/literature/plot_pmi.py"


rule plot_classifiers:
    """Draw the classifiers' scores, confusion matrices and calibration."""
    input:
        metrics=LITERATURE.result("metrics.tsv"),
        confusion=LITERATURE.result("confusion.tsv"),
        calibration=LITERATURE.result("calibration.tsv"),
        code=LITERATURE.library("plot_classifiers"),
    output:
        scores=LITERATURE.figure("scores"),
        confusion=LITERATURE.figure("confusion"),
        calibration=LITERATURE.figure("calibration"),
    log:
        LITERATURE.log("plot_classifiers"),
    benchmark:
        LITERATURE.benchmark("plot_classifiers")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5),
    params:
        title=LITERATURE.title,
    script:
        "../../scripts/literature/plot_classifiers.py"
