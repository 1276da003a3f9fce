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


def one_of(names):
    """A wildcard constraint that matches these names and nothing else."""
    return "|".join(map(re.escape, names)) or "(?!)"


# The results of any other study, such as a saved model, are files like the user's own.
wildcard_constraints:
    study=one_of(name for analysis in ANALYSES for name in SETTINGS[analysis]),


def plain(value):
    """Settings as dictionaries and lists, which Snakemake can record."""
    return to_jsonable_python(value)


class Analysis:
    """The files and settings of one analysis's studies, as its rules name them."""

    def __init__(self, name):
        self.name, self.plan, self.studies = name, plan_of(name), SETTINGS[name]
        self.published = [study for study in self.studies if study.startswith(PUBLISHED_PREFIX)]
        self.configured = [study for study in self.studies if study not in self.published]

    # Settings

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

    # A rule's files

    def result(self, name, study="{study}"):
        return f"results/{self.name}/{study}/{name}"

    def shown(self, name, caption):
        """A result that the report shows, captioned by workflow/report/<analysis>/<caption>.rst."""
        return report(
            self.result(name),
            caption=str(ROOT / "workflow" / "report" / self.name / f"{caption}.rst"),
            category=analysis_title(self.name),
            subcategory="{study}",
            labels={"result": name.removeprefix("figures/")},
        )

    def figure(self, stem, caption=None):
        """A figure's PNG, which the report shows, and its PDF."""
        png = self.shown(f"figures/{stem}.png", caption or stem)
        return [png, self.result(f"figures/{stem}.pdf")]

    def library(self, rule):
        """The library files behind a rule's script: as inputs, they rerun it when they change."""
        return library_files(ROOT / "scripts" / self.name / f"{rule}.py")

    def log(self, name):
        return f"logs/{self.name}/{{study}}/{name}.log"

    def benchmark(self, name):
        return f"logs/{self.name}/{{study}}/{name}.benchmark.tsv"

    # A study's files

    def tables(self, study):
        return [self.result(table, study) for table in self.plan.tables(self.studies[study])]

    def figures(self, study):
        stems = self.plan.figures(self.studies[study])
        return [
            self.result(f"figures/{stem}.{suffix}", study)
            for stem in stems
            for suffix in ("png", "pdf")
        ]

    def checks(self, study):
        """The mark that a study's files have passed its check, if there is anything to check."""
        has_check = self.name != "evidence" and self.plan.inputs(self.studies[study])
        return [self.result(CHECKED, study)] if has_check else []

    def outputs(self, studies):
        return [
            [*self.tables(study), *self.figures(study), self.result("study.html", study)]
            for study in studies
        ]

    def to_draw(self):
        """The figures of the configured studies, and of the published ones that have been run."""
        finished = [name for name in self.published if all(map(os.path.exists, self.tables(name)))]
        return [self.figures(study) for study in self.configured + finished]


EVERY = {name: Analysis(name) for name in ANALYSES}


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
