# The checked settings, and the names and resources that all rules share.

import os
import re
import sys
from pathlib import Path

from pydantic_core import to_jsonable_python

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).resolve().parents[1]
ENVIRONMENT = str(ROOT / "envs" / "genesieve.yaml")

# Rules and scripts use the library beside them, whichever one is installed.
sys.path.insert(0, str(ROOT / "workflow"))
search_path = [sys.path[0], os.getenv("PYTHONPATH")]
os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, search_path)))

from genesieve.errors import FAILURE_PREFIX, InputError
from genesieve.location import PACKAGE
from genesieve.pages.environment import analysis_title
from genesieve.runs.configuration import ANALYSES, PUBLISHED_PREFIX, as_typed, load_settings
from genesieve.runs.configuration import load_yaml, plan_of
from genesieve.runs.hooks import CHECKED
from genesieve.runs.imports import library_files

OTHERS_RULES = set(workflow.rules)  # those of a workflow that imports this one


def refuse(message):
    """Stop before any job, with one line and no traceback."""
    print(f"{FAILURE_PREFIX}{message}", file=sys.stderr)
    sys.exit(1)


try:
    is_imported = Path(workflow.main_snakefile).resolve().parent != ROOT
    given = workflow.config_settings
    typed = None if is_imported else as_typed(given.configfiles, given.config)
    SETTINGS = load_settings(ROOT, typed or config)
except InputError as error:
    refuse(error)

SEED = SETTINGS["seed"]
config["mirror"] = SETTINGS["mirror"]

# Apple's BLAS can be limited only before it loads, and Snakemake would give it the job's threads.
if sys.platform == "darwin":
    shell.prefix("set -euo pipefail; export VECLIB_MAXIMUM_THREADS=1; ")


wildcard_constraints:
    study="[^/]+",


# Studies


def study_of(analysis, wildcards):
    return SETTINGS[analysis][wildcards.study]


def setting(analysis, key):
    """One setting of the job's study, for `params` or `input`."""
    return lambda wildcards: study_of(analysis, wildcards)[key]


def settings(analysis, *keys):
    """Several settings of the job's study, as a dictionary."""
    return lambda wildcards: {key: study_of(analysis, wildcards)[key] for key in keys}


def one_of(names):
    """A wildcard constraint that matches these names and nothing else."""
    return "|".join(map(re.escape, names)) or "(?!)"


def studies_where(analysis, condition):
    """A wildcard constraint for the studies whose settings meet a condition."""
    return one_of(name for name, study in SETTINGS[analysis].items() if condition(study))


def published(analysis):
    return [name for name in SETTINGS[analysis] if name.startswith(PUBLISHED_PREFIX)]


def configured(analysis):
    return [name for name in SETTINGS[analysis] if name not in published(analysis)]


def finished(analysis):
    """The published studies whose tables are on disk."""
    return [
        name
        for name in published(analysis)
        if all(map(os.path.exists, tables_of(analysis, [name])))
    ]


# Files


def result(analysis, name, study="{study}"):
    return f"results/{analysis}/{study}/{name}"


def tables_of(analysis, studies):
    return [
        result(analysis, table, study)
        for study in studies
        for table in plan_of(analysis).tables(SETTINGS[analysis][study])
    ]


def figures_of(analysis, studies):
    return [
        result(analysis, f"figures/{stem}.{suffix}", study)
        for study in studies
        for stem in plan_of(analysis).figures(SETTINGS[analysis][study])
        for suffix in ("png", "pdf")
    ]


def pages_of(analysis, studies):
    return [result(analysis, "study.html", study) for study in studies]


def outputs_of(analysis, studies):
    return [files(analysis, studies) for files in (tables_of, figures_of, pages_of)]


def checks_of(analysis, study):
    """The mark that a study's files have passed its check, if there is anything to check."""
    has_check = analysis != "evidence" and plan_of(analysis).inputs(SETTINGS[analysis][study])
    has_check = has_check and hasattr(plan_of(analysis).Study, "checked")
    return [result(analysis, CHECKED, study)] if has_check else []


def shown(analysis, name, caption):
    """A result that the report shows, captioned by workflow/report/<analysis>/<caption>.rst."""
    return report(
        result(analysis, name),
        caption=str(ROOT / "workflow" / "report" / analysis / f"{caption}.rst"),
        category=analysis_title(analysis),
        subcategory="{study}",
        labels={"result": name.removeprefix("figures/")},
    )


def figure(analysis, stem, caption=None):
    """A figure's PNG, which the report shows, and its PDF."""
    png = shown(analysis, f"figures/{stem}.png", caption or stem)
    return [png, result(analysis, f"figures/{stem}.pdf")]


def library(analysis, rule, *modules):
    """The library files behind a rule's script: as inputs, they rerun it when they change."""
    return library_files(ROOT / "scripts" / analysis / f"{rule}.py", *modules)


def log_of(analysis, name):
    return f"logs/{analysis}/{{study}}/{name}.log"


def benchmark_of(analysis, name):
    return f"logs/{analysis}/{{study}}/{name}.benchmark.tsv"


def plain(value):
    """Settings as dictionaries and lists, which Snakemake can record."""
    return to_jsonable_python(value)


class Analysis:
    """The files and settings of one analysis's studies, as its rules name them."""

    def __init__(self, name):
        self.name, self.plan, self.studies = name, plan_of(name), SETTINGS[name]

    def of(self, function):
        """`function` of the job's study, for `input`, `params` or `threads`."""
        return lambda wildcards: function(self.studies[wildcards.study])

    def setting(self, key):
        """One setting of the job's study."""
        return self.of(lambda study: plain(getattr(study, key)))

    def stage(self, model):
        """The settings of one stage, from which the script makes `model` again."""
        return self.of(lambda study: plain(model.within(study)))

    def where(self, condition):
        """A wildcard constraint for the studies that meet a condition."""
        return one_of(name for name, study in self.studies.items() if condition(study))

    def title(self, wildcards):
        """What figures call the study: simulated data always says so."""
        name = wildcards.study
        is_unlabelled = self.plan.is_simulated(self.studies[name]) and "simulat" not in name.lower()
        return f"{name} (simulated)" if is_unlabelled else name

    def result(self, name, study="{study}"):
        return result(self.name, name, study)

    def shown(self, name, caption):
        return shown(self.name, name, caption)

    def figure(self, stem, caption=None):
        return figure(self.name, stem, caption)

    def library(self, rule):
        return library(self.name, rule)

    def log(self, name):
        return log_of(self.name, name)

    def benchmark(self, name):
        return benchmark_of(self.name, name)


# Resources


def megabytes(name):
    """The size of a file or folder: 0 until it is made, when Snakemake asks again."""
    path = Path(name)
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file()) / 2**20


def scaled(base, per_input_mb=0, most=float("inf")):
    """Megabytes or minutes that grow with the job's input, and double with each retry."""

    def amount(wildcards, input, attempt):
        size = sum(map(megabytes, input)) if per_input_mb else 0
        return int(min(base + per_input_mb * size, most) * 2 ** (attempt - 1))

    return amount
