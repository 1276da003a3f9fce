"""A small cohort of siblings, and the mixed model as textbooks write it, with dense matrices."""

import numpy as np
import pandas as pd
from scipy import optimize, special

from genesieve.gwas import Genotypes, simulate_ld_genotypes


def sibling_cohort(n=400, p=1200, chromosomes=4, seed=0):
    packed = simulate_ld_genotypes(n, p, sibships=n // 4, seed=seed).packed()
    snps = pd.DataFrame({"chrom": (np.arange(p) * chromosomes // p + 1).astype(str)})
    return Genotypes(packed, n, snps=snps)


def heritable(genotypes, effects=None, *, share=0.4, seed=1):
    """Polygenic values and noise of variance 1 together, plus `effects` by SNP."""
    rng, effects = np.random.default_rng(seed), effects or {}
    genetic = genotypes.dot(rng.normal(size=genotypes.n_snps))
    noise = rng.normal(size=genotypes.n_samples) * (1 - share) ** 0.5
    sparse = genotypes.columns(list(effects)) @ list(effects.values())
    return sparse + genetic / genetic.std() * share**0.5 + noise


def kinship_matrix(genotypes, snps=slice(None)):
    dosages = genotypes.dosages(snps)
    centred = np.nan_to_num(dosages - np.nanmean(dosages, axis=0))
    scaled = centred[:, centred.any(axis=0)] / centred.std(axis=0)[centred.any(axis=0)]
    return scaled @ scaled.T / scaled.shape[1]


def projector(covariance, design):
    inverse = np.linalg.inv(covariance)
    weighted = inverse @ design
    return inverse - weighted @ np.linalg.solve(design.T @ weighted, weighted.T)


def covariance_at(share, kinship):
    return share * kinship + (1 - share) * np.eye(len(kinship))


def reml_heritability(y, design, kinship):
    values, vectors = np.linalg.eigh(kinship)
    rotated = vectors.T @ np.column_stack([design, y])

    def deviance(share):
        variances = share * values + 1 - share
        white = rotated / np.sqrt(variances)[:, None]
        squares = (len(y) - design.shape[1]) * np.log(
            np.linalg.lstsq(white[:, :-1], white[:, -1])[1]
        )
        information = white[:, :-1].T @ white[:, :-1]
        return squares[0] + np.log(variances).sum() + np.linalg.slogdet(information)[1]

    return optimize.minimize_scalar(deviance, bounds=(0, 0.99)).x


def generalised_least_squares(y, design, covariance):
    """The coefficients and their standard errors."""
    factor = np.linalg.cholesky(covariance)
    columns, response = np.linalg.solve(factor, design), np.linalg.solve(factor, y)
    coef, (squares,), *_ = np.linalg.lstsq(columns, response)
    variances = np.linalg.inv(columns.T @ columns).diagonal() * squares / (len(y) - len(coef))
    return coef, np.sqrt(variances)


def logistic_mixed_model(y, design, kinship):
    """Penalised quasi-likelihood with REML by Fisher scoring: the variance, P and y - mean."""
    eta, variance = np.full(len(y), special.logit(y.mean())), 0.1
    for _ in range(25):
        means = special.expit(eta)
        weights = means * (1 - means)
        working = eta + (y - means) / weights
        precision = projector(np.diag(1 / weights) + variance * kinship, design)
        solved, product = precision @ working, precision @ kinship
        eta = working - solved / weights
        variance += (solved @ kinship @ solved - np.trace(product)) / np.sum(product * product.T)
    return variance, precision, solved
