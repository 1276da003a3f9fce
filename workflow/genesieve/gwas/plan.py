"""What each GWAS study reads and writes. Standard library only: every dry run loads it."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from genesieve.errors import InputError
from genesieve.gwas.genotypes.files import format_of, genotype_files, with_companions

Study = Mapping[str, Any]

JOINT = "joint"  # the folder of a multivariate model
SIMULATED_TRAIT = "trait"
COHORT_KEYS = (
    "genotypes",
    "phenotypes",
    "covariate_file",
    "covariates",
    "categorical",
    "minus_nine",
    "rows_in_order",
)
STRUCTURE_KEYS = ("pcs", "max_snp_missing", "max_sample_missing", "autosomes")
FILTER_KEYS = ("min_maf", "max_snp_missing", "autosomes")
SIZE_KEYS = ("k", "max_k", "path")
CHECKED_KEYS = (*SIZE_KEYS, "traits", "multivariate", "weights", "groups", "predict")
MODEL_KEYS = (
    *SIZE_KEYS,
    *("cv", "coding", "r", "r_method", "competing", "weights", "max_frequency_weight"),
    *("groups", "max_groups", "proxy_r2", "proxy_window_kb"),
)


def check(study: Study) -> None:
    """Refuse combinations of keys that make no sense."""
    if sum(bool(study[key]) for key in ("genotypes", "simulate", "simulation_study")) != 1:
        raise InputError("give exactly one of genotypes, simulate and simulation_study")
    if study["genotypes"] and not study["traits"]:
        raise InputError("traits must name at least one column")
    names = [trait["name"] for trait in traits(study).values()]
    if len(set(names)) < len(names):
        raise InputError("a trait is listed twice")
    if study["multivariate"] and (len(names) < 2 or study["groups"] or study["link"]):
        raise InputError("multivariate needs two or more traits, and takes no groups or link")
    if bool(study["groups"]) != bool(study["max_groups"]):
        raise InputError("groups and max_groups go together")
    if study["k"] is not None and study["path"]:
        raise InputError("give k or path, not both")
    for key in ("categorical", "competing"):
        if unknown := [name for name in study[key] if name not in study["covariates"]]:
            raise InputError(f"{key} names {unknown[0]!r}, which is not among the covariates")
    if study["simulate"]:
        check_room(study, study["simulate"]["snps"])
    inputs(study)  # refuses a pattern without matches, and an unknown format


def largest_size(study: Study) -> tuple[str, int]:
    """The key that decides the model's size, and the most SNPs that it asks for."""
    if study["k"] is not None:
        return "k", study["k"]
    return ("path", max(study["path"])) if study["path"] else ("max_k", study["max_k"])


def check_room(study: Study, n_snps: int) -> None:
    key, size = largest_size(study)
    # A multivariate model's size counts effects, of which a SNP has one for each trait.
    if size > n_snps * (len(study["traits"]) if study["multivariate"] else 1):
        raise InputError(f"{key} is {size:,}, but the genotypes have only {n_snps:,} SNPs")


def inputs(study: Study) -> list[str]:
    """The user's files."""
    return files_of(study) + files_of(study["predict"] or {}) + priors(study)


def tables(study: Study) -> list[str]:
    if study["simulation_study"]:
        return ["comparison.tsv", "runs.tsv", "summary.tsv", "claims.tsv"]
    predictions = ["predictions.tsv"] * bool(study["predict"])
    return ["selected.tsv", "proxies.tsv", *predictions, "summary.tsv", "claims.tsv"]


def figures(study: Study) -> list[str]:
    if study["simulation_study"]:
        return ["comparison"]
    stems = [f"association_{folder}" for folder in traits(study)]
    if study["k"] is None:
        stems += [f"cross_validation_{folder}" for folder in models(study)]
    return stems + ["structure"] * bool(study["pcs"]) + ["effects"] * bool(study["simulate"])


def traits(study: Study) -> dict[str, dict[str, Any]]:
    """Each trait's `name`, `column`, `family` and `link`, by the name of its folder."""
    shared = {"family": study["family"], "link": study["link"]}
    found: dict[str, dict[str, Any]] = {}
    for entry in [SIMULATED_TRAIT] if study["simulate"] else study["traits"]:
        given = entry if isinstance(entry, Mapping) else {"name": entry}
        folder = re.sub(r"[^A-Za-z0-9_-]", "_", given["name"])[:60]
        # Some file systems ignore letter case.
        while folder.lower() in {JOINT, *map(str.lower, found)}:
            folder += "_"
        found[folder] = {"column": given["name"], **shared, **given}
    return found


def models(study: Study) -> dict[str, list[dict[str, Any]]]:
    """The traits of each IHT fit, by the name of its folder."""
    if study["multivariate"]:
        return {JOINT: list(traits(study).values())}
    return {folder: [trait] for folder, trait in traits(study).items()}


def files_of(cohort: Study) -> list[str]:
    """A cohort's genotype files with their companions, and its tables."""
    files = genotype_files(cohort.get("genotypes") or [])
    return [str(path) for file in files for path in with_companions(file)] + _tables_of(cohort)


def priors(study: Study) -> list[str]:
    return [study[key] for key in ("weights", "groups") if study[key]]


def _tables_of(cohort: Study) -> list[str]:
    return [cohort[key] for key in ("phenotypes", "covariate_file") if cohort.get(key)]


class Layout:
    """The inputs and parameters of the jobs of any study, as functions of their wildcards."""

    def __init__(self, studies: Mapping[str, Study], path: Callable[[str, str], str]) -> None:
        """`path` locates a result, given its name and the study's."""
        self._studies, self._path = studies, path

    def user_files(self, wildcards: Any) -> list[str]:
        return inputs(self._studies[wildcards.study])

    def cohort_settings(self, wildcards: Any) -> dict[str, Any]:
        """The arguments of `read_cohort`."""
        study = self._studies[wildcards.study]
        settings = {key: study[key] for key in COHORT_KEYS} | {"traits": [*traits(study).values()]}
        if study["simulate"] is not None:
            settings["genotypes"] = self._path("simulated/cohort.bed", wildcards.study)
            settings["phenotypes"] = self._path("simulated/phenotypes.tsv", wildcards.study)
        return settings

    def to_check(self, wildcards: Any, resources: Any = None) -> dict[str, Any]:
        """The arguments of `check_files`, for a long job that first makes sure of the whole study.

        Snakemake does not record a parameter whose function takes `resources`, so a change in
        these settings does not rerun that job.
        """
        study = self._studies[wildcards.study]
        return {
            "cohort_settings": self.cohort_settings(wildcards),
            "settings": {key: study[key] for key in CHECKED_KEYS},
        }

    def source(self, wildcards: Any) -> list[Path]:
        """The file that a conversion reads, then its companions."""
        files = genotype_files(self._cohort(wildcards, wildcards.cohort)["genotypes"])
        return with_companions(files[int(wildcards.number) - 1])

    def conversion_threads(self, wildcards: Any) -> int:
        """Only a VCF is parsed on several threads; few, since a part of each site needs the GIL."""
        return 4 if ".vcf" in self.source(wildcards)[0].name.lower() else 1

    def mapped(self, wildcards: Any, cohort: str = "training") -> list[str]:
        """What jobs map into memory: each .bed in place, and each other file's converted folder."""
        files = genotype_files(self._cohort(wildcards, cohort)["genotypes"])
        return [
            str(file)
            if format_of(file) == "plink"
            else self._path(f"converted/{cohort}_{number}", wildcards.study)
            for number, file in enumerate(files, 1)
        ]

    def descriptions(self, wildcards: Any, cohort: str = "training") -> list[str]:
        """The .bim and .fam of each .bed, and the cohort's tables."""
        settings = self._cohort(wildcards, cohort)
        beds = [
            file for file in genotype_files(settings["genotypes"]) if format_of(file) == "plink"
        ]
        return [str(f) for bed in beds for f in with_companions(bed)[1:]] + _tables_of(settings)

    def priors(self, wildcards: Any) -> list[str]:
        return priors(self._studies[wildcards.study])

    def trait(self, wildcards: Any) -> dict[str, Any]:
        return traits(self._studies[wildcards.study])[wildcards.trait]

    def model(self, wildcards: Any) -> list[dict[str, Any]]:
        return models(self._studies[wildcards.study])[wildcards.model]

    def selected_for_trait(self, wildcards: Any) -> str:
        folder = JOINT if self._studies[wildcards.study]["multivariate"] else wildcards.trait
        return self._path(f"traits/{folder}/selected.tsv", wildcards.study)

    def trait_names(self, wildcards: Any) -> list[str]:
        return [trait["name"] for trait in traits(self._studies[wildcards.study]).values()]

    def model_names(self, wildcards: Any) -> list[str]:
        return [title_of(model) for model in models(self._studies[wildcards.study]).values()]

    def of_traits(self, name: str) -> Callable[[Any], list[str]]:
        """The file of this name in each trait's folder."""
        return self._in_folders(traits, name)

    def of_models(self, name: str) -> Callable[[Any], list[str]]:
        """The file of this name in each fit's folder."""
        return self._in_folders(models, name)

    def given(self, key: str, name: str) -> Callable[[Any], list[str]]:
        """A result that exists only in studies that have `key`."""
        return lambda w: [self._path(name, w.study)] * (self._studies[w.study][key] is not None)

    def _in_folders(
        self, folders: Callable[[Study], Iterable[str]], name: str
    ) -> Callable[[Any], list[str]]:
        return lambda w: [
            self._path(f"traits/{folder}/{name}", w.study)
            for folder in folders(self._studies[w.study])
        ]

    def _cohort(self, wildcards: Any, name: str) -> Study:
        if name == "new":
            return self._studies[wildcards.study]["predict"]
        return self.cohort_settings(wildcards)


def title_of(model: Iterable[Mapping[str, Any]]) -> str:
    return " + ".join(trait["name"] for trait in model)
