# Functions that name the files and settings of one analysis's rules, which its own file calls.


# Expression


def expression_files(paths_of):
    """The files that a study's settings name, without the sheets of workbooks."""
    return EXPRESSION.of(lambda study: list(dict.fromkeys(map(file_of, paths_of(study)))))


# GWAS


def outputs_of_fit(folder):
    tables = ("selected", "credible_sets", "proxies", "regions", "covariates", "cross_validation")
    files = {name: f"{name}.tsv" for name in (*tables, "score")}
    files |= {"model": "model.json", "summary": "selection_summary.tsv"}
    return {name: GWAS.result(f"traits/{folder}/{file}") for name, file in files.items()}


# Alignment


def alignment_inputs(model):
    """The settings of a stage that reads files, which a simulated study has made itself."""

    def settings(wildcards):
        folder = SIMULATED_NETWORKS.format(study=wildcards.study)
        study = ALIGNMENT.plan.with_simulated_files(ALIGNMENT.studies[wildcards.study], folder)
        return plain(model.within(study))

    return settings


def searched_hits(wildcards):
    """The tables of hits that the study's searches make, each with its two species."""
    searches = ALIGNMENT.plan.searches(ALIGNMENT.studies[wildcards.study])
    return {
        SEARCHED_HITS.format(study=wildcards.study, pair=pair): list(species)
        for pair, species in searches.items()
    }


def searched_sequences(wildcards):
    study = ALIGNMENT.studies[wildcards.study]
    return [study.sequences[name] for name in ALIGNMENT.plan.searches(study)[wildcards.pair]]


def fuse_stage(model):
    """Only one step's settings of FUSE, so that changing the other's reruns nothing."""
    return ALIGNMENT.of(lambda study: plain(model.within(study.fuse)))


def cluster_tables(wildcards):
    tables = ALIGNMENT.plan.cluster_tables(ALIGNMENT.studies[wildcards.study])
    return [ALIGNMENT.result(table, wildcards.study) for table in tables]
