"""What each GWAS study reads and writes. Light to import: every dry run loads it."""

import re

from genesieve.errors import InputError
from genesieve.gwas.genotypes.files import format_of, genotype_files, with_companions
from genesieve.gwas.settings import Files, Trait
from genesieve.gwas.settings import Study as Study
from genesieve.settings import file_of

JOINT = "joint"  # the folder of a multivariate model


def check(study: Study) -> None:
    """Refuse a pattern without matches, an unknown format, and a simulation that cannot be."""
    inputs(study)
    for cohort in filter(None, (study, study.predict)):
        if cohort.snp_map and set(map(format_of, genotype_files(cohort.genotypes))) != {"text"}:
            raise InputError("snp_map is for a numeric matrix; other formats have their own map")
    if study.simulate:
        check_room(study, study.simulate.snps)
        if len(study.simulate.planted) > study.simulate.causal:
            raise InputError("simulate: each planted gene needs a causal SNP; raise causal")


def inputs(study: Study) -> list[str]:
    """Return the user's files."""
    cohorts = [study, study.predict] if study.predict else [study]
    genotypes = (file for cohort in cohorts for file in genotype_files(cohort.genotypes))
    return [
        *(str(path) for file in genotypes for path in with_companions(file)),
        *(table for cohort in cohorts for table in tables_of(cohort)),
        *files_named(*(cohort.snp_map for cohort in cohorts)),
        *priors(study),
        *files_named(study.genes),
    ]


def tables(study: Study) -> list[str]:
    """Return the names of the study's result tables."""
    if study.simulation_study:
        return ["comparison.tsv", "runs.tsv", "summary.tsv", "claims.tsv"]
    return [
        *("selected.tsv", "credible_sets.tsv", "proxies.tsv"),
        *["gene_evidence.tsv"] * has_genes(study),
        *["predictions.tsv"] * bool(study.predict),
        *("summary.tsv", "claims.tsv"),
    ]


def figures(study: Study) -> list[str]:
    """Return the stems of the study's figures."""
    if study.simulation_study:
        return ["comparison"]
    stems = [f"association_{folder}" for folder in traits(study)]
    if study.kinship == "auto" or study.genes:
        stems += [f"loci_{folder}" for folder in traits(study)]
    if study.k is None and not study.is_mixed:
        stems += [f"cross_validation_{folder}" for folder in models(study)]
    return stems + ["structure"] * (study.pcs != 0) + ["effects"] * bool(study.simulate)


def is_simulated(study: Study) -> bool:
    """Return whether the study makes up its own data."""
    return not study.genotypes


def has_genes(study: Study) -> bool:
    """Return whether the study has an annotation: the user's, or a simulated one."""
    return bool(study.genes or (study.simulate and study.simulate.planted))


def traits(study: Study) -> dict[str, Trait]:
    """Return each trait by the name of its folder."""
    found: dict[str, Trait] = {}
    for trait in study.complete_traits():
        folder = re.sub(r"[^A-Za-z0-9_-]", "_", trait.name)[:60]
        # Some file systems ignore letter case.
        while folder.lower() in {JOINT, *map(str.lower, found)}:
            folder += "_"
        found[folder] = trait
    return found


def models(study: Study) -> dict[str, list[Trait]]:
    """Return the traits of each fit, by the name of its folder."""
    if study.multivariate:
        return {JOINT: study.complete_traits()}
    return {folder: [trait] for folder, trait in traits(study).items()}


def title_of(model: list[Trait]) -> str:
    """Return what tables and figures call a fit."""
    return " + ".join(trait.name for trait in model)


def largest_size(study: Study) -> tuple[str, int]:
    """Return the key that decides the model's size, and the most SNPs that it asks for."""
    if study.k is not None:
        return "k", study.k
    return ("path", max(study.path)) if study.path else ("max_k", study.max_k or 1)


def check_room(study: Study, n_snps: int) -> None:
    """Refuse a model size that the SNPs cannot fill."""
    key, size = largest_size(study)
    # A multivariate model's size counts effects, of which a SNP has one for each trait.
    if size > n_snps * (len(study.traits) if study.multivariate else 1):
        raise InputError(f"{key} is {size:,}, but the genotypes have only {n_snps:,} SNPs")


def priors(study: Study) -> list[str]:
    """Return the files of weights and groups."""
    return files_named(study.weights, study.groups)


def tables_of(cohort: Files) -> list[str]:
    """Return the files of a cohort's traits and covariates."""
    return files_named(cohort.phenotypes, cohort.covariate_file)


def files_named(*settings: str | None) -> list[str]:
    """Return the files that these settings name, where they are given."""
    return [file_of(path) for path in settings if path]
