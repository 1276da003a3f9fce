# The pages that give each study's answer.
#
# Needs: a study's inputs, tables and figures.
# Makes: results/<analysis>/<study>/provenance.json and study.html; results/index.html.


report: "../report/workflow.rst"


SHARED = ROOT / "scripts" / "shared"
TEMPLATES = sorted((PACKAGE / "pages" / "templates").iterdir())


rule record_study:
    """Record versions, seed, settings and input checksums; gather the study's page."""
    input:
        sources=lambda w: plan_of(w.analysis).inputs(SETTINGS[w.analysis][w.study]),
        tables=lambda w: EVERY[w.analysis].tables(w.study),
        figures=lambda w: EVERY[w.analysis].figures(w.study),
        checked=lambda w: EVERY[w.analysis].checks(w.study),
        templates=TEMPLATES,
        code=lambda w: library_files(
            SHARED / "record_study.py", f"genesieve.{w.analysis}.study.page"
        ),
    output:
        provenance="results/{analysis}/{study}/provenance.json",
        page=report(
            "results/{analysis}/{study}/study.html",
            caption="../report/study.rst",
            category=lambda wildcards: analysis_title(wildcards.analysis),
            subcategory="{study}",
            labels={"result": "The answer"},
        ),
    log:
        "logs/{analysis}/{study}/record_study.log",
    benchmark:
        "logs/{analysis}/{study}/record_study.benchmark.tsv"
    wildcard_constraints:
        analysis=one_of(ANALYSES),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 8, most=4000),
        runtime=scaled(5, 0.001),
    params:
        seed=SEED,
        settings=lambda w: plain(SETTINGS[w.analysis][w.study]),
    script:
        "../../scripts/shared/record_study.py"


rule index_studies:
    """List every study with its headline. The hooks do so too, for runs that fail or do less."""
    input:
        studies=[analysis.outputs(analysis.configured) for analysis in EVERY.values()],
        templates=TEMPLATES,
        code=library_files(SHARED / "index_studies.py"),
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
