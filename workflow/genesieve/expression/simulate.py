"""Simulated expression data with known truth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.design import Design
from genesieve.genes.simulated import name_genes

# The paper says only that means lie "in (3, 5)". These are four readings of that.
READINGS = {
    "U": "all means uniform on 3 to 5",
    "F": "unchanged genes all at 3",
    "M": "unchanged genes uniform on 3 to 5",
    "T": "unchanged genes at 3 or 5",
}
NOISES = {
    "normal": "normal, variance 0.1",
    "scaled_t": "t (10 df), variance 0.1",
    "t": "t (10 df), unscaled",
}
_PAPER_VARIANCE = 0.1
_T_DF = 10


@dataclass(frozen=True)
class Simulated:
    """A (genes, samples) matrix, its design, and which genes changed."""

    values: np.ndarray
    design: Design
    changed: np.ndarray
    genes: Sequence[str] = ()

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        """Return the matrix, the sample sheet and the truth, as a user would supply them."""
        genes = self.genes or [f"simulated_{row + 1:05}" for row in range(len(self.values))]
        names = [f"sample_{column + 1:03}" for column in range(self.values.shape[1])]
        matrix = pd.DataFrame(self.values, pd.Index(genes, name="gene"), names).reset_index()
        groups = np.where(self.design.second, "treated", "control")
        sheet = pd.DataFrame({"sample": names, "group": groups})
        if self.design.is_paired:
            sheet["patient"] = self.design.block + 1
        return matrix, sheet, pd.DataFrame({"gene": genes, "changed": self.changed.astype(int)})


def simulate_paper(
    generator: np.random.Generator,
    *,
    reading: str,
    noise: str,
    samples: int,
    changed: float,
    genes: int = 1000,
) -> Simulated:
    """Return a draw from the paper's one-way model, with `samples` in each group."""
    truth = generator.permutation(genes) < round(changed * genes)
    first = {
        "U": generator.uniform(3, 5, genes),
        "F": np.full(genes, 3.0),
        "M": generator.uniform(3, 5, genes),
        "T": generator.choice([3.0, 5.0], genes),
    }[reading]
    second = first.copy()
    if reading == "U":
        second[truth] = generator.uniform(3, 5, truth.sum())
    else:
        first[truth] = np.resize([3.0, 5.0], truth.sum())
        second[truth] = 8 - first[truth]

    shape = (genes, 2 * samples)
    if noise == "normal":
        errors = generator.normal(0, np.sqrt(_PAPER_VARIANCE), shape)
    else:
        errors = generator.standard_t(_T_DF, shape)
        if noise == "scaled_t":
            errors *= np.sqrt(_PAPER_VARIANCE * (_T_DF - 2) / _T_DF)
    means = np.repeat(np.column_stack([first, second]), samples, axis=1)
    return Simulated(means + errors, Design.of(np.arange(2 * samples) >= samples), truth)


def simulate_experiment(
    generator: np.random.Generator,
    *,
    genes: int = 2000,
    samples: Sequence[int] = (12, 12),
    changed: float = 0.05,
    up: float = 0.5,
    spread_ratio: float = 1.0,
    paired: bool = False,
    counts: bool = False,
    planted: Sequence[str] = (),
) -> Simulated:
    """Return log2 intensities or read counts with the nuisances of a real experiment.

    Genes differ in level and variance, and samples in brightness or depth. A share `changed` of
    the genes moves by 0.5 to 2 log2 units, a share `up` of those upwards. The second group's noise
    is `spread_ratio` times the first's. The genes whose changes are clearest take the names in
    `planted`.
    """
    if paired and samples[0] != samples[1]:
        raise InputError(f"Paired groups must be of one size, not {samples[0]} and {samples[1]}.")
    second = np.arange(sum(samples)) >= samples[0]
    patients = np.arange(len(second)) % samples[0] if paired else None
    truth = generator.permutation(genes) < round(changed * genes)
    effect = (
        truth * generator.uniform(0.5, 2, genes) * np.where(generator.random(genes) < up, 1, -1)
    )
    spread = np.sqrt(0.4 / generator.chisquare(6, (genes, 1)))
    noise = generator.normal(size=(genes, len(second))) * np.where(second, spread_ratio, 1)
    if patients is not None:
        noise += 2 * generator.normal(size=(genes, samples[0]))[:, patients]
    level = generator.normal(5, 2.5, (genes, 1)) if counts else generator.normal(8, 1.5, (genes, 1))
    brightness = generator.normal(0, 0.5, len(second))
    logs = level + np.outer(effect, second) + spread * noise + brightness
    values = generator.poisson(2**logs).astype(float) if counts else logs
    noise_of_gene = np.sqrt(spread**2 + counts * 2.0 ** (1 - level))[:, 0]
    names = name_genes(effect / noise_of_gene, planted, generator) if planted else ()
    return Simulated(values, Design.of(second, patients), truth, names)
