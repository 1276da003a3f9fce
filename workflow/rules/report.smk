# The pages that give each study's answer.
#
# Needs: a study's inputs, tables and figures.
# Makes: results/<analysis>/<study>/provenance.json and study.html; results/index.html.


report: "../report/workflow.rst"


TEMPLATES = sorted((PACKAGE / "pages" / "templates").iterdir())


rule record_study:
    """Record versions, seed, settings and input checksums; gather the study's page."""
    input:
        sources=lambda w: plan_of(w.analysis).inputs(study_of(w.analysis, w)),
        tables=lambda w: tables_of(w.analysis, [w.study]),
        figures=lambda w: figures_of(w.analysis, [w.study]),
        checked=lambda w: checks_of(w.analysis, w.study),
        templates=TEMPLATES,
        code=lambda w: library("shared", "record_study", f"genesieve.{w.analysis}.study.page"),
    output:
        provenance=result("{analysis}", "provenance.json"),
        page=report(
            result("{analysis}", "study.html"),
            caption="../report/study.rst",
            category=lambda wildcards: analysis_title(wildcards.analysis),
            subcategory="{study}",
            labels={"result": "The answer"},
        ),
    log:
        log_of("{analysis}", "record_study"),
    benchmark:
        benchmark_of("{analysis}", "record_study")
    wildcard_constraints:
        analysis=one_of(ANALYSES),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 8, most=4000),
        runtime=scaled(5, 0.001),
    params:
        seed=SEED,
        settings=lambda w: plain(study_of(w.analysis, w)),
    script:
        "../../scripts/shared/record_study.py"


rule index_studies:
    """List every study with its headline. The hooks do so too, for runs that fail or do less."""
    input:
        pages=[pages_of(analysis, configured(analysis)) for analysis in ANALYSES],
        templates=TEMPLATES,
        code=library("shared", "index_studies"),
    output:
        index="results/index.html",
    log:
        "logs/index_studies.log",
    benchmark:
        "logs/index_studies.benchmark.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(300),
        runtime=scaled(5),
    script:
        "../../scripts/shared/index_studies.py"
