"""A fitted model in terms of alleles, to save and to apply to another cohort."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.cohort.phenotypes import read_covariate
from genesieve.gwas.cohort.sample_tables import SampleTables
from genesieve.gwas.cohort.traits import SEX_COVARIATE, SNP_COLUMNS, copies_per_dosage
from genesieve.gwas.cohort.transforms import Scale
from genesieve.gwas.genotypes.chromosomes import Y
from genesieve.gwas.genotypes.formats.records import MALE, UNKNOWN_SEX, stored_file
from genesieve.gwas.genotypes.matrix import CODINGS, Genotypes
from genesieve.gwas.glm.families import Family
from genesieve.gwas.scores.alleles import COUNTS_OTHER_ALLELE, MIN_CALLS_FOR_MEAN, match_alleles
from genesieve.threads import spans

FORMAT_VERSION = 2  # version 1 lacks `scales`, and `flipped` among the columns of `snps`
SITES_AT_ONCE = 64
MIN_SHARE_FOUND = 0.5
_FRAMES = ("snps", "effects", "landmarks")


@dataclass(frozen=True)
class Prediction:
    """`scores` and `predicted` are (samples, traits); `matches` has a row per SNP of the model."""

    scores: pd.DataFrame
    predicted: pd.DataFrame
    matches: pd.DataFrame
    summary: dict[str, Any]


@dataclass(frozen=True)
class ScoreModel:
    """Effects per allele, as (SNPs, traits), with what is needed to use them elsewhere.

    `snps` has each SNP's alleles, and its `frequency` and `mean` in the training samples.
    `baselines` is each trait's linear predictor at the means of all SNPs and covariates.
    `landmarks` are further training SNPs, which show whether another cohort is on the same strand.
    Effects and baselines are on each trait's scale in `scales`, if it has one there.
    """

    family: str
    link: str
    coding: str
    snps: pd.DataFrame
    effects: pd.DataFrame
    baselines: dict[str, float]
    covariate_means: dict[str, float]
    covariate_effects: dict[str, dict[str, float]]
    levels: dict[str, list[str]]
    landmarks: pd.DataFrame
    scales: dict[str, Scale] = field(default_factory=dict)

    def save(self, path: str | Path) -> None:
        """Write one JSON file."""
        frames = {name: getattr(self, name).to_dict("list") for name in _FRAMES}
        with Path(path).open("w") as file:
            file.write(
                json.dumps({"version": FORMAT_VERSION, **vars(self), **frames}, default=vars)
            )

    @classmethod
    def load(cls, path: str | Path) -> "ScoreModel":
        """Return the model that `save` wrote, in this release or an earlier one."""
        with stored_file(path):
            fields = json.loads(Path(path).read_text())
            if fields.pop("version", None) not in range(1, FORMAT_VERSION + 1):
                raise InputError(f"{path}: not a model of format version 1 to {FORMAT_VERSION}")
            scales = {name: Scale(**scale) for name, scale in fields.pop("scales", {}).items()}
            frames = {name: pd.DataFrame(fields[name]) for name in _FRAMES}
            return cls(**fields | frames, scales=scales)

    def score_table(self) -> pd.DataFrame:
        """For `plink2 --score FILE 1 2 3 header`; further traits are further columns.

        A name that a spreadsheet could run as a formula gets a leading space, which plink2 skips.
        With the usual apostrophe, plink2 would leave that SNP out.
        """
        several = self.effects.shape[1] > 1
        names = [f"beta_{'_'.join(trait.split())}" if several else "beta" for trait in self.effects]
        ids = self.snps[["snp", "effect_allele"]].replace(r"^(?=['=@+-])", " ", regex=True)
        return ids.join(self.effects.set_axis(names, axis=1))

    def predict(self, genotypes: Genotypes, tables: SampleTables | None = None) -> Prediction:
        """Score the samples of `genotypes`, and predict their traits.

        A score is PLINK 2's sum of effects times copies. A missing call takes the SNP's mean in
        this cohort, or in the training cohort if it has under 50 calls here. A prediction adds the
        covariates that `tables` has; the others, and ancestry, stay at their training means.
        """
        wanted = pd.concat([frame for frame in (self.snps, self.landmarks) if len(frame)])
        matches = match_alleles(wanted.reset_index(drop=True), genotypes).iloc[: len(self.snps)]
        found = (matches["column"] >= 0).to_numpy()
        if found.sum() < MIN_SHARE_FOUND * len(found):
            raise InputError(
                f"The cohort to predict has only {found.sum()} of the model's {len(found)} SNPs "
                f"({matches['outcome'].value_counts().to_dict()}). Is its genome build the same?"
            )
        effects, means = self.effects.to_numpy(float), self.snps["mean"].to_numpy(float)
        on_y = (self.snps["kind"] == Y).to_numpy()[:, None]
        scores = np.tile(means[~found] @ effects[~found], (genotypes.n_samples, 1))
        from_y = np.zeros_like(scores)
        for view, part in _counted(genotypes, matches[found]):
            values = self._values(view, part)
            scores += view.dot(effects[part.index], values=values)
            from_y += view.dot((effects * on_y)[part.index], values=values)

        sex = genotypes.samples["sex"].to_numpy() if tables is None else tables.sex()
        shift, summary = self._covariate_shift(tables, sex)
        eta = scores - means @ effects + shift + [self.baselines[trait] for trait in self.effects]
        scores[sex != MALE] -= from_y[sex != MALE]
        family = Family.named(self.family, self.link)
        predicted = {
            trait: self.scales.get(trait, Scale()).restore(family.mean(column))
            for trait, column in zip(self.effects, eta.T, strict=True)
        }
        outcomes = matches["outcome"].value_counts().sort_index().add_prefix("new_cohort_snps_")
        return Prediction(
            pd.DataFrame(scores, columns=self.effects.columns),
            pd.DataFrame(predicted),
            self.snps[SNP_COLUMNS].assign(outcome=matches["outcome"]),
            outcomes.to_dict() | summary,
        )

    def _values(self, genotypes: Genotypes, matches: pd.DataFrame) -> NDArray[np.float64]:
        """(SNPs, 4) what 0, 1 and 2 of the file's counted allele and a missing call stand for."""
        snps = self.snps.loc[matches.index]
        coded = np.array(CODINGS[self.coding])
        called = np.where(matches[["outcome"]].isin(COUNTS_OTHER_ALLELE), coded[::-1], coded)
        if self.coding == "additive":
            called *= copies_per_dosage(snps)[:, None]
        counts = genotypes.counts[:, :3]
        n_called = counts.sum(axis=1)
        own_means = (counts * called).sum(axis=1) / np.maximum(n_called, 1)
        missing = np.where(n_called >= MIN_CALLS_FOR_MEAN, own_means, snps["mean"])
        return np.column_stack([called, missing])

    def _covariate_shift(
        self, tables: SampleTables | None, sex: NDArray[np.int8]
    ) -> tuple[NDArray[np.float64], dict[str, Any]]:
        """(samples, traits) the covariates' part of the predictor, and which are lacking."""
        known = [pd.DataFrame({SEX_COVARIATE: np.where(sex == UNKNOWN_SEX, np.nan, sex)})]
        lacking = {}
        for name, levels in self.levels.items():
            lacking[name] = len(sex)
            column = tables.find(name) if tables else None
            if tables and column and (not tables.is_recorded_sex(column) or self._is_one_two(name)):
                known.append(read_covariate(column, name, levels))
                lacking[name] = int(known[-1].iloc[:, 0].isna().sum())
        if SEX_COVARIATE in self.covariate_means:
            lacking["genotype_sex"] = int((sex == UNKNOWN_SEX).sum())
        means = pd.Series(self.covariate_means, dtype=float)
        centred = (pd.concat(known, axis=1).reindex(columns=means.index) - means).fillna(0)
        effects = pd.DataFrame(self.covariate_effects, means.index, self.effects.columns, float)
        summary = {f"new_samples_at_mean_{name}": count for name, count in lacking.items()}
        return centred.to_numpy(float) @ effects.to_numpy(), summary

    def _is_one_two(self, sex: str) -> bool:
        """Whether the training cohort coded this covariate 1/2, as genotype files do, not 0/1."""
        if levels := self.levels[sex]:
            return set(levels) <= {"1", "2"}
        return self.covariate_means.get(sex, 1) >= 1


def _counted(
    genotypes: Genotypes, matches: pd.DataFrame
) -> Iterator[tuple[Genotypes, pd.DataFrame]]:
    """Yield the matched genotypes in parts, each with its rows of `matches`.

    Where the effect allele is the REF of a multiallelic site, its copies are two less those of all
    ALT alleles, so these are added up.
    """
    columns = matches["column"].to_numpy()
    split = genotypes.snps[genotypes.snps["multiallelic"]]
    is_ref = np.isin(columns, split.index) & matches["outcome"].isin(COUNTS_OTHER_ALLELE).to_numpy()
    yield genotypes.subset(snps=columns[~is_ref]), matches[~is_ref]
    sites = split.groupby(["chrom", "pos", "other_allele"]).ngroup()
    alts = sites.index.groupby(sites)
    for some in spans(int(is_ref.sum()), SITES_AT_ONCE):
        part = matches[is_ref][some]
        sums = [genotypes.dosages(alts[site].to_numpy()).sum(1) for site in sites[part["column"]]]
        yield Genotypes.from_dosages(np.column_stack(sums).clip(max=2)), part
