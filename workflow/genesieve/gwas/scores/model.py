"""A fitted model in terms of alleles, to save and to apply to another cohort."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.cohort.phenotypes import SampleTables, read_covariate
from genesieve.gwas.cohort.traits import SEX_COVARIATE, SNP_COLUMNS, copies_per_dosage
from genesieve.gwas.genotypes.chromosomes import Y
from genesieve.gwas.genotypes.formats.records import MALE, UNKNOWN_SEX
from genesieve.gwas.genotypes.matrix import CODINGS, Genotypes
from genesieve.gwas.glm.families import Family
from genesieve.gwas.scores.alleles import COUNTS_OTHER_ALLELE, match_alleles

FORMAT_VERSION = 1
MIN_CALLS_FOR_MEAN = 50  # PLINK 2's limit, too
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

    def save(self, path: str | Path) -> None:
        frames = {name: getattr(self, name).to_dict("list") for name in _FRAMES}
        Path(path).write_text(json.dumps({"version": FORMAT_VERSION, **vars(self), **frames}))

    @classmethod
    def load(cls, path: str | Path) -> "ScoreModel":
        fields = json.loads(Path(path).read_text())
        if fields.pop("version", None) != FORMAT_VERSION:
            raise InputError(f"{path}: not a model of format version {FORMAT_VERSION}")
        return cls(**fields | {name: pd.DataFrame(fields[name]) for name in _FRAMES})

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
        view = genotypes.subset(snps=matches["column"].to_numpy()[found])
        values = self._values(view, matches[found])
        effects, means = self.effects.to_numpy(float), self.snps["mean"].to_numpy(float)
        scores = view.dot(effects[found], values=values) + means[~found] @ effects[~found]

        sex = genotypes.samples["sex"].to_numpy() if tables is None else tables.sex()
        shift, summary = self._covariate_shift(tables, sex)
        eta = scores - means @ effects + shift + [self.baselines[trait] for trait in self.effects]
        on_y = (self.snps["kind"] == Y).to_numpy()[found, None]
        scores[sex != MALE] -= view.dot(effects[found] * on_y, values=values)[sex != MALE]
        family = Family.named(self.family, self.link)
        outcomes = matches["outcome"].value_counts().sort_index().add_prefix("new_cohort_snps_")
        return Prediction(
            pd.DataFrame(scores, columns=self.effects.columns),
            pd.DataFrame(eta, columns=self.effects.columns).apply(family.mean, raw=True),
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
