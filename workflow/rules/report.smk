# What each study records about itself.
#
# Needs: a study's inputs and tables.
# Makes: results/<analysis>/<study>/provenance.json and study.html.


report: "../report/workflow.rst"


rule record_study:
    """Record versions, seed, settings and input checksums; gather the study's page."""
    input:
        sources=lambda w: plan_of(w.analysis).inputs(study_of(w.analysis, w)),
        tables=lambda w: tables_of(w.analysis, [w.study]),
        template=ROOT / "workflow" / "report" / "study.html",
        code=library("shared", "record_study"),
    output:
        provenance=result("{analysis}", "provenance.json"),
        page=report(
            result("{analysis}", "study.html"),
            caption="../report/study.rst",
            category=lambda wildcards: title_of(wildcards.analysis),
            subcategory="{study}",
            labels={"result": "Overview, claims and main table"},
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
        mem_mb=scaled(500),
        runtime=scaled(5, 0.001),
    params:
        seed=SEED,
        settings=lambda w: plain(study_of(w.analysis, w)),
    script:
        "../../scripts/shared/record_study.py"
