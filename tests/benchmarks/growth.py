"""Time an analysis's public functions and rules at a tenth of, at, and at ten times the usual size.

A page gives `publish_growth` two functions of ``(scale, folder)``, where ``scale`` multiplies the
amount of input (genotypes, characters, cells or edges). One yields a `Call` for each public name;
the other writes a user's files and returns the studies that read them. A public name or a rule
that is neither timed nor excused in ``untimed`` fails the page's first two rows.
"""

import importlib
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml

from tests.benchmarks.harness import Measurement, best_time, publish
from tests.runs import ROOT, SNAKEMAKE, call

SCALES = {0.1: "0.1x (s)", 1: "Usual (s)", 10: "10x (s)"}
# Caches, sorting and noise may add half to what the job needs.
SLACK = 1.5
# Below this, a time is mostly noise and says nothing about growth.
SHORTEST_SECONDS = 0.02
REPEAT_BELOW_SECONDS = 0.5

METHOD = f"""
"Needed" is how much more work the job is at ten times the size; growth may exceed it by a factor of
{SLACK}, counted from {SHORTEST_SECONDS} s at least. Functions are timed after a first call on the
smallest input, as the best of three if under {REPEAT_BELOW_SECONDS} s. Snakemake times the
rules, start-up included, in one run with `--cores all` for each size; a rule with several jobs
shows its slowest. All inputs are simulated, with seeds that no setting was tuned on.
"""


@dataclass(frozen=True)
class Call:
    """``label`` starts with the public name, as in "IHT.fit, logistic"."""

    label: str
    function: Callable[[], object]
    needed: float = 10


def publish_growth(analysis, title, calls, studies, *, method, needed=None, untimed=None):
    """Write docs/benchmarks/<analysis>_growth.md.

    ``method`` says what the usual input is. ``needed`` maps the rules whose work does not grow
    tenfold to their factor; ``untimed`` maps public names and rules to the reason.
    """
    untimed = untimed or {}
    functions = time_calls(calls)
    rules = time_rules(analysis, studies, needed or {})
    public = importlib.import_module(f"genesieve.{analysis}").__all__
    source = (ROOT / "workflow" / "rules" / f"{analysis}.smk").read_text()
    defined = re.findall(r"^rule (\w+):", source, re.MULTILINE)
    rows = [
        _coverage("Public names timed", public, functions["Function"], untimed),
        _coverage("Rules timed", defined, rules["Rule"], untimed),
        _growth("Functions that grow faster than needed", functions),
        _growth("Rules that grow faster than needed", rules),
    ]
    excuses = "".join(f"\n- `{name}`: {reason}" for name, reason in untimed.items())
    method = f"{method.strip()}\n{METHOD}" + (f"\nNot timed here:\n{excuses}" if untimed else "")
    tables = {"Library": functions, "Workflow": rules}
    publish(f"{analysis}_growth", title, rows, method=method, tables=tables)


def time_calls(calls):
    rows = defaultdict(dict)
    for scale, column in SCALES.items():
        with tempfile.TemporaryDirectory() as folder:
            for one in calls(scale, Path(folder)):
                if scale == min(SCALES):
                    one.function()  # compiles and imports
                seconds, _ = best_time(one.function, 1)
                if seconds < REPEAT_BELOW_SECONDS:
                    seconds = min(seconds, best_time(one.function, 2)[0])
                print(f"{scale}x {one.label}: {seconds:.3f} s", flush=True)
                rows[one.label] |= {column: round(seconds, 3), "Needed": one.needed}
    return _with_growth(rows, "Function")


def time_rules(analysis, studies, needed):
    rows = defaultdict(dict)
    for scale, column in SCALES.items():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "studies.yaml").write_text(yaml.safe_dump({analysis: studies(scale, folder)}))
            arguments = ["--snakefile", ROOT / "Snakefile", "--configfile", "studies.yaml"]
            call(*SNAKEMAKE, *arguments, "--cores", "all", "--benchmark-extended", cwd=folder)
            for rule, job in slowest_jobs(folder).iterrows():
                rows[rule] |= {column: job["s"], "Needed": needed.get(rule, 10)}
                rows[rule]["Memory at 10x (MB)"] = job["max_rss"]
    return _with_growth(rows, "Rule")


def slowest_jobs(folder):
    """Seconds and megabytes by rule, from a run with ``--benchmark-extended``."""
    paths = folder.glob("logs/**/*.benchmark.tsv")
    jobs = pd.concat(pd.read_csv(path, sep="\t", na_values="-") for path in paths)
    return jobs.groupby("rule_name")[["s", "max_rss"]].max().round({"s": 1, "max_rss": 0})


def _with_growth(rows, kind):
    frame = pd.DataFrame.from_dict(rows, orient="index").rename_axis(kind).reset_index()
    growth = frame[SCALES[10]] / frame[SCALES[1]].clip(lower=SHORTEST_SECONDS)
    first = [kind, *SCALES.values(), "Growth", "Needed"]
    frame = frame.assign(Growth=growth.round(1))
    return frame[first + [name for name in frame if name not in first]]


def _coverage(what, names, labels, untimed):
    timed = set(names) & {re.match(r"\w+", label)[0] for label in labels}
    forgotten = sorted(set(names) - timed - set(untimed))
    ours = f"{len(timed)} of {len(names)}" + "".join(f"; not {name}" for name in forgotten)
    return Measurement(what, ours, target="all that read a user's data", met=not forgotten)


def _growth(what, frame):
    steep = frame.loc[~(frame["Growth"] <= SLACK * frame["Needed"]), frame.columns[0]]
    return Measurement(what, "; ".join(steep) or "none", target="none", met=steep.empty)
