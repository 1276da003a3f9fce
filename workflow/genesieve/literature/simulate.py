"""Simulate variants and papers in Kaggle's format, with known classes and known mentions.

Genes are cited by Zipf's law and lean towards gain or loss of function. A paper covers one or many
variants of a gene, mostly of one class, and also names others, preferring those of its own class.
Its words follow Zipf's law too, with a few that are peculiar to it. Sentences about a variant
describe its class, though not always truly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genesieve.genes.simulated import name_genes

# Kaggle's classes 1 to 9, each with its weight in tumour suppressors and in oncogenes.
FINDINGS = {
    "is predicted to truncate or destabilise the protein": (30, 4),
    "probably raises signalling in patient samples": (2, 25),
    "behaved like the wild type in every assay": (3, 3),
    "abolished activity and failed to suppress growth": (38, 4),
    "is a likely benign polymorphism with little effect": (10, 5),
    "gave conflicting results of uncertain significance": (12, 5),
    "caused constitutive activation and transformed cells": (3, 51),
    "may alter the choice of binding partners": (1, 1),
    "conferred a neomorphic activity on the enzyme": (1, 2),
}
RESIDUES = dict(
    zip(
        "ARNDCQEGHILKMFPSTWYV",
        "Ala Arg Asn Asp Cys Gln Glu Gly His Ile Leu Lys Met Phe Pro Ser Thr Trp Tyr Val".split(),  # noqa: SIM905
        strict=True,
    )
)
GENERAL = ("Truncating Mutations", "Deletion", "Amplification", "Fusions")
COMMON_WORDS = "the of and in to a with that were for was by is as from we or are at on this"
VOCABULARY_SIZE = 200_000
SENTENCE_WORDS = 22
WORDS_PER_MENTION = 250
ROWS_WITHOUT_TEXT = 5


@dataclass(frozen=True)
class _Paper:
    gene: str
    theme: int
    variations: list[str]
    classes: list[int]


def simulate_papers(
    folder: str | Path,
    *,
    rows: int,
    documents: int,
    genes: int,
    words: int,
    predict: int = 0,
    planted: Sequence[str] = (),
    seed: int,
) -> None:
    """Write `{training,test}_{variants,text}` and `truth.tsv`; papers average `words` words.

    The `predict` test rows have papers of their own. The truth gives each row's class, and the
    variants that its text names. The most cited genes get the `planted` names.
    """
    rng = np.random.default_rng(seed)
    writer = _Writer(rng, words)
    gene_weights = 1 / (np.arange(genes) + 3)
    gene_weights /= gene_weights.sum()
    names = [f"SIM{number + 1}" for number in range(genes)]
    names = name_genes(gene_weights, planted, rng) if planted else names
    weight_of = dict(zip(names, gene_weights, strict=True))
    sizes = {"training": (rows, documents), "test": (predict, -(-predict * documents // rows))}
    taken: set[tuple[str, str]] = set()
    first_id, truths = 0, []
    Path(folder).mkdir(parents=True, exist_ok=True)
    for part, (n_rows, n_documents) in sizes.items():
        papers = _plan_papers(rng, n_rows, n_documents, weight_of, taken) if n_rows else []
        truth = writer.write(papers, Path(folder, f"{part}_text"), first_id)
        shown = ["ID", "Gene", "Variation"] + ["Class"] * (part == "training")
        truth[shown].to_csv(Path(folder, f"{part}_variants"), index=False)
        truths.append(truth)
        first_id += n_rows
    pd.concat(truths).to_csv(Path(folder, "truth.tsv"), sep="\t", index=False)


def _plan_papers(
    rng: np.random.Generator,
    rows: int,
    documents: int,
    gene_weights: dict[str, float],
    taken: set[tuple[str, str]],
) -> list[_Paper]:
    sizes = 1 + rng.multinomial(rows - documents, rng.dirichlet(np.full(documents, 0.1)))
    class_weights = np.array(list(FINDINGS.values())).T / 100
    papers = []
    genes = list(gene_weights)
    numbers = rng.choice(len(genes), documents, p=list(gene_weights.values()))
    for size, number in zip(sizes, numbers, strict=True):
        gene = genes[number]
        theme, *strays = rng.choice(len(FINDINGS), size + 1, p=class_weights[number % 2])
        classes = np.where(rng.random(size) < 0.7, theme, strays).tolist()
        variations = [_new_variation(rng, gene, taken) for _ in range(size)]
        papers.append(_Paper(gene, theme, variations, classes))
    return papers


def _new_variation(rng: np.random.Generator, gene: str, taken: set[tuple[str, str]]) -> str:
    while True:
        wild, mutant = rng.choice(list(RESIDUES), 2, replace=False)
        substitution = f"{wild}{rng.integers(100, 2000)}{mutant}"
        variation = GENERAL[rng.integers(len(GENERAL))] if rng.random() < 0.08 else substitution
        if (gene, variation) not in taken:
            taken.add((gene, variation))
            return variation


class _Writer:
    """Writes the text of papers."""

    def __init__(self, rng: np.random.Generator, words: int) -> None:
        self.rng = rng
        self.words = words
        self.vocabulary = _invent_vocabulary(rng)
        weights = (np.arange(len(self.vocabulary)) + 8.0) ** -1.3
        # Drawing from a large sample is far quicker than drawing by weight.
        self.sample = rng.choice(len(weights), 400 * min(words, 10_000), p=weights / weights.sum())

    def write(self, papers: list[_Paper], path: Path, first_id: int) -> pd.DataFrame:
        known: dict[str, list[tuple[str, int]]] = {paper.gene: [] for paper in papers}
        for paper in papers:
            known[paper.gene] += zip(paper.variations, paper.classes, strict=True)
        single = [number for number, paper in enumerate(papers) if len(paper.variations) == 1]
        lost = single[: min(ROWS_WITHOUT_TEXT, len(papers) // 50)]

        truth: list[tuple[int, str, str, int, str]] = []
        with path.open("w", encoding="utf-8") as file:
            file.write("ID,Text\n")
            for number, paper in enumerate(papers):
                own = list(zip(paper.variations, paper.classes, strict=True))
                named = own if number in lost else own + self._others(paper, known[paper.gene])
                text = "null" if number in lost else self._text(paper.gene, named)
                mentions = " ".join(sorted({name for name, _ in named} - set(GENERAL)))
                for variation, label in own:
                    identifier = first_id + len(truth)
                    file.write(f"{identifier}||{text}\n")
                    truth.append((identifier, paper.gene, variation, label + 1, mentions))
        return pd.DataFrame(truth, columns=["ID", "Gene", "Variation", "Class", "Mentions"])

    def _others(self, paper: _Paper, known: list[tuple[str, int]]) -> list[tuple[str, int]]:
        weights = np.array([4.0 if label == paper.theme else 1.0 for _, label in known])
        size = min(len(known), self.rng.poisson(2 + self.words / 1000))
        chosen = self.rng.choice(len(known), size, replace=False, p=weights / weights.sum())
        return [known[index] for index in chosen]

    def _text(self, gene: str, named: list[tuple[str, int]]) -> str:
        rng = self.rng
        count = 1 + int(rng.gamma(4, self.words / 4)) // SENTENCE_WORDS
        codes = self.sample[rng.integers(len(self.sample), size=count * SENTENCE_WORDS)]
        peculiar = rng.integers(len(self.vocabulary), size=20)
        codes[::25] = rng.choice(peculiar, len(codes[::25]))
        words = pa.ListArray.from_arrays(
            np.arange(count + 1) * SENTENCE_WORDS, self.vocabulary.take(codes)
        )
        sentences = [text[0].upper() + text[1:] for text in pc.binary_join(words, " ").to_pylist()]

        repeats = rng.integers(len(named), size=len(codes) // WORDS_PER_MENTION)
        for variation, label in named + [named[index] for index in repeats]:
            finding = list(FINDINGS)[label if rng.random() < 0.7 else rng.integers(len(FINDINGS))]
            sentences.append(f"The {gene} mutation {self._spell(variation)} {finding}")
        return ". ".join(sentences[index] for index in rng.permutation(len(sentences))) + "."

    def _spell(self, variation: str) -> str:
        if variation in GENERAL:
            return f"({variation.lower()})"
        wild, position, mutant = RESIDUES[variation[0]], variation[1:-1], RESIDUES[variation[-1]]
        forms = (variation, variation, f"p.{wild}{position}{mutant}", f"{wild}{position}→{mutant}")
        return forms[self.rng.integers(len(forms))]


def _invent_vocabulary(rng: np.random.Generator) -> pa.Array:
    """Nonsense words, with the numbers, symbols and punctuation that slow a reader of papers."""
    syllables = np.array([first + second for first in "bcdfglmnprstv" for second in "aeiou"])
    parts = syllables[rng.integers(len(syllables), size=(VOCABULARY_SIZE, 4))].tolist()
    lengths = rng.integers(2, 5, VOCABULARY_SIZE)
    words = ["".join(part[:length]) for part, length in zip(parts, lengths, strict=True)]
    for rank in range(0, VOCABULARY_SIZE - 4, 25):
        number = rank // 25 % 300 + 1
        words[rank : rank + 4] = (
            f"{words[rank]},",
            f"({number})",
            f"{words[rank][:3].upper()}X{number % 9 + 1}",
            f"{number}.{number % 7}%",
        )
    return pa.array(COMMON_WORDS.split() + words)
