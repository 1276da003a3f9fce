"""Small studies for the tests and the benchmarks."""

import numpy as np
import pandas as pd

from genesieve.expression.inputs.dataset import Dataset, read_dataset
from genesieve.expression.inputs.samples import Samples
from genesieve.expression.plan import COLON
from genesieve.expression.simulate import simulate_experiment


def colon():
    return read_dataset(COLON / "matrix.tsv", COLON / "samples.tsv")


def experiment(seed=0, **options):
    return simulate_experiment(np.random.default_rng(seed), **options)


def views(values, design):
    return values[:, ~design.second], values[:, design.second]


def as_dataset(values, design):
    rows = np.arange(1, len(values) + 1)
    names = [f"s{column}" for column in range(values.shape[1])]
    genes = pd.DataFrame({"gene": [f"g{row}" for row in rows], "row": rows})
    return Dataset("matrix.tsv", values, genes, Samples(names, [], ("a", "b"), design, {}))


def oracle_input(folder, name):
    """Return the values and second-group mask behind the R outputs called `name`."""
    if name.startswith("colon"):
        values = pd.read_csv(folder / "colon_expression.csv", index_col=0).to_numpy()
        second = (pd.read_csv(folder / "colon_samples.csv")["group"] == "tumour").to_numpy()
        return np.log2(values) if name == "colon_log2" else values, second
    file, columns = {
        "sim": ("oracles/sim_input.csv", "^[ab]\\d"),
        "spike": ("golden_spike.csv", "^[CS]\\d"),
    }[name]
    frame = pd.read_csv(folder / file).filter(regex=columns)
    return frame.to_numpy(), frame.columns.str[0].isin(["b", "S"])
