# Network alignment.
#
# Needs: interaction networks, and sequences or their hits; to judge by, GO or true orthologs.
# Makes: results/alignment/<study>/orthologs.tsv, interactions.tsv, modules.tsv,
#        <method>/clusters.tsv, metrics.tsv and the tables behind them.

from genesieve.alignment import settings as alignment_settings

ALIGNMENT = Analysis("alignment")
SIMULATED_NETWORKS = ALIGNMENT.result("simulated_inputs")
PROBLEM = ALIGNMENT.result("work/problem.npz")
REFERENCES = ALIGNMENT.result("work/references.npz")
FACTORS = ALIGNMENT.result("work/factors.npz")
BASELINE_CLUSTERS = ALIGNMENT.result(f"{alignment_settings.BASELINE}/clusters.tsv")
SEARCHED_HITS = ALIGNMENT.result("work/hits_{pair}.tsv")


rule check_alignment_inputs:
    """Refuse wrong files before any search or fit."""
    input:
        files=ALIGNMENT.of(ALIGNMENT.plan.inputs),
        code=ALIGNMENT.library("check_alignment_inputs"),
    output:
        touch(ALIGNMENT.result("inputs_checked")),
    log:
        ALIGNMENT.log("check_alignment_inputs"),
    benchmark:
        ALIGNMENT.benchmark("check_alignment_inputs")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 40),
        runtime=scaled(5, 0.1),
    params:
        study=ALIGNMENT.of(plain),
    script:
        "../../scripts/alignment/check_alignment_inputs.py"


rule unpack_five_species:
    """Take the networks and cross-species hits out of NetCoffee's archive."""
    input:
        archive="resources/downloads/five_species/dataset.tar.gz",
        code=ALIGNMENT.library("unpack_five_species"),
    output:
        files=ALIGNMENT.plan.network_files(ALIGNMENT.studies["published_five_species"]),
    log:
        "logs/alignment/unpack_five_species.log",
    benchmark:
        "logs/alignment/unpack_five_species.benchmark.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(300),
        runtime=scaled(5),
    script:
        "../../scripts/alignment/unpack_five_species.py"


rule simulate_networks:
    """Write simulated networks, hits, true families and annotations as ordinary input files."""
    input:
        code=ALIGNMENT.library("simulate_networks"),
    output:
        folder=directory(SIMULATED_NETWORKS),
    log:
        ALIGNMENT.log("simulate_networks"),
    benchmark:
        ALIGNMENT.benchmark("simulate_networks")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10),
    params:
        seed=SEED,
        options=ALIGNMENT.setting("simulate"),
    script:
        "../../scripts/alignment/simulate_networks.py"


rule search_sequences:
    """Search the proteins of one pair of species against each other."""
    input:
        sequences=searched_sequences,
        code=ALIGNMENT.library("search_sequences"),
    output:
        hits=SEARCHED_HITS,
    log:
        ALIGNMENT.log("search_sequences.{pair}"),
    benchmark:
        ALIGNMENT.benchmark("search_sequences.{pair}")
    conda:
        ENVIRONMENT
    threads: scaled(1, 2, most=8)
    resources:
        mem_mb=scaled(2000, 150),
        runtime=lambda w, input, attempt: scaled(
            20, 5 if ALIGNMENT.studies[w.study].search == "diamond" else 60
        )(w, input, attempt),
    params:
        model=ALIGNMENT.stage(alignment_settings.Search),
        in_order=searched_sequences,  # Snakemake does not notice inputs that change places
    script:
        "../../scripts/alignment/search_sequences.py"


rule read_networks:
    """Check and join the networks and hits, counting all that is left out."""
    input:
        files=lambda w: ALIGNMENT.plan.network_files(ALIGNMENT.studies[w.study])
        or SIMULATED_NETWORKS.format(study=w.study),
        searched=lambda w: list(searched_hits(w)),
        code=ALIGNMENT.library("read_networks"),
    output:
        problem=PROBLEM,
        counts=ALIGNMENT.result("work/network_counts.tsv"),
    log:
        ALIGNMENT.log("read_networks"),
    benchmark:
        ALIGNMENT.benchmark("read_networks")
    priority: 10
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 40),
        runtime=scaled(10, 0.1),
    params:
        options=alignment_inputs(alignment_settings.NetworkInputs),
        searched=searched_hits,
    script:
        "../../scripts/alignment/read_networks.py"


rule read_references:
    """Check and read the annotations, true families and other programs' alignments."""
    input:
        problem=PROBLEM,
        files=ALIGNMENT.of(ALIGNMENT.plan.reference_files),
        code=ALIGNMENT.library("read_references"),
    output:
        references=REFERENCES,
        counts=ALIGNMENT.result("work/reference_counts.tsv"),
    log:
        ALIGNMENT.log("read_references"),
    benchmark:
        ALIGNMENT.benchmark("read_references")
    priority: 10
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(10, 0.1),
    params:
        options=alignment_inputs(alignment_settings.ReferenceInputs),
    script:
        "../../scripts/alignment/read_references.py"


rule find_orthologs:
    """Find orthologs, conserved interactions and complexes, and predict new interactions."""
    input:
        problem=PROBLEM,
        references=REFERENCES,
        code=ALIGNMENT.library("find_orthologs"),
    output:
        orthologs=ALIGNMENT.shown("orthologs.tsv", "orthologs"),
        interactions=ALIGNMENT.shown("interactions.tsv", "interactions"),
        modules=ALIGNMENT.shown("modules.tsv", "modules"),
        module_edges=ALIGNMENT.result("module_edges.tsv"),
        conserved_edges=ALIGNMENT.result("conserved_edges.tsv"),
        gene_evidence=ALIGNMENT.result("gene_evidence.tsv"),
        graph=ALIGNMENT.result("modules.graphml"),
        baseline=BASELINE_CLUSTERS,
        counts=ALIGNMENT.result("work/finding_counts.tsv"),
    log:
        ALIGNMENT.log("find_orthologs"),
    benchmark:
        ALIGNMENT.benchmark("find_orthologs")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 60),
        runtime=scaled(10, 0.2),
    script:
        "../../scripts/alignment/find_orthologs.py"


rule align_networks:
    """Align by one of the methods that need no factorisation."""
    input:
        problem=PROBLEM,
        code=ALIGNMENT.library("align_networks"),
    output:
        clusters=ALIGNMENT.shown("{method}/clusters.tsv", "clusters"),
    log:
        ALIGNMENT.log("align_networks.{method}"),
    benchmark:
        ALIGNMENT.benchmark("align_networks.{method}")
    wildcard_constraints:
        study=ALIGNMENT.where(lambda study: not ALIGNMENT.plan.has_all_aligners(study)),
        method=one_of(alignment_settings.UNFACTORISED),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 40),
        runtime=scaled(10, 0.1),
    script:
        "../../scripts/alignment/align_networks.py"


rule align_by_all_methods:
    """Align by all four methods that need no factorisation, which share most of their work."""
    input:
        problem=PROBLEM,
        code=ALIGNMENT.library("align_by_all_methods"),
    output:
        clusters=[
            ALIGNMENT.shown(f"{method}/clusters.tsv", "clusters")
            for method in alignment_settings.UNFACTORISED
        ],
    log:
        ALIGNMENT.log("align_by_all_methods"),
    benchmark:
        ALIGNMENT.benchmark("align_by_all_methods")
    wildcard_constraints:
        study=ALIGNMENT.where(ALIGNMENT.plan.has_all_aligners),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 40),
        runtime=scaled(10, 0.2),
    script:
        "../../scripts/alignment/align_by_all_methods.py"


rule factorise_networks:
    """FUSE's first step: tri-factorise the hits, smoothed over the networks."""
    input:
        problem=PROBLEM,
        code=ALIGNMENT.library("factorise_networks"),
    output:
        factors=FACTORS,
        convergence=ALIGNMENT.result("convergence.tsv"),
        coclusters=ALIGNMENT.result("coclusters.tsv"),
    log:
        ALIGNMENT.log("factorise_networks"),
    benchmark:
        ALIGNMENT.benchmark("factorise_networks")
    conda:
        ENVIRONMENT
    threads: scaled(1, 0.8, most=4)
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(15, 0.5),
    params:
        seed=SEED,
        options=fuse_stage(alignment_settings.Factorisation),
    script:
        "../../scripts/alignment/factorise_networks.py"


rule match_associations:
    """FUSE's second step: match on the top predicted scores, or on those scores shuffled."""
    input:
        problem=PROBLEM,
        factors=FACTORS,
        code=ALIGNMENT.library("match_associations"),
    output:
        clusters=ALIGNMENT.shown("{method}/clusters.tsv", "clusters"),
    log:
        ALIGNMENT.log("match_associations.{method}"),
    benchmark:
        ALIGNMENT.benchmark("match_associations.{method}")
    wildcard_constraints:
        method=one_of(alignment_settings.FACTORISED),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(15, 0.5),
    params:
        seed=SEED,
        options=fuse_stage(alignment_settings.Matching),
    script:
        "../../scripts/alignment/match_associations.py"


rule compare_associations:
    """Compare the predicted associations with the sequence hits and with GO."""
    input:
        problem=PROBLEM,
        factors=FACTORS,
        references=REFERENCES,
        code=ALIGNMENT.library("compare_associations"),
    output:
        classes=ALIGNMENT.result("association_classes.tsv"),
        agreement=ALIGNMENT.result("association_agreement.tsv"),
    log:
        ALIGNMENT.log("compare_associations"),
    benchmark:
        ALIGNMENT.benchmark("compare_associations")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(15, 0.5),
    params:
        top=ALIGNMENT.of(lambda study: study.fuse.top),
    script:
        "../../scripts/alignment/compare_associations.py"


rule sweep_fuse:
    """Run FUSE again with one setting changed at a time."""
    input:
        problem=PROBLEM,
        references=REFERENCES,
        code=ALIGNMENT.library("sweep_fuse"),
    output:
        sweep=ALIGNMENT.result("sweep.tsv"),
    log:
        ALIGNMENT.log("sweep_fuse"),
    benchmark:
        ALIGNMENT.benchmark("sweep_fuse")
    conda:
        ENVIRONMENT
    threads: scaled(1, 0.8, most=4)
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(30, 2),
    params:
        seed=SEED,
        options=ALIGNMENT.setting("fuse"),
        sweep=ALIGNMENT.setting("sweep"),
    script:
        "../../scripts/alignment/sweep_fuse.py"


rule score_alignments:
    """Measure every method's alignment, and those of other programs."""
    input:
        problem=PROBLEM,
        references=REFERENCES,
        clusters=cluster_tables,
        baseline=BASELINE_CLUSTERS,
        code=ALIGNMENT.library("score_alignments"),
    output:
        metrics=ALIGNMENT.shown("metrics.tsv", "metrics"),
        coverage=ALIGNMENT.result("coverage.tsv"),
    log:
        ALIGNMENT.log("score_alignments"),
    benchmark:
        ALIGNMENT.benchmark("score_alignments")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(10, 0.1),
    script:
        "../../scripts/alignment/score_alignments.py"


rule transfer_annotations:
    """Score GO terms for unannotated proteins, from their hits and neighbours."""
    input:
        problem=PROBLEM,
        references=REFERENCES,
        clusters=lambda w: cluster_tables(w)[0],
        code=ALIGNMENT.library("transfer_annotations"),
    output:
        transferred=ALIGNMENT.shown("transferred_annotations.tsv", "transferred_annotations"),
        precision=ALIGNMENT.result("transfer_precision.tsv"),
    log:
        ALIGNMENT.log("transfer_annotations"),
    benchmark:
        ALIGNMENT.benchmark("transfer_annotations")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 40),
        runtime=scaled(10, 0.2),
    script:
        "../../scripts/alignment/transfer_annotations.py"


rule summarise_alignment:
    """Gather the counts, and judge the claims made for FUSE."""
    input:
        unpack(
            lambda w: {
                name: ALIGNMENT.result(table, w.study)
                for name, table in ALIGNMENT.plan.optional_tables(
                    ALIGNMENT.studies[w.study]
                ).items()
            }
        ),
        metrics=ALIGNMENT.result("metrics.tsv"),
        counts=[
            ALIGNMENT.result("work/finding_counts.tsv"),
            ALIGNMENT.result("work/network_counts.tsv"),
            ALIGNMENT.result("work/reference_counts.tsv"),
        ],
        code=ALIGNMENT.library("summarise_alignment"),
    output:
        summary=ALIGNMENT.result("summary.tsv"),
        claims=ALIGNMENT.result("claims.tsv"),
    log:
        ALIGNMENT.log("summarise_alignment"),
    benchmark:
        ALIGNMENT.benchmark("summarise_alignment")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, 5),
        runtime=scaled(5),
    params:
        tables=ALIGNMENT.of(ALIGNMENT.plan.claim_tables),
        data=ALIGNMENT.of(ALIGNMENT.plan.kind_of_data),
    script:
        "../../scripts/alignment/summarise_alignment.py"


rule plot_alignments:
    """Draw the best modules, the orthologs, and each method's quality and coverage."""
    input:
        modules=ALIGNMENT.result("modules.tsv"),
        module_edges=ALIGNMENT.result("module_edges.tsv"),
        orthologs=ALIGNMENT.result("orthologs.tsv"),
        metrics=ALIGNMENT.result("metrics.tsv"),
        coverage=ALIGNMENT.result("coverage.tsv"),
        code=ALIGNMENT.library("plot_alignments"),
    output:
        modules=ALIGNMENT.figure("modules"),
        orthologs=ALIGNMENT.figure("orthologs"),
        quality=ALIGNMENT.figure("quality"),
        coverage=ALIGNMENT.figure("coverage"),
    log:
        ALIGNMENT.log("plot_alignments"),
    benchmark:
        ALIGNMENT.benchmark("plot_alignments")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, 20),
        runtime=scaled(5),
    params:
        title=ALIGNMENT.title,
    script:
        "../../scripts/alignment/plot_alignments.py"


rule plot_factorisation:
    """Draw the convergence curve and what the associations add to sequence."""
    input:
        convergence=ALIGNMENT.result("convergence.tsv"),
        classes=ALIGNMENT.result("association_classes.tsv"),
        agreement=ALIGNMENT.result("association_agreement.tsv"),
        code=ALIGNMENT.library("plot_factorisation"),
    output:
        factorisation=ALIGNMENT.figure("factorisation"),
    log:
        ALIGNMENT.log("plot_factorisation"),
    benchmark:
        ALIGNMENT.benchmark("plot_factorisation")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500),
        runtime=scaled(5),
    params:
        title=ALIGNMENT.title,
    script:
        "../../scripts/alignment/plot_factorisation.py"


rule plot_fuse_sweep:
    """Draw how each setting moves FUSE's result."""
    input:
        sweep=ALIGNMENT.result("sweep.tsv"),
        code=ALIGNMENT.library("plot_fuse_sweep"),
    output:
        sweep=ALIGNMENT.figure("sweep"),
    log:
        ALIGNMENT.log("plot_fuse_sweep"),
    benchmark:
        ALIGNMENT.benchmark("plot_fuse_sweep")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500),
        runtime=scaled(5),
    params:
        title=ALIGNMENT.title,
    script:
        "../../scripts/alignment/plot_fuse_sweep.py"
