"""A generalised linear model for every SNP, fitted a block of SNPs at a time.

Nearly every SNP's fit lies close to the model without SNPs. So the covariates are made orthonormal,
and each SNP orthogonal to them, under that model's weights, and Newton's method takes the
covariates' block of the Hessian to stay the identity. This leaves its fixed point, the maximum of
the likelihood, unchanged, and cuts a step from n c² operations to n c. The few SNPs whose standard
error would feel the shortcut are finished one at a time.
"""

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.packed import CLASS_OF_CODE, decode
from genesieve.gwas.glm.dense import Doubles, NullModel, fit_null, fit_snp
from genesieve.gwas.glm.families import Family
from genesieve.gwas.marginal.linear import COLLINEAR_BELOW
from genesieve.threads import spans, thread_map

Singles = NDArray[np.float32]

BLOCK_SNPS, TILE_SAMPLES = 64, 2048  # fits the cache, yet threads seldom wait for the GIL
MAX_STEPS = 6
SETTLED = 1e-3  # a last step's change of the linear predictor; bounds twice the error of `se`
HARMLESS = 1e-4  # estimated relative error of a variance
CALLED = np.array([1, 1, 1, 0], np.float32)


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
    null = fit_null(y, basis, family, r)
    models = _SnpModels(genotypes, null)
    testable = np.flatnonzero(np.isfinite(models.effects))
    size = BLOCK_SNPS * max(1, TILE_SAMPLES // len(y))
    blocks = [testable[block] for block in spans(len(testable), size)]
    list(tqdm(thread_map(models.fit, blocks), "tests", len(blocks), delay=5, mininterval=5))

    pearson = np.sum(null.residuals**2 / null.weights) / (len(y) - basis.shape[1])
    dispersion = pearson if family.has_dispersion else 1.0
    if overdispersion and family.name in ("poisson", "negative_binomial"):
        dispersion = max(pearson, 1.0)
    errors = np.sqrt(dispersion * models.variances)
    return models.effects / genotypes.scales, errors / genotypes.scales, models.firth


class _SnpModels:
    """Each SNP's model eta = null eta + effect x + Z others, in single precision like PLINK 2's.

    Z is the null model's basis, and x the standardised SNP less Z times its `projections`.
    """

    def __init__(self, genotypes: Genotypes, null: NullModel) -> None:
        self.genotypes, self.null = genotypes, null
        self.y, self.basis = null.y.astype(np.float32), null.basis.astype(np.float32)
        self.predictors = np.vstack([null.basis.T, null.eta]).astype(np.float32)
        self.tables = genotypes.values.astype(np.float32).take(CLASS_OF_CODE, axis=1)
        self.call_rates = 1 - genotypes.counts[:, 3] / genotypes.n_samples
        self.total_weight = null.weights.sum()
        self.n_effective = self.total_weight**2 / np.sum(null.weights**2)
        # Makes changes of the linear predictor relative, for the links that have a scale.
        scale_free = null.family.link == "log" or null.family.name == "bernoulli"
        self.unit = 1.0 if scale_free else 1 / abs(null.eta).mean()
        # Under other links the steps shrink linearly, so the last says less about the next.
        canonical = (null.family.name, null.family.link) in (
            ("bernoulli", "logit"),
            ("poisson", "log"),
        )
        self.settled = SETTLED if canonical else SETTLED / 10
        self._take_first_step()

    @np.errstate(all="ignore")  # an overflow makes the SNP doubtful
    def fit(self, snps: NDArray[np.intp]) -> None:
        """Finish some SNPs' models, in place."""
        packed, doubtful = self.genotypes.rows(snps), np.zeros(len(snps), bool)
        active = np.arange(len(snps))
        for _ in range(MAX_STEPS):
            shift, error = self._step(snps[active], packed)
            doubtful[active] = ~(error < HARMLESS)
            moving = ~(shift < self.settled) & ~doubtful[active]
            active, packed = active[moving], packed[moving]
            packed.flags.writeable = False  # or `decode` would be compiled a second time
            if not len(active):
                break
        doubtful[active] = True
        for snp in snps[doubtful]:
            column = self.genotypes.dosages([snp])[:, 0] - self.genotypes.means[snp]
            fit = fit_snp(self.null, column / self.genotypes.scales[snp])
            self.effects[snp], self.variances[snp], self.firth[snp] = fit

    def _take_first_step(self) -> None:
        """From the null model, whose weights all SNPs share: so by matrix products."""
        genotypes, null = self.genotypes, self.null
        weighted = np.column_stack([null.basis * null.weights[:, None], null.residuals])
        products = genotypes.transpose_dot(weighted.astype(np.float32))
        squares = genotypes.weighted_squares(null.weights)
        self.projections = products[:, :-1]
        spread = squares - (self.projections**2).sum(axis=1)
        spread[spread <= 10 * COLLINEAR_BELOW * squares] = np.nan
        self.effects = (products[:, -1] / spread).astype(np.float64)
        self.variances = (1 / spread).astype(np.float64)
        self.firth = np.zeros(genotypes.n_snps, bool)
        # Leaving out the samples that miss a SNP moves the covariates' effects.
        self.others = np.zeros(self.projections.shape, np.float32)
        if (incomplete := self.call_rates < 1).any():
            scores = (null.basis * null.residuals[:, None]).astype(np.float32)
            lost = genotypes.subset(snps=incomplete).transpose_dot(scores, values=1 - CALLED)
            self.others[incomplete] = -lost / self.call_rates[incomplete, None]
            self.effects -= (self.projections * self.others).sum(axis=1) / spread

    def _step(self, snps: NDArray[np.intp], packed: NDArray[np.uint8]) -> tuple[Doubles, Doubles]:
        """Take a Newton step. Returns its size, and the variance's error from the shortcut."""
        along, spread, score, cross = self._sums(snps, packed)
        called = self.call_rates[snps]
        shared = (cross**2).sum(axis=1) / called
        step = (along - (cross * score).sum(axis=1) / called) / (spread - shared)
        others = (score - cross * step[:, None]) / called[:, None]
        self.effects[snps] += step
        self.others[snps] += others
        self.variances[snps] = 1 / (spread - shared)

        shift = 2 * abs(step) / self.genotypes.scales[snps]
        shift += np.sqrt((others**2).sum(axis=1) / self.total_weight)
        # The covariates' information moves by about this share, systematically and by chance.
        size = abs(self.effects[snps]) * self.unit
        drift = size**2 + (size + np.sqrt(1 - called)) / np.sqrt(self.n_effective)
        return shift * self.unit, abs(shared / spread) * drift

    def _sums(self, snps: NDArray[np.intp], packed: NDArray[np.uint8]) -> tuple[Doubles, ...]:
        """x'u, x'Wx, Z'u and Z'Wx of each SNP's model, for residuals u and weights W."""
        along, spread = np.zeros((2, len(snps)))
        score, cross = np.zeros((2, len(snps), self.basis.shape[1]))
        effects, projections = self.effects[snps, None].astype(np.float32), self.projections[snps]
        coef = np.column_stack([self.others[snps], np.ones(len(snps), np.float32)])
        tables, is_called = self.tables[snps], np.tile(CALLED[CLASS_OF_CODE], (len(snps), 1))
        incomplete = (self.call_rates[snps] < 1).any()
        for tile in spans(len(self.y), TILE_SAMPLES):
            x, called = np.empty((2, len(snps), tile.stop - tile.start), np.float32)
            decode(packed, tables, tile.start, x)
            x -= projections @ self.predictors[:-1, tile]
            eta = coef @ self.predictors[:, tile]
            eta += effects * x
            residuals, weights = self._working(eta, tile)
            if incomplete:
                decode(packed, is_called, tile.start, called)
                residuals *= called
                x *= called
            weights *= x
            along += np.vecdot(residuals, x)
            spread += np.vecdot(weights, x)
            score += residuals @ self.basis[tile]
            cross += weights @ self.basis[tile]
        return along, spread, score, cross

    def _working(self, eta: Singles, tile: slice) -> tuple[np.ndarray, np.ndarray]:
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
