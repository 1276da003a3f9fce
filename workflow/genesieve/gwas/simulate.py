"""Seeded simulators of genotypes and traits with known effects, after those of MendelIHT."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from genesieve.errors import InputError
from genesieve.gwas.genotypes.arguments import as_packed, finite_rows, whole_number
from genesieve.gwas.genotypes.dosages import encode
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.packed import CODES, pack
from genesieve.gwas.glm.families import Family
from genesieve.threads import spans, thread_each

Seed = int | np.random.Generator

GENOTYPES_PER_TASK = 2_000_000
MAX_REDRAWS = 1000
MAX_COUNT_MEAN = 20.0  # the original's cap, against exp() of a rare allele's large effect


@dataclass(frozen=True)
class SimulatedTrait:
    y: np.ndarray  # (n,)
    effects: np.ndarray  # (p,) per standard deviation

    @property
    def causal(self) -> np.ndarray:
        return np.flatnonzero(self.effects)


@dataclass(frozen=True)
class SimulatedTraits:
    y: np.ndarray  # (n, traits)
    effects: np.ndarray  # (traits, p)
    covariance: np.ndarray  # of the noise


def simulate_genotypes(
    n: int,
    p: int,
    *,
    seed: Seed,
    frequencies: ArrayLike | None = None,
    min_minor_alleles: int = 5,
    out: np.ndarray | None = None,
) -> Genotypes:
    """Independent SNPs in Hardy-Weinberg equilibrium, with frequencies from U(0, 0.5) or given.

    A SNP is drawn again until it has more than ``min_minor_alleles``. ``out`` is a
    (p, ceil(n / 4)) uint8 array to fill, such as the memory map of a new .bed file.
    """
    given = None if frequencies is None else _one_or_each(frequencies, "frequencies", p, "SNPs")
    if given is not None and not ((given >= 0) & (given <= 1)).all():
        raise InputError("frequencies must lie between 0 and 1.")

    def draw(rng: np.random.Generator, snps: slice) -> np.ndarray:
        alleles = np.empty((snps.stop - snps.start, 2 * n), bool)
        pending = np.arange(len(alleles))
        for _ in range(MAX_REDRAWS):
            chances = rng.uniform(0, 0.5, len(pending)) if given is None else given[snps][pending]
            drawn = rng.random((len(pending), 2 * n), np.float32) < np.float32(chances[:, None])
            alleles[pending] = drawn
            copies = np.count_nonzero(drawn, axis=1)
            pending = pending[np.minimum(copies, 2 * n - copies) <= min_minor_alleles]
            if len(pending) == 0:
                return np.packbits(alleles, axis=1, bitorder="little")
        raise InputError(
            f"{n} samples are too few for more than {min_minor_alleles} minor alleles at each SNP."
        )

    return _fill(draw, n, p, block_length=1, seed=seed, out=out)


def simulate_ld_genotypes(
    n: int,
    p: int,
    *,
    seed: Seed,
    block_length: int = 20,
    haplotypes: int = 20,
    stay: float = 0.75,
    sibships: int = 0,
    out: np.ndarray | None = None,
) -> Genotypes:
    """Independent blocks of linked SNPs: in each, a sample draws two from a pool of haplotypes.

    Along a haplotype an allele repeats the one before with probability ``stay``, so neighbours
    have a correlation of about ``2 * stay - 1``. The last block may be shorter. The first
    samples form ``sibships`` of four, who inherit each block from their two parents.
    """
    if block_length < 1 or not 2 <= haplotypes <= 256 or not 0 <= stay <= 1:
        raise InputError("LD blocks need a length, 2 to 256 haplotypes, and stay from 0 to 1.")
    if not 0 <= 4 * sibships <= n:
        raise InputError(f"{n} samples can hold 0 to {n // 4} sibships of four, not {sibships}.")

    def draw(rng: np.random.Generator, snps: slice) -> np.ndarray:
        alleles = np.empty((snps.stop - snps.start, -(-n // 4)), np.uint8)
        for block in spans(len(alleles), block_length):
            pool = _haplotype_pool(rng, haplotypes, block.stop - block.start, stay)
            drawn = rng.integers(haplotypes, size=2 * n, dtype=np.uint8)
            if sibships:  # by family, child and parent; the first two draws stand for the parents'
                children = drawn[: 8 * sibships].reshape(sibships, 4, 2)
                strands = rng.integers(2, size=children.shape, dtype=bool)
                children[:] = np.where(strands, children[:, :1], children[:, 1:2])
            is_copy_of = drawn == np.arange(haplotypes, dtype=np.uint8)[:, None]
            copies = np.packbits(is_copy_of, axis=1, bitorder="little")
            for row, carriers in zip(alleles[block], pool.T, strict=True):
                np.bitwise_or.reduce(copies[carriers], out=row)
        return alleles

    return _fill(draw, n, p, block_length=block_length, seed=seed, out=out)


def correlate_snps(
    genotypes: Genotypes, source: int, targets: ArrayLike, *, rho: float, seed: Seed
) -> Genotypes:
    """A copy in which each call of the ``targets`` is the ``source`` SNP's with probability rho."""
    dosages = genotypes.dosages(np.append(source, targets)).T
    copied = np.random.default_rng(seed).random(dosages[1:].shape) < rho
    mixed, packed = np.where(copied, dosages[0], dosages[1:]), genotypes.rows().copy()
    classes = np.nan_to_num(mixed, nan=3).astype(np.uint8)
    packed[np.atleast_1d(targets)] = (
        encode(mixed) if genotypes.has_dosages else pack(CODES[classes])
    )
    result = Genotypes(packed, genotypes.n_samples, snps=genotypes.snps, samples=genotypes.samples)
    return result.recode(genotypes.coding, flipped=genotypes.flipped)


def simulate_trait(
    genotypes: Genotypes | ArrayLike,
    *,
    seed: Seed,
    k: int = 10,
    effects: np.ndarray | None = None,
    family: str = "normal",
    link: str | None = None,
    offset: ArrayLike = 0.0,
    r: float = 10.0,
) -> SimulatedTrait:
    """A trait with the linear predictor Xb + ``offset``, for given ``effects`` or ``k`` drawn.

    Drawn effects are normal, with standard deviation 1, or 0.3 for the positive families. Noise
    has variance 1 (normal), shape 1 (gamma, inverse Gaussian) or size ``r`` (negative binomial).
    The mean of a count is capped at 20.
    """
    rng, model = np.random.default_rng(seed), Family.named(family, link)
    genotypes = as_packed(genotypes)
    if effects is None:
        effects = np.zeros(genotypes.n_snps)
        spread = 1.0 if family in ("normal", "bernoulli") else 0.3
        sizes = rng.normal(0, spread, whole_number(k, "k"))
        effects[_distinct(rng, genotypes.n_snps, k)] = sizes
    effects = finite_rows(effects, "effects", genotypes.n_snps, "SNPs")
    eta = genotypes.dot(effects) + _one_or_each(offset, "offset", genotypes.n_samples, "samples")
    if model.needs_positive_predictor and eta.min() <= 0:
        raise InputError(
            f"The {model.link} link needs an offset that keeps the predictor positive."
        )
    mean = model.mean(eta)
    capped = np.minimum(mean, MAX_COUNT_MEAN)
    draw = {
        "normal": lambda: rng.normal(mean),
        "bernoulli": lambda: rng.random(len(mean)) < mean,
        "poisson": lambda: rng.poisson(capped),
        "negative_binomial": lambda: rng.negative_binomial(r, r / (r + capped)),
        "gamma": lambda: rng.exponential(mean),
        "inverse_gaussian": lambda: rng.wald(mean, 1.0),
    }[family]
    return SimulatedTrait(np.asarray(draw(), np.float64), effects)


def simulate_traits(
    genotypes: Genotypes, *, seed: Seed, k: int, traits: int, shared: int = 0
) -> SimulatedTraits:
    """Correlated normal traits with ``k`` standard normal effects in all.

    ``shared`` SNPs act on every trait, and so use up ``shared * traits`` of the effects. The
    noise has a random covariance with eigenvalues from 1 to 10.
    """
    rng, single = np.random.default_rng(seed), k - shared * traits
    if single < 0:
        raise InputError(f"{shared} SNPs shared by {traits} traits are more than k = {k} effects.")
    snps = _distinct(rng, genotypes.n_snps, shared + single)
    effects = np.zeros((traits, genotypes.n_snps))
    effects[:, snps[:shared]] = rng.normal(size=(traits, shared))
    effects[rng.integers(traits, size=single), snps[shared:]] = rng.normal(size=single)
    root = np.linalg.qr(rng.normal(size=(traits, traits))).Q * rng.uniform(1, 10**0.5, traits)
    noise = rng.normal(size=(genotypes.n_samples, traits)) @ root.T
    return SimulatedTraits(genotypes.dot(effects.T) + noise, effects, root @ root.T)


def grouped_effects(
    p: int, *, seed: Seed, block_length: int = 20
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tutorial's third example: five blocks with 1 to 5 effects of +0.2 or -0.2.

    Returns the (p,) effects, each SNP's block, and each block's k under perfect information:
    its number of effects, or 1 if it has none.
    """
    if block_length < 5 or p < 5 * block_length:
        raise InputError("Grouped effects need five blocks of at least five SNPs.")
    rng, effects, groups = np.random.default_rng(seed), np.zeros(p), np.arange(p) // block_length
    capacities = np.ones(groups[-1] + 1, int)
    for count, block in enumerate(_distinct(rng, p // block_length, 5), start=1):
        snps = block * block_length + _distinct(rng, block_length, count)
        effects[snps], capacities[block] = rng.choice([-0.2, 0.2], count), count
    return effects, groups, capacities


def _fill(
    draw: Callable[[np.random.Generator, slice], np.ndarray],
    n: int,
    p: int,
    *,
    block_length: int,
    seed: Seed,
    out: np.ndarray | None,
) -> Genotypes:
    """Store what ``draw`` gives for each run of blocks: two bits per sample, one per allele."""
    n, p = whole_number(n, "n", least=1), whole_number(p, "p")
    packed = np.empty((p, -(-n // 4)), np.uint8) if out is None else out
    tasks = spans(p, block_length * max(1, GENOTYPES_PER_TASK // (n * block_length)))

    def store(task: tuple[np.random.Generator, slice]) -> None:
        alleles = draw(*task)
        first, second = alleles & 0x55, alleles >> 1 & 0x55
        packed[task[1]] = (first | second) * 2 | first & second

    thread_each(store, zip(np.random.default_rng(seed).spawn(len(tasks)), tasks, strict=True))
    return Genotypes(packed, n)


def _haplotype_pool(rng: np.random.Generator, count: int, length: int, stay: float) -> np.ndarray:
    """(count, length) Markov chains of alleles, none of them all zero."""
    pool = np.zeros((count, length), bool)
    while (empty := ~pool.any(axis=1)).any():
        keep_chance = np.append(0.5, np.full(length - 1, stay))
        flips = rng.random((np.count_nonzero(empty), length)) >= keep_chance
        pool[empty] = np.logical_xor.accumulate(flips, axis=1)
    return pool


def _one_or_each(values: ArrayLike, name: str, length: int, unit: str) -> np.ndarray:
    each = np.resize(values, length) if np.size(values) == 1 else values
    return finite_rows(each, name, length, unit)


def _distinct(rng: np.random.Generator, population: int, count: int) -> np.ndarray:
    if count > population:
        raise InputError(f"Cannot choose {count} causal SNPs among {population}.")
    return rng.choice(population, count, replace=False)
