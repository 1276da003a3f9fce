"""The tables of one fit: its SNPs, their credible sets and proxies, and its predictor."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import SEX_COVARIATE, SNP_COLUMNS, TraitData, copies_per_dosage
from genesieve.gwas.genotypes.bitplanes import evenly_spaced
from genesieve.gwas.scores.model import ScoreModel
from genesieve.gwas.settings import Fitting
from genesieve.gwas.study.fit import Effect, Fit
from genesieve.gwas.study.linkage import ld_proxies, regions_around
from genesieve.results import write_summary, write_table

N_LANDMARKS = 500


@dataclass(frozen=True)
class Selection:
    """The tables of one fit. A trait's selected SNPs are numbered by `set`, from 1."""

    selected: pd.DataFrame
    credible_sets: pd.DataFrame
    proxies: pd.DataFrame
    regions: pd.DataFrame
    covariates: pd.DataFrame
    cross_validation: pd.DataFrame
    model: ScoreModel
    summary: dict[str, Any]

    def save(self, paths: Any) -> None:
        """Write each part, and the model's `score` table, to the attribute of `paths` so named."""
        for name, part in vars(self).items():
            if isinstance(part, pd.DataFrame):
                write_table(part, getattr(paths, name))
        write_table(self.model.score_table(), paths.score)
        self.model.save(paths.model)
        write_summary(self.summary, paths.summary)


def describe_fit(fit: Fit, data: TraitData, cohort: Cohort, settings: Fitting) -> Selection:
    """Return the tables of a fit, in terms of the minor alleles."""
    additive = settings.coding == "additive"
    copies = copies_per_dosage(data.snps) if additive else np.ones(len(data.snps))
    support = np.unique([effect.snp for effect in fit.effects]).astype(np.intp)
    window = int(1000 * settings.proxy_window_kb)
    proxies = _proxies(data, support, settings.proxy_r2, window)
    selected = _selected(data, fit.effects, copies, proxies["selected"].value_counts())
    regions = regions_around(data.genotypes, support, window)
    rows = data.snps["row"].to_numpy()
    effects = pd.DataFrame(fit.covariate_effects, fit.covariates.columns, data.traits.columns)
    summary = {
        "family": data.family.name,
        "link": data.family.link,
        "snps_selected": len(support),
        **fit.summary,
        "covariates": data.covariates.shape[1],
        "components_adjusted_for": len(data.component_names),
        "sex_added_for_x_and_y": SEX_COVARIATE in fit.covariates,
    }
    return Selection(
        selected,
        _credible_sets(data, fit.effects, selected["set"]),
        proxies.drop(columns="selected"),
        pd.DataFrame(
            {"selected_row": rows[regions["selected"]], "row": rows[regions["neighbour"]]}
        ).assign(r2=regions["r2"].round(3)),
        effects.rename_axis("covariate").reset_index().melt("covariate", None, "trait", "effect"),
        fit.cross_validation,
        _score_model(fit, data, copies, effects, coding=settings.coding, levels=cohort.levels),
        data.summary | summary,
    )


def _selected(
    data: TraitData, effects: list[Effect], copies: NDArray[np.float64], n_proxies: pd.Series
) -> pd.DataFrame:
    found = pd.DataFrame(map(vars, effects), columns=list(Effect.__annotations__))
    snps = found["snp"].to_numpy(np.intp)
    chosen = data.snps.iloc[snps].reset_index(drop=True)
    return pd.concat([found["trait"], chosen[SNP_COLUMNS]], axis=1).assign(
        beta=found["beta"],
        beta_per_allele=found["per_unit"] / copies[snps],
        frequency=chosen["frequency"],
        folds_selected=found["folds_selected"],
        proxies=n_proxies.reindex(snps, fill_value=0).to_numpy(),
        row=chosen["row"],
        separates=found["separates"],
        se=found["se"] / copies[snps],
        p=10 ** -found["neg_log10_p"],
        neg_log10_p=found["neg_log10_p"],
        pip=found["pip"],
        set=found.groupby("trait").cumcount() + 1,
        set_size=[len(effect.credible_set) for effect in effects],
        purity=found["purity"],
    )


def _credible_sets(data: TraitData, effects: list[Effect], numbers: pd.Series) -> pd.DataFrame:
    members = pd.DataFrame(
        [
            (effect.trait, number, snp, pip, snp == effect.snp)
            for effect, number in zip(effects, numbers, strict=True)
            for snp, pip in zip(effect.credible_set, effect.credible_pips, strict=True)
        ],
        columns=["trait", "set", "snp", "pip", "selected"],
    )
    snps = data.snps.iloc[members["snp"].to_numpy(np.intp)].reset_index(drop=True)
    return members.assign(**snps[[*SNP_COLUMNS, "row"]])


def _proxies(data: TraitData, support: np.ndarray, min_r2: float, window: int) -> pd.DataFrame:
    pairs = ld_proxies(data.genotypes, support, min_r2=min_r2, window=window)
    selected, proxy = (data.snps.iloc[pairs[side]].reset_index() for side in ("selected", "proxy"))
    together = (pairs["r"] > 0) == (selected["flipped"] == proxy["flipped"])
    return pd.DataFrame(
        {
            "selected": pairs["selected"],
            "snp": selected["snp"],
            "effect_allele": selected["effect_allele"],
            "proxy": proxy["snp"],
            "chrom": proxy["chrom"],
            "pos": proxy["pos"],
            "proxy_allele": proxy["effect_allele"].where(together, proxy["other_allele"]),
            "r2": pairs["r"] ** 2,
        }
    )


def _score_model(
    fit: Fit,
    data: TraitData,
    copies: NDArray[np.float64],
    covariate_effects: pd.DataFrame,
    *,
    coding: str,
    levels: dict[str, list[str]],
) -> ScoreModel:
    used = np.flatnonzero(fit.weights.any(axis=1))
    described = data.snps[[*SNP_COLUMNS, "frequency", "kind", "flipped"]]
    others = np.setdiff1d(evenly_spaced(len(data.snps), N_LANDMARKS), used)
    means = fit.covariates.mean()
    return ScoreModel(
        family=data.family.name,
        link=data.family.link,
        coding=coding,
        snps=described.iloc[used].assign(mean=(fit.means * copies)[used]).reset_index(drop=True),
        effects=pd.DataFrame(fit.weights[used] / copies[used, None], columns=data.traits.columns),
        baselines=(fit.intercepts + means @ covariate_effects).to_dict(),
        covariate_means=means.to_dict(),
        covariate_effects=covariate_effects.to_dict(),
        levels=levels,
        landmarks=described.iloc[others].reset_index(drop=True),
        scales=data.scales,
    )
