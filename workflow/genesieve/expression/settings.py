"""The settings of an expression study: one model for each stage, and `Study` with them all."""

from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, model_validator

from genesieve.errors import InputError
from genesieve.settings import File, Listed, Settings, Whole

Item = TypeVar("Item")


def _each_once(items: list[Item]) -> list[Item]:
    if len({str(item).casefold() for item in items}) < len(items):
        raise InputError("an entry is given twice")
    return items


Distinct = Annotated[Listed[Item], AfterValidator(_each_once)]


class Layout(Settings):
    """Where the ids and the samples are, and what is asked of them."""

    gene_column: str | None = None
    """The matrix's column of gene ids; by default the first."""
    sample_column: str | None = None
    """The sheet's column of sample names; by default the one that fits the matrix best."""
    layer: str | None = None
    """The layer of an .h5ad file; by default `counts` if it has one, or else X."""
    subset: dict[str, Listed[str]] = Field({})
    """Columns of the sheet, and the values that a sample must have in them to be used."""
    group_column: str = "group"
    """The sheet's column of groups."""
    groups: Distinct[str] | None = Field(None, min_length=2, max_length=100)
    """The groups to use, the reference first; needed unless one is named like a control."""
    contrasts: Distinct[str] | None = Field(None, min_length=1, max_length=100)
    """Comparisons such as high_vs_low; by default each group against the reference."""
    trait_column: str | None = None
    """A column of numbers to test in place of groups."""
    covariates: Distinct[str] | None = Field(None, max_length=200)
    """Columns to adjust for. Unless this or `design` is given, an unused batch stops the run."""
    design: str | None = Field(None, max_length=1000)
    """A formula such as "~ batch + genotype * group", in place of `covariates`."""
    references: dict[str, str] = Field({})
    """The reference level of columns that interact with the tested one."""
    categorical: Distinct[str] = Field([])
    """Columns whose numbers only name things."""
    continuous: Distinct[str] = Field([])
    """Columns whose numbers are amounts, though they look like codes."""
    pair_column: str | None = None
    """The sheet's column of patients; groups are then compared within patients."""
    subject_column: str | None = None
    """The sheet's column of subjects, whose several samples are correlated."""

    @property
    def names_its_covariates(self) -> bool:
        return self.covariates is not None or self.design is not None

    @model_validator(mode="after")
    def _one_model(self) -> Self:
        if self.design and self.covariates:
            raise InputError("give the covariates in `design` or in `covariates`, not in both")
        if self.trait_column and (self.groups or self.contrasts):
            raise InputError("`trait_column` is tested in place of `groups` and `contrasts`")
        tested = (self.trait_column or self.group_column).casefold()
        if tested in [name.casefold() for name in self.covariates or ()]:
            raise InputError(f"{tested!r} is tested, so it cannot be among the covariates")
        if set(self.categorical) & set(self.continuous):
            raise InputError("a column cannot be both categorical and continuous")
        return self


class Preparation(Settings):
    """How values become normalised logs, and which genes are kept."""

    scale: Literal["auto", "counts", "intensities", "log2", "ln", "log10"] = "auto"
    """What the values are. Where they leave doubt, auto stops and asks."""
    log2: bool | None = None
    """Whether to take logs; by default they are taken unless the values are logs already."""
    counts: bool | None = None
    """Whether the values are read counts; true is the same as `scale: counts`."""
    normalise: Literal["auto", "median", "tmm", "none"] = "auto"
    """How to make samples comparable; auto is tmm for counts and otherwise median."""
    min_count: float = Field(10, ge=0)
    """Reads, in a library of median size, that a gene needs in about one group's samples."""
    max_missing: float = Field(0.2, ge=0, le=1)
    """The largest share of missing values in a gene that is kept."""

    @model_validator(mode="after")
    def _one_scale(self) -> Self:
        if self.scale != "auto" and self.counts not in (None, self.scale == "counts"):
            raise InputError(f"`counts` contradicts `scale: {self.scale}`; remove it")
        if self.scale.startswith("l") and self.log2:
            raise InputError(f"`log2: true` takes logs, but `scale: {self.scale}` says it has them")
        return self


class Tests(Settings):
    """The linear models' lists."""

    fdr: float = Field(0.05, gt=0, le=0.5)
    """The false discovery rate of every list but `shaved`."""
    limma: Literal["auto", "plain", "trend", "voom"] = "auto"
    """The limma behind the fold changes and the limma columns; auto is trend for counts."""


class Calibration(Settings):
    """The null distribution of discordance."""

    permutations: Whole = Field(200, ge=1, le=100_000)
    """Label permutations; a design that allows fewer uses all that it has."""


class Influence(Settings):
    """The kernel CCA behind `influence` and `shaved`."""

    kernel: Literal["gaussian", "linear", "polynomial"] = "gaussian"
    degree: Whole = Field(2, ge=1, le=5)
    """The polynomial kernel's degree."""
    kappa: float = Field(0.001, ge=1e-9)
    """The ridge."""
    loss: Literal["square", "huber", "hampel"] = "square"
    """Huber and Hampel give the robust variants."""
    tolerance: float = Field(0.03, ge=0)
    """The rank grows until a step changes the influence by at most this share."""
    max_rank: Whole = Field(2048, ge=2, le=8192)
    """Where the rank stops growing regardless."""


class Network(Settings):
    """A protein network in which to test the lists for enrichment."""

    links: File
    """STRING's protein.links file, or any table of pairs of symbols."""
    info: File | None = None
    """STRING's protein.info file, which turns protein ids into symbols."""
    min_score: float = Field(400, ge=0, le=1000)
    """The lowest score of a link that is kept: out of 1000, or out of 1 if it is at most 1."""

    @property
    def min_confidence(self) -> float:
        return self.min_score if self.min_score <= 1 else self.min_score / 1000


class Experiment(Settings):
    """One simulated experiment, in which genes differ in level and variance."""

    genes: Whole = Field(2000, ge=100, le=1_000_000)
    samples: tuple[
        Annotated[Whole, Field(ge=2, le=2000)], Annotated[Whole, Field(ge=2, le=2000)]
    ] = (12, 12)
    """Samples in the control and the treated group."""
    changed: float = Field(0.05, ge=0, le=0.5)
    """The share of genes that change."""
    up: float = Field(0.5, ge=0, le=1)
    """The share of changes that go up."""
    spread_ratio: float = Field(1, gt=0, le=10)
    """The treated group's noise over the control group's."""
    paired: bool = False
    """Whether each patient gives both samples."""
    counts: bool = False
    """Read counts in place of log2 intensities."""
    planted: Distinct[str] = Field([])
    """Names for the genes that change most, which other simulated studies can share."""


class Grid(Settings):
    """The paper's simulation study, over every combination of these lists."""

    data_sets: Whole = Field(100, ge=2, le=10_000)
    """For each combination."""
    genes: Whole = Field(1000, ge=100, le=100_000)
    """In each data set."""
    readings: Distinct[Literal["U", "F", "M", "T"]] = Field(["U", "F", "M", "T"], min_length=1)
    """Readings of the paper's means "in (3, 5)"."""
    noises: Distinct[Literal["normal", "scaled_t", "t"]] = Field(
        ["normal", "scaled_t", "t"], min_length=1
    )
    """Normal or t noise of variance 0.1, or t noise left unscaled."""
    samples: Distinct[Annotated[Whole, Field(ge=2, le=1000)]] = Field([3, 15], min_length=1)
    """Samples in each group."""
    changed: Distinct[Annotated[float, Field(gt=0, le=0.5)]] = Field([0.02, 0.06], min_length=1)
    """Shares of genes changed."""


class Study(Layout, Preparation, Tests, Calibration, Influence):
    """One study. It takes one of `matrix`, `dataset`, `simulate` and `simulation_study`."""

    matrix: File | None = None
    """A table of genes by samples, an .h5ad file, or a folder of Salmon's or kallisto's results."""
    samples: File | None = None
    """The sample sheet: one row for each sample, in any order."""
    dataset: Literal["colon", "golden_spike", "pasilla"] | None = None
    """A public data set; colon is shipped and the others are downloaded."""
    annotation: File | None = None
    """A table with gene ids first; its other columns, such as symbol, join the results."""
    transcripts: File | None = None
    """A table of transcripts and their genes, for Salmon and kallisto."""
    aliases: File | None = None
    """A table of gene names for a species other than human: NCBI's gene_info, or STRING's."""
    gene_sets: File | None = None
    """A GMT file of gene sets to test."""
    truth: File | None = None
    """A table of every gene's id and 0 or 1 under `changed`, to score the methods by."""
    network: Network | None = None
    simulate: Experiment | None = None
    simulation_study: Grid | None = None
