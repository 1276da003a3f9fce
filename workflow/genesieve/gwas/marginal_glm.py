"""A generalised linear model for every SNP, fitted a block of SNPs at a time.

Nearly every SNP's fit lies close to the model without SNPs. So the covariates are made orthonormal,
and each SNP orthogonal to them, under that model's weights, and Newton's method takes the
covariates' block of the Hessian to stay the identity. This leaves its fixed point, the maximum of
the likelihood, unchanged, and cuts a step from n c² operations to n c. The few SNPs whose standard
error would feel the shortcut are finished one at a time.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from genesieve.errors import InputError
from genesieve.gwas.families import Family
from genesieve.gwas.genotypes import Genotypes
from genesieve.gwas.marginal_linear import COLLINEAR_BELOW
from genesieve.gwas.negative_binomial import SizeLikelihood
from genesieve.gwas.threads import spans, thread_map

Doubles, Singles = NDArray[np.float64], NDArray[np.float32]

BLOCK_SNPS, TILE_SAMPLES = 64, 1024
BLOCK_STEPS, EXACT_STEPS, MAX_HALVINGS = 6, 50, 30
SETTLED = 1e-3  # a last step's change of the linear predictor; bounds twice the error of `se`
HARMLESS = 1e-4  # estimated relative error of a variance
SEPARATED = 1e4  # a variance that grew this much belongs to an estimate on its way to infinity


class Fit(NamedTuple):
    coef: Doubles
    covariance: Doubles
    converged: bool


@dataclass(frozen=True)
class NullModel:
    """The fit without SNPs. `basis` (n, c) is orthonormal under its `weights`."""

    family: Family
    r: float
    y: Doubles
    eta: Doubles
    residuals: Doubles
    weights: Doubles
    basis: Doubles


def glm_effects(
    genotypes: Genotypes,
    y: Doubles,
    basis: Doubles,
    family: Family,
    *,
    r: float | None,
    overdispersion: bool,
) -> tuple[Doubles, Doubles, NDArray[np.bool_]]:
    """Each SNP's effect, its standard error, and whether it needed Firth's penalty."""
    null = _fit_null(y, basis, family, r)
    tester = _BlockTester(null)
    varies = np.flatnonzero((genotypes.counts[:, :3] > 0).sum(axis=1) > 1)
    blocks = [varies[block] for block in spans(len(varies), BLOCK_SNPS)]
    fits = thread_map(lambda snps: tester.test(genotypes, snps), blocks)
    table = np.full((genotypes.n_snps, 3), np.nan)
    for fit, snps in zip(
        tqdm(fits, "tests", len(blocks), delay=5, mininterval=5), blocks, strict=True
    ):
        table[snps] = fit

    pearson = np.sum(null.residuals**2 / null.weights) / (len(y) - basis.shape[1])
    is_count = family.name in ("poisson", "negative_binomial")
    dispersion = pearson if family.has_dispersion else 1.0
    dispersion = max(pearson, 1.0) if is_count and overdispersion else dispersion
    beta, variance, firth = table.T
    return beta / genotypes.scales, np.sqrt(dispersion * variance) / genotypes.scales, firth == 1


def _fit_null(y: Doubles, basis: Doubles, family: Family, r: float | None) -> NullModel:
    estimate_r = family.name == "negative_binomial" and r is None
    size = float(r or 1)
    eta = np.full(len(y), family.linear_predictor(y.mean()))
    for _ in range(EXACT_STEPS):
        # Converged or not: a category without cases drifts for ever, and does no harm.
        eta = eta + basis @ _fit_exactly(family, size, y, basis, eta).coef
        if not estimate_r:
            break
        sizes = SizeLikelihood(y, family.mean(eta), *np.unique(y, return_counts=True))
        previous, size = size, sizes.maximise(size, "newton")
        if abs(size / previous - 1) < 1e-6:
            break
    residuals, weights, *_ = family.evaluate(y, eta, np.ones(len(y), bool), size)
    if family.name == "bernoulli" and abs(y - family.mean(eta)).max() < 1e-3:
        raise InputError("The covariates separate cases from controls entirely")
    information, directions = np.linalg.eigh(basis.T * weights @ basis)
    informed = information > 1e-9 * information[-1]
    whitened = basis @ (directions[:, informed] / np.sqrt(information[informed]))
    return NullModel(family, size, y, eta, residuals, weights, whitened)


class _BlockTester:
    """Holds the null model in single precision, as PLINK 2 computes."""

    def __init__(self, null: NullModel) -> None:
        self.null = null
        self.y, self.basis, self.residuals, self.weights = (
            array.astype(np.float32) for array in (null.y, null.basis, null.residuals, null.weights)
        )
        self.weighted_basis = self.basis * self.weights[:, None]
        self.n_effective = null.weights.sum() ** 2 / np.sum(null.weights**2)
        self.predictors = np.vstack([null.basis.T, null.eta]).astype(np.float32)

    def test(self, genotypes: Genotypes, snps: NDArray[np.intp]) -> Doubles:
        """(snps, 3) effect of the standardised SNP, its variance, and whether it is Firth's."""
        x, called = self._orthogonal_snps(genotypes, snps)
        along, spread = np.zeros((2, len(snps)))
        for tile in spans(x.shape[1], TILE_SAMPLES):
            along += x[:, tile] @ self.residuals[tile]
            spread += np.square(x[:, tile]) @ self.weights[tile]
        # The last coefficient is the null model's linear predictor, as an offset.
        coef = np.tile(np.eye(len(self.predictors))[-1], (len(snps), 1))
        table = np.column_stack([along / spread, 1 / spread, np.zeros(len(snps))])
        table[spread < COLLINEAR_BELOW * self.weights.sum()] = np.nan
        doubtful = np.zeros(len(snps), bool)
        reach = 2 / genotypes.scales[snps]
        call_rate = 1 - genotypes.counts[snps, 3] / genotypes.n_samples

        active = np.flatnonzero(np.isfinite(table[:, 0]))
        for _ in range(BLOCK_STEPS):
            rows = slice(None) if len(active) == len(snps) else active
            sums = self._sums(
                x[rows], called if called is None else called[rows], coef[rows], table[rows, 0]
            )
            along, spread, score, cross = sums
            score /= call_rate[rows, None]
            shared = (cross**2).sum(axis=1) / call_rate[rows]
            step = (along - (cross * score).sum(axis=1)) / (spread - shared)
            others = score - cross * (step / call_rate[rows])[:, None]
            table[rows, 0] += step
            table[rows, 1] = 1 / (spread - shared)
            coef[rows, :-1] += others
            shift = abs(step) * reach[rows] + np.sqrt((others**2).sum(axis=1) / self.weights.sum())
            # The covariates' information moves by about this share; missing calls, more by chance.
            size = abs(table[rows, 0]) * self._predictor_unit
            drift = size**2 + (size + np.sqrt(1 - call_rate[rows])) / np.sqrt(self.n_effective)
            doubtful[rows] = ~(abs(shared / spread) * drift < HARMLESS)
            active = active[~(shift * self._predictor_unit < SETTLED) & ~doubtful[rows]]
            if not len(active):
                break
        doubtful[active] = True
        for row in np.flatnonzero(doubtful):
            table[row] = self._test_exactly(x[row], slice(None) if called is None else called[row])
        return table

    @property
    def _predictor_unit(self) -> float:
        """Makes changes of the linear predictor relative, for links that have a scale."""
        if self.null.family.link == "log" or self.null.family.name == "bernoulli":
            return 1.0
        return float(1 / abs(self.null.eta[0]))

    def _orthogonal_snps(
        self, genotypes: Genotypes, snps: NDArray[np.intp]
    ) -> tuple[Singles, NDArray[np.bool_] | None]:
        """(snps, n) SNPs less their projections on the covariates, and which calls exist."""
        x = genotypes.columns(snps, dtype=np.float32).T
        projections = x @ self.weighted_basis
        called = None
        if genotypes.counts[snps, 3].any():
            dosages = genotypes.dosages(snps, dtype=np.float32).T
            called = dosages == dosages
        for tile in spans(x.shape[1], TILE_SAMPLES):
            x[:, tile] -= projections @ self.predictors[:-1, tile]
            if called is not None:
                x[:, tile] *= called[:, tile]
        return x, called

    def _sums(
        self, x: Singles, called: NDArray[np.bool_] | None, coef: Doubles, effects: Doubles
    ) -> tuple[Doubles, Doubles, Doubles, Doubles]:
        """x'u, x'Wx, Z'u and Z'Wx of each SNP's model, for residuals u and weights W."""
        along, spread = np.zeros((2, len(x)))
        score, cross = np.zeros((2, len(x), self.basis.shape[1]))
        single_coef, single_effects = coef.astype(np.float32), effects.astype(np.float32)[:, None]
        for tile in spans(x.shape[1], TILE_SAMPLES):
            snps = x[:, tile]
            eta = single_coef @ self.predictors[:, tile]
            eta += single_effects * snps
            residuals, weights = self._working(eta, tile)
            if called is not None:
                residuals *= called[:, tile]
            weights *= snps
            along += np.vecdot(residuals, snps)
            spread += np.vecdot(weights, snps)
            score += residuals @ self.basis[tile]
            cross += weights @ self.basis[tile]
        return along, spread, score, cross

    def _working(self, eta: Singles, tile: slice) -> tuple[Singles, Singles]:
        """Residuals and weights; for the usual links by SIMD, which `Family.evaluate` lacks."""
        family, y = self.null.family, self.y[tile]
        if family.link == "logit":
            odds = np.exp(eta, out=eta)
            complement = np.reciprocal(odds + 1)
            means = np.multiply(odds, complement, out=odds)
            return y - means, np.multiply(means, complement, out=complement)
        if family.link == "log" and family.name in ("poisson", "negative_binomial"):
            means = np.exp(eta, out=eta)
            shrink = 1 if family.name == "poisson" else 1 / (1 + means / np.float32(self.null.r))
            return (y - means) * shrink, means * shrink
        responses, everyone = np.tile(self.null.y[tile], len(eta)), np.ones(eta.size, bool)
        residuals, weights, *_ = family.evaluate(
            responses, eta.ravel().astype(float), everyone, self.null.r
        )
        return residuals.reshape(eta.shape).astype(np.float32), weights.reshape(eta.shape).astype(
            np.float32
        )

    def _test_exactly(self, x: Singles, called: slice | NDArray[np.bool_]) -> tuple[float, ...]:
        null = self.null
        design = np.column_stack([null.basis, x / np.sqrt(x * x @ null.weights)])[called]
        y, offset = null.y[called], null.eta[called]
        fit = _fit_exactly(null.family, null.r, y, design, offset)
        firth = not fit.converged and null.family.link == "logit"
        if firth:
            fit = _fit_exactly(null.family, null.r, y, design, offset, firth=True)
        unit = 1 / np.sqrt(x * x @ null.weights)
        if not fit.converged:
            return np.nan, np.nan, False
        return fit.coef[-1] * unit, fit.covariance[-1, -1] * unit**2, firth


def _fit_exactly(
    family: Family, r: float, y: Doubles, design: Doubles, offset: Doubles, *, firth: bool = False
) -> Fit:
    """Fisher scoring from zero; `converged` concerns the last column, of unit information at zero.

    With `firth`, the logistic likelihood is penalised by Jeffreys's prior (Firth 1993).
    """
    everyone = np.ones(len(y), bool)
    coef = np.zeros(design.shape[1])
    residuals, weights, _, deviance, _ = family.evaluate(y, offset, everyone, r)
    for _ in range(EXACT_STEPS):
        covariance = curvature = _inverse(design.T * weights @ design)
        if firth:
            leverages = weights * np.vecdot(design @ covariance, design)
            residuals = residuals + leverages * (0.5 - (y - residuals))
            curvature = _inverse(design.T * (weights * (1 + leverages)) @ design)
        score = design.T @ residuals
        step = curvature @ score
        if step @ score < 1e-12 * deviance / len(y):
            return Fit(coef + step, covariance, covariance[-1, -1] < SEPARATED)
        for _ in range(MAX_HALVINGS):
            residuals, weights, _, trial, _ = family.evaluate(
                y, offset + design @ (coef + step), everyone, r
            )
            if trial <= deviance * (1 + 1e-12) or (firth and abs(design @ step).max() < 5):
                break
            step /= 2
        coef, deviance = coef + step, trial
    return Fit(coef, covariance, False)


def _inverse(information: Doubles) -> Doubles:
    """The ridge lets a category vanish with the samples that miss a SNP."""
    ridge = 1e-13 * information.diagonal().max()
    return np.linalg.inv(information + ridge * np.eye(len(information)))
