"""IHT as Chu et al. (2020) state it, on a dense matrix: the reference for the fast solver."""

import numpy as np
from scipy import special, stats

# The mean, its derivative divided by the variance, the information weight, and the log density.
FAMILIES = {
    "normal": (
        lambda eta: eta,
        lambda mean: 1.0,
        lambda mean: 1.0,
        lambda y, mean: stats.norm.logpdf(y, mean, np.sqrt(np.mean((y - mean) ** 2))),
    ),
    "bernoulli": (
        special.expit,
        lambda mean: 1.0,
        lambda mean: mean * (1 - mean),
        stats.bernoulli.logpmf,
    ),
    "poisson": (np.exp, lambda mean: 1.0, lambda mean: mean, stats.poisson.logpmf),
    "negative_binomial": (  # with r = 1
        np.exp,
        lambda mean: 1 / (1 + mean),
        lambda mean: mean / (1 + mean),
        lambda y, mean: stats.nbinom.logpmf(y, 1, 1 / (1 + mean)),
    ),
}


def keep_largest(effects, k):
    kept = np.zeros_like(effects)
    top = np.argsort(-np.abs(effects), kind="stable")[:k]
    kept[top] = effects[top]
    return kept


def textbook_iht(x, y, k, family="normal", *, start=None, project=keep_largest):
    """Return the best log-likelihood seen and its effects. ``start`` is (intercept, effects)."""
    inverse_link, residual_factor, weight, log_density = FAMILIES[family]
    if start is None:
        link = {"normal": float, "bernoulli": special.logit}.get(family, np.log)
        start = link(y.mean()), np.zeros(x.shape[1])
    intercept, effects = start

    def mean_of(intercept, effects):
        return inverse_link(intercept + x[:, effects != 0] @ effects[effects != 0])

    mean = mean_of(intercept, effects)
    loglik = log_density(y, mean).sum()
    best = loglik, effects
    for iteration in range(200):
        residuals = residual_factor(mean) * (y - mean)
        score, intercept_score = x.T @ residuals, residuals.sum()
        support = (effects if effects.any() else project(score, k)) != 0
        direction = intercept_score + x[:, support] @ score[support]
        step = score[support] @ score[support] + intercept_score**2
        step /= np.sum(weight(mean) * direction**2) + 1e-300
        for _ in range(4):
            trial = intercept + step * intercept_score, project(effects + step * score, k)
            mean = mean_of(*trial)
            if (trial_loglik := log_density(y, mean).sum()) >= loglik:
                break
            step /= 2
        change = np.abs(trial[1] - effects).max() / (1 + np.abs(effects).max())
        (intercept, effects), loglik = trial, trial_loglik
        if loglik > best[0]:
            best = loglik, effects
        if iteration >= 4 and change < 1e-5:
            break
    return best
