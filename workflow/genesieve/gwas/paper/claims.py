"""What the MendelIHT tutorial says of one cohort, beside what a study measured."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from genesieve.results import Claim, verdict

NO_FALSE_POSITIVES = "Cross-validated IHT selects causal SNPs with no false positives"
CLOSE_ESTIMATES = 0.1  # relative error of the vector of estimates


def cohort_claims(curves: Mapping[str, pd.DataFrame], truth: pd.DataFrame | None) -> list[Claim]:
    """Return the claims that a study can test.

    `curves` has the cross-validation table of each fit of MendelIHT's model, and `truth` a
    simulation's effects.
    """
    sizes = [claim for name, curve in curves.items() for claim in _model_size(name, curve)]
    return sizes + (_recovery(truth) if curves and truth is not None else [])


def _model_size(name: str, curve: pd.DataFrame) -> list[Claim]:
    if curve.empty:
        return []
    claim = f"Cross-validation finds a best model size ({name})"
    best, largest = curve.loc[curve["chosen"], "k"].item(), curve["k"].max()
    measured = f"lowest held-out loss at k = {best}, of {curve['k'].min()} to {largest}"
    if best == largest:  # the path was too short to tell
        return []
    return [Claim(claim, measured, "reproduced", "larger models predict no better")]


def _recovery(truth: pd.DataFrame) -> list[Claim]:
    causal, selected = truth["true_beta"] != 0, truth["beta"] != 0
    found, missed = truth[causal & selected], truth[causal & ~selected]
    n_false = int((selected & ~causal).sum())
    counts = f"{len(found)} of {causal.sum()} causal SNPs and {n_false} others, on simulated data"
    found_nothing = found.empty and not missed.empty
    claims = [Claim(NO_FALSE_POSITIVES, counts, verdict(not (n_false or found_nothing)))]
    if len(found):
        error = np.linalg.norm(found["beta"] - found["true_beta"]) / np.linalg.norm(
            found["true_beta"]
        )
        claims.append(
            Claim(
                "The selected SNPs' effects are estimated closely",
                f"relative error {error:.1%}",
                verdict(float(error) < CLOSE_ESTIMATES),
                f"close is taken as under {CLOSE_ESTIMATES:.0%}",
            )
        )
    if len(found) and len(missed):
        largest, smallest = missed["true_beta"].abs().max(), found["true_beta"].abs().min()
        measured = f"largest missed effect {largest:.2f}, smallest found {smallest:.2f}"
        claims.append(
            Claim("Only the smallest effects are missed", measured, verdict(largest < smallest))
        )
    return claims
