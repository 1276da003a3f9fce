"""Slow, plain counterparts of the PMI code, for tests and benchmarks."""

import math
import re
from itertools import combinations

import numpy as np
import pandas as pd

from genesieve.literature.simulate import RESIDUES


def brute_force_pmi(variants, documents):
    """Test every pair against every document, each given as the set of variants that it names."""
    pairs = {}
    for a, b in combinations(sorted(variants), 2):
        n_a, n_b = (sum(variant in document for document in documents) for variant in (a, b))
        if n_ab := sum(a in document and b in document for document in documents):
            n = len(documents)
            pairs[a, b] = (n_a, n_b, n_ab, n, math.log10(n_ab * n / (n_a * n_b)))
    return pairs


def as_pairs(table):
    """A PMI table in the form that `brute_force_pmi` gives."""
    columns = ["variant_a", "variant_b", "n_a", "n_b", "n_ab", "n_documents", "pmi"]
    return {(a, b): tuple(counts) for a, b, *counts in table[columns].itertuples(index=False)}


def read_cbl(shared):
    """The point mutations of the 25 real CBL rows, and for each row its text and those it names."""
    folder = shared / "data" / "literature" / "kaggle_fulltext_75"
    rows = pd.read_csv(folder / "training_variants").query("Gene == 'CBL'")
    lines = (folder / "training_text").read_text("utf-8").split("\n")[1:]
    texts = [lines[number].split("||", 1)[1].strip() for number in rows["ID"]]
    variants = [name for name in rows["Variation"] if re.fullmatch(r"[A-Z]\d+[A-Z*]", name)]
    return variants, [(text, {v for v in variants if _spellings(v).search(text)}) for text in texts]


def _spellings(variant):
    wild, position, mutant = variant[0], variant[1:-1], variant[-1]
    short = "[*X]" if mutant == "*" else mutant
    long = rf"{RESIDUES[wild]}-?{position}\W{{0,3}}{RESIDUES.get(mutant, 'Ter')}"
    forms = f"{wild}{position} ?{short}|{position}{wild}>{short}|{long}"
    return re.compile(f"(?:{forms})(?![a-z0-9])")


def random_pairs(rng, *, size=30, effect=0.0):
    """The two tables of one gene, whose variants differ in PMI whatever their class."""
    names = np.array([f"A{100 + number}T" for number in range(size)])
    classes = rng.choice(list("abc"), size, p=[0.7, 0.2, 0.1])
    a, b = np.triu_indices(size, 1)
    same, level = classes[a] == classes[b], rng.normal(size=size)
    pmi = (level[a] + level[b] + effect * same + rng.normal(0, 0.5, len(a))).round(1)
    pairs = pd.DataFrame(
        {
            "gene": "G",
            "variant_a": names[a],
            "variant_b": names[b],
            "pmi": pmi,
            "same_class": 1 * same,
        }
    )
    variants = pd.DataFrame(
        {"gene": "G", "variant": names, "name": names, "class": classes, "n": 1}
    )
    return pairs, variants
