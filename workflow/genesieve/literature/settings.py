"""The settings of a literature study, by stage."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from genesieve.settings import File, Listed, Settings, Whole

Split = Literal["holdout", "random", "document", "gene"]


def _distinct(items: list[str]) -> list[str]:
    if len(set(items)) < len(items):
        raise ValueError(f"names something twice: {', '.join(items)}")
    return items


Term = Annotated[str, Field(pattern=r"\w", max_length=200)]
TermSet = Annotated[list[Term], Field(min_length=2, max_length=20), AfterValidator(_distinct)]


class Simulation(Settings):
    """Invented variants and papers, with known classes."""

    rows: Whole = Field(300, ge=20, le=1_000_000)
    """Labelled variants."""
    documents: Whole = Field(170, ge=10)
    """Distinct papers."""
    genes: Whole = Field(12, ge=1, le=20_000)
    """Genes to draw from."""
    words: Whole = Field(200, ge=20, le=100_000)
    """Mean words a paper."""
    predict: Whole = Field(0, ge=0, le=10_000)
    """Further variants to predict."""
    planted: Listed[str] = []  # noqa: RUF012
    """Names for the most cited genes."""


class Rows(Settings):
    """Variants, each with its text."""

    variants: File | None = None
    """Kaggle's table of ID, Gene, Variation and, for training, Class."""
    text: File | None = None
    """Kaggle's file of ID||Text lines."""
    table: File | None = None
    """One table of gene, variant, text and, for training, class."""


class LabelledRows(Rows):
    """Variants, each with its text and class."""

    civic: File | None = None
    """CIViC's clinical evidence summaries, of any release."""
    documents: File | None = None
    """A table of ID and group, which says which rows share a paper in place of identical text."""


class VariantList(Settings):
    """The variants to look up in `papers`."""

    variant_list: File | None = None
    """A MAF, an annotated VCF, or a table of gene and variant. Without it, every variant found."""
    x_means: Literal["stop", "any"] = "stop"
    """What the X of a listed Q61X stands for: a stop codon, or any residue."""


class Counting(Settings):
    """Pointwise mutual information."""

    pmi_genes: Annotated[Listed[str], Field(min_length=1)] | None = None
    """The genes whose variants get a PMI; by default all."""
    pmi_count: Literal["documents", "rows"] = "documents"
    """Count each of a gene's distinct documents once, or once a row as the article does."""
    pmi_terms: list[TermSet] = Field([], max_length=1000)
    """Sets of two or more words or phrases, each of which gets a PMI over all documents."""


class Training(Settings):
    """The classifiers."""

    splits: Annotated[Listed[Split], AfterValidator(_distinct)] = Field(
        ["holdout", "random", "document", "gene"], min_length=1
    )
    """The ways of holding rows out."""
    vocabulary: Whole = Field(8192, ge=1, le=262_144)
    """The most words that the article's model uses."""


class Study(LabelledRows, VariantList, Counting, Training):
    """One literature study. It names one input, and may name variants to predict."""

    papers: Annotated[Listed[File], Field(min_length=1)] | None = None
    """Papers without labels: files, folders or patterns."""
    kaggle: bool = False
    """Download the competition's training files with your own Kaggle login."""
    simulate: Simulation | None = None
    """Simulate variants and papers with known classes."""
    model: File | None = None
    """Another study's model.npz, to predict with and train nothing."""
    predict: Rows | None = None
    """Variants to predict."""
    evidence_sentences: Whole = Field(3, ge=1, le=20)
    """The most sentences to quote for a prediction."""
    proteins: File | None = None
    """Protein sequences in FASTA, against which a variant's reference residue is checked."""
    roles: File | None = None
    """CancerMine's table of genes cited as oncogenes and as tumour suppressors."""
