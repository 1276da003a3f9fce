# Network alignment.
#
# Needs: interaction networks and sequence hits; to judge by, GO annotations or the true families.
# Makes: results/alignment/<study>/<method>/clusters.tsv, metrics.tsv and the tables behind them.

from genesieve.alignment import plan as alignment_plan

SIMULATED_NETWORKS = result("alignment", "simulated_inputs")
PROBLEM = result("alignment", "work/problem.npz")
REFERENCES = result("alignment", "work/references.npz")
FACTORS = result("alignment", "work/factors.npz")


rule unpack_five_species:
    """Take the networks and cross-species hits out of NetCoffee's archive."""
    input:
        archive="resources/downloads/five_species/dataset.tar.gz",
        code=library("alignment", "unpack_five_species"),
    output:
        files=alignment_plan.network_files(SETTINGS["alignment"]["published_five_species"]),
    log:
        "logs/alignment/unpack_five_species.log",
    benchmark:
        "logs/alignment/unpack_five_species.benchmark.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(300),
        runtime=scaled(5),
    script:
        "../../scripts/alignment/unpack_five_species.py"


rule simulate_networks:
    """Write simulated networks, hits, true families and annotations as ordinary input files."""
    input:
        code=library("alignment", "simulate_networks"),
    output:
        folder=directory(SIMULATED_NETWORKS),
    log:
        log_of("alignment", "simulate_networks"),
    benchmark:
        benchmark_of("alignment", "simulate_networks")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10),
    params:
        seed=SEED,
        options=setting("alignment", "simulate"),
    script:
        "../../scripts/alignment/simulate_networks.py"


rule read_networks:
    """Check and join the networks and hits, counting all that is left out."""
    input:
        files=lambda w: alignment_plan.network_files(study_of("alignment", w))
        or SIMULATED_NETWORKS.format(study=w.study),
        code=library("alignment", "read_networks"),
    output:
        problem=PROBLEM,
        counts=result("alignment", "work/network_counts.tsv"),
    log:
        log_of("alignment", "read_networks"),
    benchmark:
        benchmark_of("alignment", "read_networks")
    priority: 10
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 40),
        runtime=scaled(10, 0.1),
    params:
        options=lambda w: alignment_plan.network_settings(
            study_of("alignment", w), SIMULATED_NETWORKS.format(study=w.study)
        ),
    script:
        "../../scripts/alignment/read_networks.py"


rule read_references:
    """Check and read the annotations, true families and other programs' alignments."""
    input:
        problem=PROBLEM,
        files=lambda w: alignment_plan.reference_files(study_of("alignment", w)),
        code=library("alignment", "read_references"),
    output:
        references=REFERENCES,
        counts=result("alignment", "work/reference_counts.tsv"),
    log:
        log_of("alignment", "read_references"),
    benchmark:
        benchmark_of("alignment", "read_references")
    priority: 10
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(10, 0.1),
    params:
        options=lambda w: alignment_plan.reference_settings(
            study_of("alignment", w), SIMULATED_NETWORKS.format(study=w.study)
        ),
    script:
        "../../scripts/alignment/read_references.py"


rule align_networks:
    """Align by one of the methods that need no factorisation."""
    input:
        problem=PROBLEM,
        code=library("alignment", "align_networks"),
    output:
        clusters=shown("alignment", "{method}/clusters.tsv", "clusters"),
    log:
        log_of("alignment", "align_networks.{method}"),
    benchmark:
        benchmark_of("alignment", "align_networks.{method}")
    wildcard_constraints:
        method=one_of(sorted(set(alignment_plan.METHODS) - set(alignment_plan.FACTORISED))),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(10, 0.1),
    script:
        "../../scripts/alignment/align_networks.py"


rule factorise_networks:
    """FUSE's first step: tri-factorise the hits, smoothed over the networks."""
    input:
        problem=PROBLEM,
        code=library("alignment", "factorise_networks"),
    output:
        factors=FACTORS,
        convergence=result("alignment", "convergence.tsv"),
        coclusters=result("alignment", "coclusters.tsv"),
    log:
        log_of("alignment", "factorise_networks"),
    benchmark:
        benchmark_of("alignment", "factorise_networks")
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(15, 0.5),
    params:
        seed=SEED,
        options=lambda w: alignment_plan.fuse_settings(
            study_of("alignment", w), "ranks", "gamma", "max_iterations", "weights"
        ),
        # Snakemake records no parameter that takes `input`, so other references cause no new fit.
        references=lambda w, input: alignment_plan.references_to_check(study_of("alignment", w)),
    script:
        "../../scripts/alignment/factorise_networks.py"


rule match_associations:
    """FUSE's second step: match on the top predicted scores, or on those scores shuffled."""
    input:
        problem=PROBLEM,
        factors=FACTORS,
        code=library("alignment", "match_associations"),
    output:
        clusters=shown("alignment", "{method}/clusters.tsv", "clusters"),
    log:
        log_of("alignment", "match_associations.{method}"),
    benchmark:
        benchmark_of("alignment", "match_associations.{method}")
    wildcard_constraints:
        method=one_of(alignment_plan.FACTORISED),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(15, 0.5),
    params:
        seed=SEED,
        options=lambda w: alignment_plan.fuse_settings(
            study_of("alignment", w), "weights", "top", "alpha"
        ),
    script:
        "../../scripts/alignment/match_associations.py"


rule compare_associations:
    """Compare the predicted associations with the sequence hits and with GO."""
    input:
        problem=PROBLEM,
        factors=FACTORS,
        references=REFERENCES,
        code=library("alignment", "compare_associations"),
    output:
        classes=result("alignment", "association_classes.tsv"),
        agreement=result("alignment", "association_agreement.tsv"),
    log:
        log_of("alignment", "compare_associations"),
    benchmark:
        benchmark_of("alignment", "compare_associations")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(15, 0.5),
    params:
        top=lambda w: study_of("alignment", w)["fuse"]["top"],
    script:
        "../../scripts/alignment/compare_associations.py"


rule sweep_fuse:
    """Run FUSE again with one setting changed at a time."""
    input:
        problem=PROBLEM,
        references=REFERENCES,
        code=library("alignment", "sweep_fuse"),
    output:
        sweep=result("alignment", "sweep.tsv"),
    log:
        log_of("alignment", "sweep_fuse"),
    benchmark:
        benchmark_of("alignment", "sweep_fuse")
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(30, 2),
    params:
        seed=SEED,
        options=setting("alignment", "fuse"),
        sweep=setting("alignment", "sweep"),
    script:
        "../../scripts/alignment/sweep_fuse.py"


rule score_alignments:
    """Measure every method's alignment, and those of other programs."""
    input:
        problem=PROBLEM,
        references=REFERENCES,
        clusters=lambda w: [
            result("alignment", f"{method}/clusters.tsv", w.study)
            for method in alignment_plan.methods(study_of("alignment", w))
        ],
        code=library("alignment", "score_alignments"),
    output:
        metrics=shown("alignment", "metrics.tsv", "metrics"),
        coverage=result("alignment", "coverage.tsv"),
    log:
        log_of("alignment", "score_alignments"),
    benchmark:
        benchmark_of("alignment", "score_alignments")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(10, 0.1),
    script:
        "../../scripts/alignment/score_alignments.py"


rule transfer_annotations:
    """Annotate proteins from their cluster mates in the most recommended alignment."""
    input:
        problem=PROBLEM,
        references=REFERENCES,
        clusters=lambda w: tables_of("alignment", [w.study])[0],
        code=library("alignment", "transfer_annotations"),
    output:
        transferred=shown("alignment", "transferred_annotations.tsv", "transferred_annotations"),
        precision=result("alignment", "transfer_precision.tsv"),
    log:
        log_of("alignment", "transfer_annotations"),
    benchmark:
        benchmark_of("alignment", "transfer_annotations")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(10, 0.1),
    script:
        "../../scripts/alignment/transfer_annotations.py"


rule summarise_alignment:
    """Gather the counts, and judge the claims made for FUSE."""
    input:
        unpack(
            lambda w: {
                name: result("alignment", table, w.study)
                for name, table in alignment_plan.optional_tables(study_of("alignment", w)).items()
            }
        ),
        metrics=result("alignment", "metrics.tsv"),
        counts=[
            result("alignment", "work/network_counts.tsv"),
            result("alignment", "work/reference_counts.tsv"),
        ],
        code=library("alignment", "summarise_alignment"),
    output:
        summary=result("alignment", "summary.tsv"),
        claims=result("alignment", "claims.tsv"),
    log:
        log_of("alignment", "summarise_alignment"),
    benchmark:
        benchmark_of("alignment", "summarise_alignment")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(500, 5),
        runtime=scaled(5),
    script:
        "../../scripts/alignment/summarise_alignment.py"


rule plot_alignments:
    """Draw each method's quality and coverage."""
    input:
        metrics=result("alignment", "metrics.tsv"),
        coverage=result("alignment", "coverage.tsv"),
        code=library("alignment", "plot_alignments"),
    output:
        quality=figure("alignment", "quality"),
        coverage=figure("alignment", "coverage"),
    log:
        log_of("alignment", "plot_alignments"),
    benchmark:
        benchmark_of("alignment", "plot_alignments")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(500),
        runtime=scaled(5),
    script:
        "../../scripts/alignment/plot_alignments.py"


rule plot_factorisation:
    """Draw the convergence curve and what the associations add to sequence."""
    input:
        convergence=result("alignment", "convergence.tsv"),
        classes=result("alignment", "association_classes.tsv"),
        agreement=result("alignment", "association_agreement.tsv"),
        code=library("alignment", "plot_factorisation"),
    output:
        factorisation=figure("alignment", "factorisation"),
    log:
        log_of("alignment", "plot_factorisation"),
    benchmark:
        benchmark_of("alignment", "plot_factorisation")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(500),
        runtime=scaled(5),
    script:
        "../../scripts/alignment/plot_factorisation.py"


rule plot_fuse_sweep:
    """Draw how each setting moves FUSE's result."""
    input:
        sweep=result("alignment", "sweep.tsv"),
        code=library("alignment", "plot_fuse_sweep"),
    output:
        sweep=figure("alignment", "sweep"),
    log:
        log_of("alignment", "plot_fuse_sweep"),
    benchmark:
        benchmark_of("alignment", "plot_fuse_sweep")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(500),
        runtime=scaled(5),
    script:
        "../../scripts/alignment/plot_fuse_sweep.py"
