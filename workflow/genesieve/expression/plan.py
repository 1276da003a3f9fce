"""What an expression study reads and writes."""

from genesieve.errors import InputError
from genesieve.expression.settings import Layout, Study
from genesieve.location import ROOT
from genesieve.settings import file_of

COLON = ROOT / "workflow" / "data" / "colon"
COLON_ANNOTATION = "resources/expression/colon_annotation.tsv"
STRING_LINKS = "resources/expression/string_v12_links.tsv"
GOLDEN_SPIKE = "resources/expression/golden_spike"
SIMULATED = "results/expression/{study}/simulated_data"

_SOURCES = ("matrix", "dataset", "simulate", "simulation_study")


def check(study: Study) -> None:
    """Refuse combinations of keys that make no sense."""
    if sum(getattr(study, key) is not None for key in _SOURCES) != 1:
        raise InputError(f"give exactly one of {', '.join(_SOURCES)}")
    if (study.matrix is None) != (study.samples is None):
        raise InputError("matrix and samples go together")
    if study.permutations * study.fdr < 1:
        raise InputError(f"an fdr of {study.fdr} needs {round(1 / study.fdr)} permutations")
    if (design := study.simulate) and design.paired and len(set(design.samples)) > 1:
        raise InputError("simulate.paired needs groups of one size")
    if (grid := study.simulation_study) and min(grid.changed) * grid.genes < 1:
        raise InputError("simulation_study.changed must come to at least one gene")


def is_comparison(study: Study) -> bool:
    """Whether the study analyses one matrix, and is not the paper's grid of simulations."""
    return study.simulation_study is None


def data_in(folder: str) -> dict[str, str]:
    """The files of a data set that the workflow makes itself."""
    return {name: f"{folder}/{name}.tsv" for name in ("matrix", "samples", "truth")}


def _files(study: Study) -> dict[str, str]:
    files = {}
    if study.simulate is not None:
        files = data_in(SIMULATED)
    elif study.dataset == "golden_spike":
        files = data_in(GOLDEN_SPIKE)
    elif study.dataset == "colon":
        files = {name: str(COLON / f"{name}.tsv") for name in ("matrix", "samples", "annotation")}
    return files | {
        key: getattr(study, key)
        for key in ("matrix", "samples", "annotation", "truth")
        if getattr(study, key)
    }


def data_files(study: Study) -> dict[str, str]:
    """The matrix, the sample sheet and any annotation."""
    return {key: path for key, path in _files(study).items() if key != "truth"}


def truth_file(study: Study) -> str | None:
    return _files(study).get("truth")


def network_files(study: Study) -> dict[str, str]:
    return (
        study.network.model_dump(include={"links", "info"}, exclude_none=True)
        if study.network
        else {}
    )


def layout(study: Study) -> Layout:
    is_paired = study.simulate and study.simulate.paired
    return Layout.within(study).model_copy(update={"pair_column": "patient"} if is_paired else {})


def evidence(study: Study) -> dict[str, str]:
    """The study's own tables that bear on the paper's claims."""
    names = ["genes"] + ["metrics"] * bool(truth_file(study)) + ["network"] * bool(study.network)
    return {name: f"results/expression/{{study}}/{name}.tsv" for name in names}


def inputs(study: Study) -> list[str]:
    files = _files(study) | network_files(study)
    return [file_of(path) for path in files.values() if not path.startswith(SIMULATED)]


def tables(study: Study) -> list[str]:
    if is_comparison(study):
        names = ["selected", "genes", "dropped", "heat_map"]
        names += ["metrics", "roc"] * bool(truth_file(study))
        names += ["network", "network_edges"] * bool(study.network)
    else:
        names = [f"simulated_{name}" for name in ("contest", "metrics", "runs", "roc")]
    return [f"{name}.tsv" for name in (*names, "summary", "claims")]


def figures(study: Study) -> list[str]:
    if not is_comparison(study):
        return ["simulated_contest", "simulated_roc", "simulated_auc"]
    stems = ["selection", "heat_map", "influence", "venn"]
    return stems + ["roc"] * bool(truth_file(study)) + ["network"] * bool(study.network)


def is_simulated(study: Study) -> bool:
    return study.simulate is not None or not is_comparison(study)
