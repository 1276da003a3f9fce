"""Maximum-likelihood estimation of the negative binomial's size r, with the means held fixed."""

from dataclasses import dataclass

import numpy as np
from scipy import special

R_METHODS = ("newton", "mm")
# At the upper bound the family is Poisson for any practical purpose.
LOG_R_BOUNDS = np.log(1e-4), np.log(1e6)
MAX_STEPS = 100
TOLERANCE = 1e-8  # of log-likelihood


@dataclass(frozen=True)
class SizeLikelihood:
    """The log-likelihood of r for ``y``, whose distinct ``values`` occur ``counts`` times."""

    y: np.ndarray
    means: np.ndarray
    values: np.ndarray
    counts: np.ndarray

    def maximise(self, r: float, method: str) -> float:
        """Climb from ``r`` in log r, which keeps r positive, until the likelihood stops rising."""
        log_r = np.log(r)
        height = self._loglik(log_r)
        for _ in range(MAX_STEPS):
            step = self._newton_step(log_r) if method == "newton" else self._mm_step(log_r, height)
            while (new_height := self._loglik(log_r + step)) < height and abs(step) > 1e-4:
                step /= 2
            if new_height < height + TOLERANCE:
                break
            log_r, height = np.clip(log_r + step, *LOG_R_BOUNDS), new_height
        return float(np.exp(log_r))

    def _loglik(self, log_r: float) -> float:
        r = np.exp(np.clip(log_r, *LOG_R_BOUNDS))
        rising = -special.betaln(self.values + 1, r) - np.log(self.values + r)
        rising -= self.values * np.log(r)
        return self.counts @ rising - (self.y + r) @ np.log1p(self.means / r)

    def _score_terms(self, r: float) -> tuple[float, float]:
        """The derivative in r is the first less the second; both are positive."""
        gain = self.counts @ (special.digamma(self.values + r) - special.digamma(r))
        loss = np.log1p(self.means / r) + (self.y - self.means) / (r + self.means)
        return gain, loss.sum()

    def _newton_step(self, log_r: float) -> float:
        r = np.exp(log_r)
        gain, loss = self._score_terms(r)
        second = self.counts @ (special.zeta(2, self.values + r) - special.zeta(2, r))
        second += ((self.means**2 / r + self.y) / (r + self.means) ** 2).sum()
        slope = r * (gain - loss)
        curvature = r * r * second + slope
        # Where the likelihood is not concave, Newton's step would point downhill.
        return np.clip(-slope / curvature, -2, 2) if curvature < 0 else 2 * np.sign(slope)

    def _mm_step(self, log_r: float, height: float) -> float:
        """The minorise-maximise update, doubled while that pays: alone it needs thousands."""
        gain, loss = self._score_terms(np.exp(log_r))
        # A shorter step would change the likelihood by less than its rounding error.
        step = np.copysign(max(abs(np.log(gain / loss)), 1e-3), gain - loss)
        while abs(step) < 1 and (doubled := self._loglik(log_r + 2 * step)) > height:
            step, height = 2 * step, doubled
        return step
