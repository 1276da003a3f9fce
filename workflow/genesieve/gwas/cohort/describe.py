"""What the genotypes say about a cohort's samples: call rates, sex, ancestry and relatives."""

import dataclasses
import logging
from typing import Any

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.relatedness import (
    DUPLICATE,
    FIRST_DEGREE,
    find_relatives,
    kinship_threshold,
)
from genesieve.gwas.cohort.structure import independent_snps, principal_components
from genesieve.gwas.genotypes.chromosomes import AUTOSOME, X, chromosome_names, inheritance
from genesieve.gwas.genotypes.formats.records import UNKNOWN_SEX
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.quality import (
    check_human_numbering,
    infer_sex,
    missing_rates,
    sample_missing_rates,
)
from genesieve.gwas.settings import Structure

logger = logging.getLogger(__name__)

DEFAULT_COMPONENTS = 10


def describe_cohort(
    genotypes: Genotypes, cohort: Cohort, settings: Structure, *, seed: int = 0
) -> tuple[Cohort, pd.DataFrame]:
    """Leave out poorly genotyped samples, then add the others' components and relatives.

    Returns the completed cohort, and the related pairs by id.
    """
    autosomes, max_sample_missing = settings.autosomes, settings.max_sample_missing
    pcs = DEFAULT_COMPONENTS if settings.pcs is None else settings.pcs
    if autosomes is None:
        check_human_numbering(genotypes)
    used = np.flatnonzero(cohort.samples["used"])
    view = genotypes.subset(samples=used, snps=_autosomes_in_order(genotypes.snps, autosomes))
    # SNPs first, so that a few failed assays do not count against every sample.
    view = view.subset(snps=missing_rates(view.counts) <= settings.max_snp_missing)
    passing = sample_missing_rates(view) <= max_sample_missing
    if not passing.any():
        raise InputError(f"Every sample misses over {max_sample_missing:.0%} of its calls")
    used, view = used[passing], view.subset(samples=passing)

    sex = cohort.samples["sex"].to_numpy().copy()
    unknown = used[sex[used] == UNKNOWN_SEX]
    if len(unknown):  # as in any VCF; SNPs on X and Y could then stand in for sex
        on_x = inheritance(genotypes.snps["chrom"], autosomes=autosomes).to_numpy() == X
        inferred = infer_sex(genotypes.subset(samples=used, snps=on_x))
        sex[unknown] = inferred[np.searchsorted(used, unknown)]

    snps = independent_snps(view)
    components = principal_components(view, pcs, snps=snps, seed=seed)
    names = [f"PC{number + 1}" for number in range(components.scores.shape[1])]
    if len(names) < (settings.pcs or 0):
        logger.warning("The genotypes support only %d of %d components", len(names), pcs)
    pairs = find_relatives(view, components.snps)
    members = used[pairs[["first", "second"]].to_numpy()]

    summary = {
        "samples_left_out_missing_calls": int((~passing).sum()),
        "samples_used": len(used),
        "samples_with_sex_inferred_from_x": int((sex[unknown] != UNKNOWN_SEX).sum()),
        "samples_of_unknown_sex": int((sex[unknown] == UNKNOWN_SEX).sum()),
        "snps_read": genotypes.n_snps,
        "principal_components": len(names),
        "snps_behind_components_and_kinship": len(components.snps),
        "snps_in_long_range_ld_kept_from_components": components.n_long_range_ld,
        "variance_explained_by_components": float(components.variance_explained.sum()),
        **_relatedness(pairs, len(used), len(components.snps)),
    }
    completed = dataclasses.replace(
        cohort,
        samples=cohort.samples.assign(sex=sex, used=cohort.samples.index.isin(used)),
        summary=cohort.summary | summary,
        components=pd.DataFrame(components.scores, used, names).reindex(cohort.samples.index),
        relatives=members.tolist(),
    )
    ids = {
        f"{name}{side + 1}": cohort.samples[name].to_numpy()[members[:, side]]
        for side in (0, 1)
        for name in ("fid", "iid")
    }
    return completed, pd.DataFrame(ids).assign(kinship=pairs["kinship"])


def _autosomes_in_order(snps: pd.DataFrame, autosomes: int | None) -> np.ndarray:
    """Autosomal SNPs by position; one without a position stays behind its neighbour in the file."""
    chrom = pd.factorize(chromosome_names(snps["chrom"], autosomes=autosomes))[0]
    position = snps["pos"].where(snps["pos"] > 0).groupby(chrom).ffill().fillna(0)
    order = np.lexsort((position, chrom))
    return order[inheritance(snps["chrom"], autosomes=autosomes).to_numpy()[order] == AUTOSOME]


def _relatedness(pairs: pd.DataFrame, n_samples: int, n_snps: int) -> dict[str, Any]:
    threshold = kinship_threshold(n_samples, n_snps)
    if threshold >= 0.5:
        return {"relatedness": "not measured: too few independent SNPs"}
    return {
        "kinship_threshold": threshold,
        "related_pairs": len(pairs),
        "related_pairs_first_degree_or_closer": int((pairs["kinship"] > FIRST_DEGREE).sum()),
        "related_pairs_duplicate_or_twin": int((pairs["kinship"] > DUPLICATE).sum()),
        "share_of_samples_with_a_relative": len(np.unique(pairs[["first", "second"]])) / n_samples,
    }
