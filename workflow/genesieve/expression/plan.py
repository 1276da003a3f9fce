"""What an expression study reads and writes."""

from pathlib import Path
from typing import Any

from genesieve.errors import InputError
from genesieve.location import ROOT

Study = dict[str, Any]

COLON = ROOT / "workflow" / "data" / "colon"
COLON_ANNOTATION = "resources/expression/colon_annotation.tsv"
STRING_LINKS = "resources/expression/string_v12_links.tsv"
GOLDEN_SPIKE = "resources/expression/golden_spike"
SIMULATED = "results/expression/{study}/simulated_data"

_SOURCES = ("matrix", "dataset", "simulate", "simulation_study")


def check(study: Study) -> None:
    """Refuse combinations of keys that make no sense."""
    if sum(study[key] is not None for key in _SOURCES) != 1:
        raise InputError(f"give exactly one of {', '.join(_SOURCES)}")
    if (study["matrix"] is None) != (study["samples"] is None):
        raise InputError("matrix and samples go together")
    if study["groups"] and len({str(group).casefold() for group in study["groups"]}) < 2:
        raise InputError("groups must name two different groups")
    if study["permutations"] * study["fdr"] < 1:
        raise InputError(f"an fdr of {study['fdr']} needs {round(1 / study['fdr'])} permutations")
    if (design := study["simulate"]) and design["paired"] and len(set(design["samples"])) > 1:
        raise InputError("simulate.paired needs groups of one size")
    if (grid := study["simulation_study"]) and min(grid["changed"]) * grid["genes"] < 1:
        raise InputError("simulation_study.changed must come to at least one gene")


def is_comparison(study: Study) -> bool:
    """Whether the study analyses one matrix, and is not the paper's grid of simulations."""
    return study["simulation_study"] is None


def data_in(folder: str) -> dict[str, str]:
    """The files of a data set that the workflow makes itself."""
    return {name: f"{folder}/{name}.tsv" for name in ("matrix", "samples", "truth")}


def _files(study: Study) -> dict[str, str]:
    files = {}
    if study["simulate"] is not None:
        files = data_in(SIMULATED)
    elif study["dataset"] == "golden_spike":
        files = data_in(GOLDEN_SPIKE)
    elif study["dataset"] == "colon":
        files = {name: str(COLON / f"{name}.tsv") for name in ("matrix", "samples", "annotation")}
    return files | {
        key: study[key] for key in ("matrix", "samples", "annotation", "truth") if study[key]
    }


def data_files(study: Study) -> dict[str, str]:
    """The matrix, the sample sheet and any annotation."""
    return {key: path for key, path in _files(study).items() if key != "truth"}


def truth_file(study: Study) -> str | None:
    return _files(study).get("truth")


def network_files(study: Study) -> dict[str, str]:
    network = study["network"] or {}
    return {key: network[key] for key in ("links", "info") if network.get(key)}


def references(study: Study) -> dict[str, str]:
    """The user's truth and network files, which can be checked before the fit.

    Files that another rule makes are left to the rules that depend on them.
    """
    truth = {"truth": study["truth"]} if study["truth"] else {}
    ready = (
        files
        for files in (truth, network_files(study))
        if all(path != STRING_LINKS and Path(path).exists() for path in files.values())
    )
    return {key: path for files in ready for key, path in files.items()}


def pair_column(study: Study) -> str | None:
    return "patient" if study["simulate"] and study["simulate"]["paired"] else study["pair_column"]


def evidence(study: Study) -> dict[str, str]:
    """The study's own tables that bear on the paper's claims."""
    names = ["genes"] + ["metrics"] * bool(truth_file(study)) + ["network"] * bool(study["network"])
    return {name: f"results/expression/{{study}}/{name}.tsv" for name in names}


def inputs(study: Study) -> list[str]:
    files = _files(study) | network_files(study)
    return [path for path in files.values() if not path.startswith(SIMULATED)]


def tables(study: Study) -> list[str]:
    if is_comparison(study):
        names = ["selected", "genes", "dropped", "heat_map"]
        names += ["metrics", "roc"] * bool(truth_file(study))
        names += ["network", "network_edges"] * bool(study["network"])
    else:
        names = [f"simulated_{name}" for name in ("contest", "metrics", "runs", "roc")]
    return [f"{name}.tsv" for name in (*names, "summary", "claims")]


def figures(study: Study) -> list[str]:
    if not is_comparison(study):
        return ["simulated_contest", "simulated_roc", "simulated_auc"]
    stems = ["selection", "heat_map", "influence", "venn"]
    return stems + ["roc"] * bool(truth_file(study)) + ["network"] * bool(study["network"])


def title(name: str, study: Study) -> str:
    """What figures call the study: simulated data always says so."""
    is_simulated = study["simulate"] is not None or not is_comparison(study)
    return f"{name} (simulated)" if is_simulated and "simulat" not in name.lower() else name
