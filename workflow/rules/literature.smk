# Literature: PMI of variants and their likely classes, from papers, on Spark.
#
# Needs: variants with their texts and classes (Kaggle's files, CIViC's, or one table).
# Makes: results/literature/<study>/: pmi.tsv, metrics.tsv, out_of_fold.tsv, model.npz,
# predictions.tsv, cleaned/ and figures/. What only later rules read is under work/.

literature_plan = plan_of("literature")

# Against a cluster, the rule runs only Spark's driver.
SPARK_THREADS = 8 if (SETTINGS["spark"]["master"] or "local").startswith("local") else 2
# The driver's megabytes, and for each thread a Python worker, which may hold all rows' features.
spark_memory = lambda driver, per_input_mb=0: lambda wildcards, input, attempt, threads: scaled(
    driver + 500 * threads, per_input_mb * threads
)(wildcards, input, attempt)
# Rules that can refuse a user's input run before any that starts Spark.
CHECKS_FIRST = 10
# What a Spark rule checks before it starts, whatever the order of the jobs. Snakemake does not track
# a parameter whose function takes `input`, so a change to these reruns nothing.
literature_preflight = lambda wildcards, input: literature_plan.preflight(
    study_of("literature", wildcards), result("literature", "", wildcards.study)
)


rule simulate_papers:
    """Simulate variants and papers in Kaggle's format, with known classes."""
    input:
        code=library("literature", "simulate_papers"),
    output:
        files=expand(
            result("literature", "simulated/{part}_{kind}"),
            part=["training", "test"],
            kind=["variants", "text"],
            allow_missing=True,
        ),
        truth=result("literature", "simulated/truth.tsv"),
    log:
        log_of("literature", "simulate_papers"),
    benchmark:
        benchmark_of("literature", "simulate_papers")
    priority: CHECKS_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(15),
    params:
        design=setting("literature", "simulate"),
        seed=SEED,
    script:
        "../../scripts/literature/simulate_papers.py"


rule download_kaggle:
    """Fetch the competition's files with the user's own Kaggle login."""
    output:
        archives=expand(
            f"{literature_plan.KAGGLE_FOLDER}/{{part}}_{{kind}}.zip",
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
    threads: 1
    resources:
        mem_mb=scaled(500),
        runtime=scaled(30),
    script:
        "../../scripts/literature/download_kaggle.py"


rule read_papers:
    """Check the labelled input, store each distinct text once, and count what is there."""
    input:
        unpack(
            lambda w: literature_plan.files(
                study_of("literature", w), "training", result("literature", "", w.study)
            )
        ),
        code=library("literature", "read_papers"),
    output:
        corpus=directory(result("literature", "work/training")),
        counts=result("literature", "work/training_counts.tsv"),
        classes=shown("literature", "classes.tsv", "classes"),
        genes=result("literature", "genes.tsv"),
        variations=result("literature", "variations.tsv"),
        missing_texts=result("literature", "missing_texts.tsv"),
    log:
        log_of("literature", "read_papers"),
    benchmark:
        benchmark_of("literature", "read_papers")
    priority: CHECKS_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 6, most=24000),
        runtime=scaled(5, 0.005),
    script:
        "../../scripts/literature/read_papers.py"


rule read_new_papers:
    """Check the variants to predict, and store each of their distinct texts once."""
    input:
        unpack(
            lambda w: literature_plan.files(
                study_of("literature", w), "test", result("literature", "", w.study)
            )
        ),
        code=library("literature", "read_new_papers"),
    output:
        corpus=directory(result("literature", "work/test")),
        counts=result("literature", "work/test_counts.tsv"),
    log:
        log_of("literature", "read_new_papers"),
    benchmark:
        benchmark_of("literature", "read_new_papers")
    priority: CHECKS_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 6, most=24000),
        runtime=scaled(5, 0.005),
    script:
        "../../scripts/literature/read_new_papers.py"


rule list_variants:
    """List the variants whose pairs get a PMI."""
    input:
        corpus=result("literature", "work/training"),
        code=library("literature", "list_variants"),
    output:
        variants=result("literature", "work/variants.tsv"),
    log:
        log_of("literature", "list_variants"),
    benchmark:
        benchmark_of("literature", "list_variants")
    priority: CHECKS_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5),
    params:
        genes=setting("literature", "pmi_genes"),
    script:
        "../../scripts/literature/list_variants.py"


rule clean_documents:
    """Clean each distinct document as the article does, and find the variants it names."""
    input:
        corpus=result("literature", "work/training"),
        code=library("literature", "clean_documents"),
    output:
        cleaned=directory(result("literature", "cleaned")),
    log:
        log_of("literature", "clean_documents"),
    benchmark:
        benchmark_of("literature", "clean_documents")
    conda:
        ENVIRONMENT
    threads: SPARK_THREADS
    resources:
        mem_mb=spark_memory(1500),
        runtime=scaled(10, 0.005),
    params:
        spark=SETTINGS["spark"],
        preflight=literature_preflight,
    script:
        "../../scripts/literature/clean_documents.py"


rule count_variant_pairs:
    """PMI of each gene's variants, and whether it predicts that they share a class."""
    input:
        cleaned=result("literature", "cleaned"),
        variants=result("literature", "work/variants.tsv"),
        code=library("literature", "count_variant_pairs"),
    output:
        pairs=result("literature", "pmi.tsv"),
        variants=result("literature", "pmi_variants.tsv"),
        genes=shown("literature", "pmi_genes.tsv", "pmi_genes"),
    log:
        log_of("literature", "count_variant_pairs"),
    benchmark:
        benchmark_of("literature", "count_variant_pairs")
    conda:
        ENVIRONMENT
    threads: SPARK_THREADS
    resources:
        mem_mb=spark_memory(1500, 1),
        runtime=scaled(10, 0.005),
    params:
        counted=setting("literature", "pmi_count"),
        seed=SEED,
        spark=SETTINGS["spark"],
        preflight=literature_preflight,
    script:
        "../../scripts/literature/count_variant_pairs.py"


rule count_terms:
    """PMI of the user's own sets of terms."""
    input:
        corpus=result("literature", "work/training"),
        code=library("literature", "count_terms"),
    output:
        terms=shown("literature", "pmi_terms.tsv", "pmi_terms"),
    log:
        log_of("literature", "count_terms"),
    benchmark:
        benchmark_of("literature", "count_terms")
    conda:
        ENVIRONMENT
    threads: SPARK_THREADS
    resources:
        mem_mb=spark_memory(1500),
        runtime=scaled(10, 0.02),
    params:
        terms=setting("literature", "pmi_terms"),
        counted=setting("literature", "pmi_count"),
        spark=SETTINGS["spark"],
        preflight=literature_preflight,
    script:
        "../../scripts/literature/count_terms.py"


rule evaluate_article:
    """Tune and fit the article's MLlib model in each fold."""
    input:
        cleaned=result("literature", "cleaned"),
        code=library("literature", "evaluate_article"),
    output:
        held_out=result("literature", "work/article.tsv"),
        penalties=result("literature", "article_penalties.tsv"),
    log:
        log_of("literature", "evaluate_article"),
    benchmark:
        benchmark_of("literature", "evaluate_article")
    conda:
        ENVIRONMENT
    threads: SPARK_THREADS
    resources:
        mem_mb=spark_memory(3000, 3),
        runtime=scaled(15, 0.1),
    params:
        splits=setting("literature", "splits"),
        words=setting("literature", "vocabulary"),
        seed=SEED,
        spark=SETTINGS["spark"],
        preflight=literature_preflight,
    script:
        "../../scripts/literature/evaluate_article.py"


rule train_best:
    """Fit the best model in each fold, and to all rows for predictions."""
    input:
        corpus=result("literature", "work/training"),
        code=library("literature", "train_best"),
    output:
        features=temp(directory(result("literature", "work/features"))),
        held_out=result("literature", "work/best.tsv"),
        model=result("literature", "model.npz"),
    log:
        log_of("literature", "train_best"),
    benchmark:
        benchmark_of("literature", "train_best")
    conda:
        ENVIRONMENT
    threads: SPARK_THREADS
    resources:
        mem_mb=spark_memory(1500, 8),
        runtime=scaled(20, 0.2),
    params:
        splits=setting("literature", "splits"),
        seed=SEED,
        spark=SETTINGS["spark"],
        preflight=literature_preflight,
    script:
        "../../scripts/literature/train_best.py"


rule score_classifiers:
    """Score the prior, the article's model and the best one on the same held-out rows."""
    input:
        corpus=result("literature", "work/training"),
        article=result("literature", "work/article.tsv"),
        best=result("literature", "work/best.tsv"),
        code=library("literature", "score_classifiers"),
    output:
        metrics=shown("literature", "metrics.tsv", "metrics"),
        out_of_fold=result("literature", "out_of_fold.tsv"),
        confusion=result("literature", "confusion.tsv"),
        calibration=result("literature", "calibration.tsv"),
    log:
        log_of("literature", "score_classifiers"),
    benchmark:
        benchmark_of("literature", "score_classifiers")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(5),
    script:
        "../../scripts/literature/score_classifiers.py"


rule predict_classes:
    """Give new variants their class probabilities and the sentences to read."""
    input:
        corpus=result("literature", "work/test"),
        model=lambda w: study_of("literature", w)["model"]
        or result("literature", "model.npz", w.study),
        code=library("literature", "predict_classes"),
    output:
        predictions=shown("literature", "predictions.tsv", "predictions"),
    log:
        log_of("literature", "predict_classes"),
    benchmark:
        benchmark_of("literature", "predict_classes")
    conda:
        ENVIRONMENT
    threads: SPARK_THREADS
    resources:
        mem_mb=spark_memory(1500),
        runtime=scaled(10, 0.02),
    params:
        sentences=setting("literature", "evidence_sentences"),
        spark=SETTINGS["spark"],
    script:
        "../../scripts/literature/predict_classes.py"


rule summarise_papers:
    """Gather the study's counts, and judge the article's claims."""
    input:
        unpack(
            lambda w: literature_plan.summarised(
                study_of("literature", w), result("literature", "", w.study)
            )
        ),
        code=library("literature", "summarise_papers"),
    output:
        summary=result("literature", "summary.tsv"),
        claims=result("literature", "claims.tsv"),
    log:
        log_of("literature", "summarise_papers"),
    benchmark:
        benchmark_of("literature", "summarise_papers")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5),
    script:
        "../../scripts/literature/summarise_papers.py"


rule plot_papers:
    """Draw the rows by class, gene and variation."""
    input:
        tables=[result("literature", f"{name}.tsv") for name in ("classes", "genes", "variations")],
        code=library("literature", "plot_papers"),
    output:
        figure=figure("literature", "exploration"),
    log:
        log_of("literature", "plot_papers"),
    benchmark:
        benchmark_of("literature", "plot_papers")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5),
    params:
        title=lambda w: literature_plan.title(study_of("literature", w), w.study),
    script:
        "../../scripts/literature/plot_papers.py"


rule plot_pmi:
    """Draw PMI against sharing a class."""
    input:
        pairs=result("literature", "pmi.tsv"),
        genes=result("literature", "pmi_genes.tsv"),
        code=library("literature", "plot_pmi"),
    output:
        figure=figure("literature", "pmi"),
    log:
        log_of("literature", "plot_pmi"),
    benchmark:
        benchmark_of("literature", "plot_pmi")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(5),
    params:
        title=lambda w: literature_plan.title(study_of("literature", w), w.study),
    script:
        "../../scripts/literature/plot_pmi.py"


rule plot_classifiers:
    """Draw the classifiers' scores, confusion matrices and calibration."""
    input:
        metrics=result("literature", "metrics.tsv"),
        confusion=result("literature", "confusion.tsv"),
        calibration=result("literature", "calibration.tsv"),
        code=library("literature", "plot_classifiers"),
    output:
        scores=figure("literature", "scores"),
        confusion=figure("literature", "confusion"),
        calibration=figure("literature", "calibration"),
    log:
        log_of("literature", "plot_classifiers"),
    benchmark:
        benchmark_of("literature", "plot_classifiers")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5),
    params:
        title=lambda w: literature_plan.title(study_of("literature", w), w.study),
    script:
        "../../scripts/literature/plot_classifiers.py"
