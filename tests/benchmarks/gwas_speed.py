"""Cross-validated IHT against bigstatsr and abess, on the same files, folds and threads."""

import argparse
import json
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numba
import numpy as np
import pandas as pd
from bed_reader import to_bed

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.iht.estimators import IHT, IHTCV
from genesieve.gwas.simulate import simulate_genotypes, simulate_ld_genotypes, simulate_trait
from tests.benchmarks.harness import Measurement, best_time, publish

HERE = Path(__file__).parent
FAMILIES = ("normal", "bernoulli")
# Each peer's samples and SNPs, and the ratio wanted for each family.
CONTESTS = {"bigstatsr": (5000, 50_000, (5, 4)), "abess": (1000, 10_000, (5, 5))}
SCALING_TARGET = 1.7


class Cohort:
    """The tutorial's design: independent SNPs, ten of them with standard normal effects."""

    def __init__(self, prefix, n, p):
        self.prefix, self.n, self.size = prefix, n, f"{n:,} x {p:,}"
        genotypes = simulate_genotypes(n, p, seed=1)
        self.traits = {f: simulate_trait(genotypes, family=f, seed=2) for f in FAMILIES}
        self.folds = np.random.default_rng(3).permutation(n) % 5 + 1
        to_bed(f"{prefix}.bed", genotypes.dosages(dtype=np.float32), count_A1=False)
        self.packed = np.memmap(f"{prefix}.bed", np.uint8, "r", offset=3).reshape(p, -1)
        columns = {family: trait.y for family, trait in self.traits.items()}
        pd.DataFrame({**columns, "fold": self.folds}).to_csv(f"{prefix}.csv", index=False)

    def fit(self, family, covariates=None):
        model = IHTCV(20, cv=self.folds, family=family)
        return model.fit(Genotypes(self.packed, self.n), self.traits[family].y, covariates)

    def describe(self, family, seconds, selected):
        true = len(np.intersect1d(selected, self.traits[family].causal))
        return f"{seconds:.3g} s; {true} true, {len(selected) - true} false"


def run_peer(command, cohort, family, threads):
    # bigsnpr queries Slurm if it finds scontrol, so the peers get a PATH without it.
    with tempfile.TemporaryDirectory() as tools:
        for tool in Path("/usr/bin").iterdir():
            if tool.name != "scontrol":
                (Path(tools) / tool.name).symlink_to(tool)
        path = os.pathsep.join([str(Path(command[0]).parent), tools])
        limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
        result = subprocess.run(
            [*command, cohort.prefix, family, str(threads)],
            env={**os.environ, **limits, "PATH": path},
            stdout=subprocess.PIPE,
            check=True,
        )
    return json.loads(result.stdout.splitlines()[-1])


def timed(function, threads, repeats=7):
    numba.set_num_threads(threads)
    return best_time(function, repeats)


def contest(peer, command, cohort, versions):
    for family, target in zip(FAMILIES, CONTESTS[peer][2], strict=True):
        for threads in (1, 2):
            seconds, fit = timed(partial(cohort.fit, family), threads)
            theirs = run_peer(command, cohort, family, threads)
            versions[peer], ratio = theirs["version"], theirs["seconds"] / seconds
            yield Measurement(
                f"{cohort.size}, {family}, {threads} thread{'s' * (threads - 1)}",
                cohort.describe(family, seconds, fit.support_),
                f"{peer}: {cohort.describe(family, theirs['seconds'], theirs['selected'])}",
                ratio,
                f"{target}x",
                ratio >= target,
            )


def scaling(what, function, repeats):
    # Alternating spreads a shared machine's slow spells over both.
    rounds = [[timed(function, threads, 1)[0] for threads in (1, 2)] for _ in range(repeats)]
    one, two = np.min(rounds, axis=0)
    return Measurement(
        f"{what}: 2 threads against 1",
        f"{two:.3g} s",
        f"1 thread: {one:.3g} s; ratio {one / two:.2f}",
        one / two,
        f"{SCALING_TARGET}x",
        one / two >= SCALING_TARGET,
    )


def without_peers(cohort):
    covariates = np.random.default_rng(4).normal(size=(cohort.n, 12))
    for family in FAMILIES:
        yield scaling(f"{cohort.size}, {family}", partial(cohort.fit, family), 15)
    for family in FAMILIES:
        seconds, _ = timed(partial(cohort.fit, family, covariates), 2, 3)
        yield Measurement(f"{cohort.size}, {family}, 12 covariates, 2 threads", f"{seconds:.3g} s")
    linked = simulate_ld_genotypes(20_000, 100_000, seed=1)
    for family in FAMILIES:
        y = simulate_trait(linked, family=family, seed=2).y
        fit = partial(IHTCV(20, family=family).fit, linked, y)
        yield scaling(f"20,000 x 100,000 with LD, {family}", fit, 4)
    y = simulate_trait(linked, k=1000, seed=2).y
    seconds, _ = timed(partial(IHT(1000).fit, linked, y), 2, 1)
    yield Measurement("20,000 x 100,000 with LD, one fit of k = 1,000", f"{seconds:.3g} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default=os.environ.get("GWAS_PEER_RSCRIPT"))
    parser.add_argument("--python", default=os.environ.get("GWAS_PEER_PYTHON"))
    options = parser.parse_args()
    if not (options.rscript and options.python):
        parser.error("install the peers as docs/benchmarks/gwas_speed.md says, and name them")
    commands = {
        "bigstatsr": [options.rscript, HERE / "gwas_peer_bigstatsr.R"],
        "abess": [options.python, HERE / "gwas_peer_abess.py"],
    }
    measurements, versions = [], {"numba": numba.__version__}
    with tempfile.TemporaryDirectory() as folder:
        cohorts = {peer: Cohort(f"{folder}/{peer}", n, p) for peer, (n, p, _) in CONTESTS.items()}
        for peer, cohort in cohorts.items():
            measurements += contest(peer, commands[peer], cohort, versions)
        measurements += without_peers(cohorts["bigstatsr"])
    publish(
        "gwas_speed",
        "GWAS: speed of cross-validated IHT, on simulated data",
        measurements,
        method="""
Samples x SNPs, ten of them causal; 5 folds shared with the peer, k up to 20, and the final fit.
bigstatsr fits its default lasso path, and abess the same sizes as IHT. Times are wall clock:
genesieve's best of several, from a memory-mapped .bed file, allele counts included and
compilation not; the peer's single run, after it has loaded and converted the genotypes.

The peers need environments of their own:

```sh
micromamba create -p ~/peers/r -c conda-forge r-bigstatsr=1.6.2 r-bigsnpr=1.12.21
python3.11 -m venv ~/peers/abess && ~/peers/abess/bin/pip install abess==0.4.11 bed-reader
export GWAS_PEER_RSCRIPT=~/peers/r/bin/Rscript GWAS_PEER_PYTHON=~/peers/abess/bin/python
```
""",
        versions=versions,
    )


if __name__ == "__main__":
    main()
