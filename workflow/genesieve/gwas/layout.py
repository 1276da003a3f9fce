"""The inputs and parameters of a study's jobs, as functions of their wildcards."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from genesieve.gwas import plan
from genesieve.gwas.genotypes.files import (
    format_of,
    genotype_files,
    with_companions,
)
from genesieve.gwas.settings import Phenotyping, Study

SMALL_BYTES = 4_000_000  # of genotypes

Paths = Callable[[Any], list[str]]


class Layout:
    """Tells the rules where things are. `path` locates a result, from its name and study."""

    def __init__(self, studies: Mapping[str, Study], path: Callable[[str, str], str]) -> None:
        self._studies, self._path = studies, path

    def study(self, wildcards: Any) -> Study:
        """Return the job's study."""
        return self._studies[wildcards.study]

    def cohorts(self, wildcards: Any) -> list[str]:
        """Return the names of the study's cohorts."""
        return ["training", "new"] if self.study(wildcards).predict else ["training"]

    def phenotyping(self, wildcards: Any) -> dict[str, Any]:
        """Return the training cohort's settings, with the files of a simulation filled in."""
        return self._training(wildcards).model_dump()

    def source(self, wildcards: Any) -> list[Path]:
        """Return the file that a conversion reads, then its companions."""
        files = genotype_files(self._cohort(wildcards, wildcards.cohort).genotypes)
        return with_companions(files[int(wildcards.number) - 1])

    def snp_map(self, wildcards: Any) -> str | None:
        """Return the setting of that name for a conversion's cohort."""
        return self._cohort(wildcards, wildcards.cohort).snp_map

    def map_file(self, wildcards: Any) -> list[str]:
        """Return the file that `snp_map` names, if any."""
        return plan.files_named(self.snp_map(wildcards))

    def threads(self, wildcards: Any) -> int:
        """Return the threads of a fit: a small one is over before a second thread would help."""
        study = self.study(wildcards)
        if study.simulate:
            size = study.simulate.samples * study.simulate.snps / 4
        else:
            files = genotype_files(study.genotypes)
            size = sum(file.stat().st_size if file.exists() else SMALL_BYTES for file in files)
        return 1 if size < SMALL_BYTES else 8

    def conversion_threads(self, wildcards: Any) -> int:
        """Return the threads of a conversion: a VCF is unpacked on one and parsed on another."""
        return 2 if format_of(self.source(wildcards)[0]) == "vcf" else 1

    def mapped(self, wildcards: Any, cohort: str = "training") -> list[str]:
        """Return what jobs map: each .bed in place, and each other file's converted folder."""
        files = genotype_files(self._cohort(wildcards, cohort).genotypes)
        return [
            str(file)
            if format_of(file) == "plink"
            else self._path(f"converted/{cohort}_{number}", wildcards.study)
            for number, file in enumerate(files, 1)
        ]

    def companions(self, wildcards: Any, cohort: str = "training") -> list[str]:
        """Return the .bim and .fam of each .bed."""
        files = genotype_files(self._cohort(wildcards, cohort).genotypes)
        beds = [file for file in files if format_of(file) == "plink"]
        return [str(companion) for bed in beds for companion in with_companions(bed)[1:]]

    def tables(self, wildcards: Any, cohort: str = "training") -> list[str]:
        """Return the files of the cohort's traits and covariates."""
        return plan.tables_of(self._cohort(wildcards, cohort))

    def annotation(self, wildcards: Any) -> list[str]:
        """Return the study's file of genes, if it has one."""
        study = self.study(wildcards)
        simulated = self._path("simulated/genes.gtf", wildcards.study)
        return [study.genes or simulated] * plan.has_genes(study)

    def trait(self, wildcards: Any) -> dict[str, Any]:
        """Return the settings of the job's trait."""
        return plan.traits(self.study(wildcards))[wildcards.trait].model_dump()

    def model_title(self, wildcards: Any) -> str:
        """Return the name of the job's fit."""
        return plan.title_of(plan.models(self.study(wildcards))[wildcards.model])

    def selected_for_trait(self, wildcards: Any) -> str:
        """Return the selected SNPs of the fit that the job's trait is in."""
        folder = plan.JOINT if self.study(wildcards).multivariate else wildcards.trait
        return self._path(f"traits/{folder}/selected.tsv", wildcards.study)

    def of_traits(self, name: str) -> Paths:
        """Return the file of this name in each trait's folder."""
        return self._in_folders(plan.traits, name)

    def of_models(self, name: str) -> Paths:
        """Return the file of this name in each fit's folder."""
        return self._in_folders(plan.models, name)

    def given(self, key: str, name: str) -> Paths:
        """Return a result that exists only in studies that have `key`."""
        return lambda w: [self._path(name, w.study)] * bool(getattr(self.study(w), key))

    def _in_folders(self, folders: Callable[[Study], Iterable[str]], name: str) -> Paths:
        return lambda w: [
            self._path(f"traits/{folder}/{name}", w.study) for folder in folders(self.study(w))
        ]

    def _cohort(self, wildcards: Any, name: str) -> Any:
        study = self.study(wildcards)
        return study.predict if name == "new" else self._training(wildcards)

    def _training(self, wildcards: Any) -> Phenotyping:
        study = self.study(wildcards)
        simulated = {
            "genotypes": [self._path("simulated/cohort.bed", wildcards.study)],
            "phenotypes": self._path("simulated/phenotypes.tsv", wildcards.study),
        }
        return Phenotyping.within(study).model_copy(update=simulated if study.simulate else {})
