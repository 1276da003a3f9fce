"""The settings of a GWAS study, one model for each stage that reads some of them."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from genesieve.errors import InputError
from genesieve.settings import File, Listed, Settings, Whole

SIMULATED_TRAIT = "trait"
PLAIN_MAX_K = 20

Family = Literal[
    "auto", "normal", "bernoulli", "poisson", "negative_binomial", "gamma", "inverse_gaussian"
]
Link = Literal[
    "identity", "logit", "log", "probit", "cloglog", "cauchit", "sqrt", "inverse", "inverse_square"
]
PaperFamily = Literal["normal", "bernoulli", "poisson", "negative_binomial"]
Transform = Literal["auto", "none", "rank_normal", "log"]


def _distinct(items: list[Any]) -> list[Any]:
    if repeated := [item for number, item in enumerate(items) if item in items[:number]]:
        raise InputError(f"{repeated[0]!r} is listed twice")
    return items


def _named(entry: Any) -> Any:
    return {"name": entry} if isinstance(entry, str | int | float) else entry


Name = Annotated[str, Field(min_length=1)]
Names = Annotated[Listed[Name], AfterValidator(_distinct)]
Share = Annotated[float, Field(ge=0, le=1)]
ModelSize = Annotated[Whole, Field(ge=0, le=10_000)]


class Trait(Settings):
    """One trait. What it leaves out is the study's."""

    name: Name
    """The trait's name in the results."""
    column: Name | None = None
    """Its column, if that has another name."""
    family: Family | None = None
    link: Link | None = None
    transform: Transform | None = None
    cases: Names = Field(default=[])
    """The labels of cases in a column of categories. All others are controls."""


class Files(Settings):
    """The files of a cohort."""

    genotypes: Listed[File] = Field(default=[])
    """A genotype file, a list of them, or a pattern with *."""
    snp_map: File | None = None
    """A table of SNP, chromosome and position, for a numeric matrix that has none."""
    phenotypes: File | None = None
    """A table of sample ids and traits. Without it, they come from the .fam, .psam or .sample."""
    covariate_file: File | None = None
    """A second table with sample ids."""


class NewCohort(Files):
    """A cohort to score. Its tables may give covariates, and traits to measure accuracy."""

    genotypes: Annotated[Listed[File], Field(min_length=1)]


class Reading(Settings):
    """How the tables of any cohort are read."""

    minus_nine: Literal["auto", "missing", "number"] = "auto"
    """What -9 means. auto takes it as missing, but stops where it could be a measurement."""
    missing_codes: dict[str, Listed[float]] | Listed[float] | None = None
    """Numbers that stand for a missing value, by column or for all. By default, a suspect stops."""
    id_column: Name | None = None
    """The column of sample ids. By default IID or the like, or else the one that holds them."""
    replicates: Literal["auto", "mean"] = "auto"
    """Average a sample's rows. auto does so where many samples have several, and else stops."""
    rows_in_order: bool = False
    """Accept tables without ids, whose rows follow the samples of the genotype file."""


class Phenotyping(Files, Reading):
    """The traits and covariates of the training cohort."""

    traits: Listed[Annotated[Trait, BeforeValidator(_named)]] = Field(default=[])
    """Columns to analyse, each as a name or with settings of its own."""
    covariates: Names = Field(default=[])
    """Columns of the phenotypes or of covariate_file. Text becomes categories."""
    categorical: Names = Field(default=[])
    """Covariates whose numbers name categories, such as a batch."""
    family: Family = "auto"
    """auto is bernoulli for a trait coded 0/1, 1/2 or case/control, and otherwise normal."""
    link: Link | None = None
    """By default identity for normal, logit for bernoulli, and log for the others."""
    transform: Transform = "auto"
    """What is done to a normal trait. auto ranks one whose outliers would give false hits."""

    def complete_traits(self) -> list[Trait]:
        """Return the traits, each with the study's settings where it has none of its own."""
        shared = {"family": self.family, "link": self.link, "transform": self.transform}
        return [
            Trait.checked(shared | {"column": trait.name} | trait.model_dump(exclude_none=True))
            for trait in self.traits
        ]


class _Calls(Settings):
    max_snp_missing: Share = 0.1
    """The highest share of missing calls in a SNP."""
    autosomes: Annotated[Whole, Field(ge=1)] | None = None
    """The species' number of them. By default 22, unless a number above 26 occurs."""


class _Ancestry(Settings):
    pcs: Annotated[Whole, Field(ge=0, le=100)] | None = None
    """Principal components to adjust for. By default 10, or none where kinship does their job."""


class Structure(_Calls, _Ancestry):
    """Which samples are used, and how their ancestry is described."""

    max_sample_missing: Share = 0.1
    """The highest share of missing autosomal calls in a sample."""


class Filters(_Calls):
    """Which SNPs are analysed."""

    min_maf: Annotated[float, Field(ge=0, le=0.5)] = 0.01
    """The lowest minor allele frequency, among the trait's samples."""
    min_hwe_p: Share = 1e-15
    """The lowest p-value for Hardy-Weinberg proportions, given the cohort's own inbreeding."""


class Model(_Ancestry):
    """What the tests and the selection have in common."""

    kinship: Literal["auto", "none"] = "auto"
    """auto is the mixed model, and none MendelIHT's plain one, the default of simulations."""
    r: Annotated[float, Field(gt=0)] | None = None
    """The negative binomial's size. By default it is estimated."""


class Association(Model):
    """How each SNP is tested alone."""

    loco: Literal["auto"] | bool = "auto"
    """Leave the tested SNP's chromosome out of the kinship."""


class Fitting(Model):
    """How SNPs are selected together."""

    max_k: Annotated[Whole, Field(ge=1, le=10_000)] | None = None
    """The most SNPs to select. The plain model cross-validates sizes up to 20 by default."""
    path: Annotated[Listed[ModelSize], Field(min_length=1)] | None = None
    """The model sizes to cross-validate, instead of all up to max_k."""
    k: ModelSize | None = None
    """A fixed model size."""
    cv: Annotated[Whole, Field(ge=2, le=20)] = 5
    """Cross-validation folds."""
    coding: Literal["additive", "dominant", "recessive"] = "additive"
    """How copies of the minor allele enter the model."""
    r_method: Literal["newton", "mm"] = "newton"
    """How r is estimated."""
    competing: Names = Field(default=[])
    """Covariates that compete with the SNPs for the k places, rather than being kept."""
    weights: File | None = None
    """A table of prior weights, with the columns snp and weight. Other SNPs weigh 1."""
    max_frequency_weight: Annotated[float, Field(ge=1)] | None = None
    """Favour rare alleles with weights up to this."""
    groups: File | None = None
    """A table with the columns snp, group and, optionally, k. Model sizes are then per group."""
    max_groups: Annotated[Whole, Field(ge=1)] | None = None
    """How many groups may have effects."""
    proxy_r2: Annotated[float, Field(gt=0, le=1)] = 0.8
    """The lowest r² of an LD proxy."""
    proxy_window_kb: Annotated[float, Field(ge=0)] = 1000
    """How far from a selected SNP to look for proxies."""
    multivariate: bool = False
    """Fit all traits in one multivariate normal model. k then counts effects over all traits."""

    @property
    def keys_of_plain_model(self) -> list[str]:
        """The keys that are set here, and that the mixed model does not take."""
        return [key for key in ("multivariate", "competing", "path") if getattr(self, key)]

    @property
    def is_mixed(self) -> bool:
        """Whether SNPs are selected under the mixed model."""
        return self.kinship == "auto" and not self.keys_of_plain_model


class Simulation(Settings):
    """One cohort of the study's family, which is written as PLINK files and analysed."""

    samples: Annotated[Whole, Field(ge=50, le=1_000_000)] = 1000
    snps: Annotated[Whole, Field(ge=10, le=10_000_000)] = 10_000
    causal: Annotated[Whole, Field(ge=0)] = 10
    """SNPs with an effect."""
    ld: Share | None = None
    """The chance that an allele repeats along a haplotype of 20 SNPs. By default there is no LD."""
    planted: Names = Field(default=[])
    """Names for the genes of the strongest causal SNPs. With them, genes are simulated too."""


class Experiment(Settings):
    """One of the paper's experiments, on many simulated cohorts."""

    compare: Literal["methods", "grouping"] = "methods"
    """IHT, lasso and marginal tests (methods), or IHT with and without groups (grouping)."""
    runs: Annotated[Whole, Field(ge=2)] = 50
    """Cohorts per family."""
    samples: Annotated[Whole, Field(ge=200, le=100_000)] = 1000
    snps: Annotated[Whole, Field(ge=200, le=1_000_000)] = 10_000
    families: Annotated[Listed[PaperFamily], Field(min_length=1), AfterValidator(_distinct)] = (
        Field(default=list(get_args(PaperFamily)))
    )


class Study(Phenotyping, Structure, Filters, Association, Fitting):
    """One GWAS study. It has exactly one of genotypes, simulate and simulation_study."""

    dosages: Literal["keep", "round"] = "keep"
    """Imputed dosages take 16 bits each, and 2 if rounded to calls."""
    genes: File | None = None
    """A GTF or GFF3 file, to name the genes at the selected SNPs."""
    predict: NewCohort | None = None
    simulate: Simulation | None = None
    simulation_study: Experiment | None = None

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_simulations(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("simulate") is not None:
            plain = {key: given.get(key) or "none" for key in ("kinship", "transform")}
            return given | plain | {"traits": SIMULATED_TRAIT}
        return given

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if sum(map(bool, (self.genotypes, self.simulate, self.simulation_study))) != 1:
            raise InputError("give exactly one of genotypes, simulate and simulation_study")
        if self.genotypes and not self.traits:
            raise InputError("traits must name at least one column")
        _distinct([trait.name for trait in self.traits])
        if self.multivariate and (len(self.traits) < 2 or self.groups or self.link):
            raise InputError("multivariate needs two or more traits, and takes no groups or link")
        if bool(self.groups) != bool(self.max_groups):
            raise InputError("groups and max_groups go together")
        if self.k is not None and self.path:
            raise InputError("give k or path, not both")
        for key in ("categorical", "competing"):
            if unknown := [name for name in getattr(self, key) if name not in self.covariates]:
                raise InputError(f"{key} names {unknown[0]!r}, which is not among the covariates")
        return self
