"""What an expression study reads and writes."""

from genesieve.errors import InputError
from genesieve.expression.settings import Layout, Preparation, Study
from genesieve.location import ROOT
from genesieve.settings import file_of

COLON = ROOT / "workflow" / "data" / "colon"
COLON_ANNOTATION = "resources/expression/colon_annotation.tsv"
STRING_LINKS = "resources/expression/string_v12_links.tsv"
GOLDEN_SPIKE = "resources/expression/golden_spike"
PASILLA_COUNTS = "resources/downloads/pasilla/pasilla_gene_counts.tsv"
PASILLA_SHEET = "resources/expression/pasilla_samples.tsv"
SIMULATED = "results/expression/{study}/simulated_data"

_DATA = ("matrix", "samples", "annotation", "transcripts", "aliases")
_SOURCES = ("matrix", "dataset", "simulate", "simulation_study")


def check(study: Study) -> None:
    """Refuse combinations of keys that make no sense."""
    if sum(getattr(study, key) is not None for key in _SOURCES) != 1:
        raise InputError(f"give exactly one of {', '.join(_SOURCES)}")
    if study.samples and study.matrix is None:
        raise InputError("samples is the sheet of a matrix; give that too")
    if (design := study.simulate) and design.paired and len(set(design.samples)) > 1:
        raise InputError("simulate.paired needs groups of one size")
    if (grid := study.simulation_study) and min(grid.changed) * grid.genes < 1:
        raise InputError("simulation_study.changed must come to at least one gene")


def is_comparison(study: Study) -> bool:
    """Return whether the study analyses one matrix, and is not the paper's grid of simulations."""
    return study.simulation_study is None


def is_small(study: Study) -> bool:
    """Return whether the study is known to be too small to gain from threads."""
    simulate = study.simulate
    return simulate.genes * sum(simulate.samples) < 10**6 if simulate else study.dataset == "colon"


def data_in(folder: str) -> dict[str, str]:
    """Return the files of a data set that the workflow makes itself."""
    return {name: f"{folder}/{name}.tsv" for name in ("matrix", "samples", "truth")}


def _files(study: Study) -> dict[str, str]:
    files = {}
    if study.simulate is not None:
        files = data_in(SIMULATED)
    elif study.dataset == "golden_spike":
        files = data_in(GOLDEN_SPIKE)
    elif study.dataset == "pasilla":
        files = {"matrix": PASILLA_COUNTS, "samples": PASILLA_SHEET}
    elif study.dataset == "colon":
        files = {name: str(COLON / f"{name}.tsv") for name in ("matrix", "samples", "annotation")}
    return files | study.model_dump(include={*_DATA, "truth", "gene_sets"}, exclude_none=True)


def data_files(study: Study) -> dict[str, str]:
    """Return the matrix, the sheet and the tables of names, with any sheet of a workbook."""
    return {key: path for key, path in _files(study).items() if key in _DATA}


def truth_file(study: Study) -> str | None:
    return _files(study).get("truth")


def network_files(study: Study) -> list[str]:
    network = study.network
    return [path for path in (network.links, network.info) if path] if network else []


def layout(study: Study) -> Layout:
    is_paired = study.simulate and study.simulate.paired
    return Layout.within(study).model_copy(update={"pair_column": "patient"} if is_paired else {})


def preparation(study: Study) -> Preparation:
    """Return how the values are prepared. The scale of simulated ones is known."""
    settings = Preparation.within(study)
    if study.simulate is None or settings != Preparation.checked({}):
        return settings
    return Preparation.checked({"scale": "counts" if study.simulate.counts else "log2"})


def evidence(study: Study) -> dict[str, str]:
    """Return the study's own tables that bear on the paper's claims."""
    names = ["genes"] + ["metrics"] * bool(truth_file(study)) + ["network"] * bool(study.network)
    return {name: f"results/expression/{{study}}/{name}.tsv" for name in names}


def inputs(study: Study) -> list[str]:
    files = [*_files(study).values(), *network_files(study)]
    return list(dict.fromkeys(file_of(path) for path in files if not path.startswith(SIMULATED)))


def tables(study: Study) -> list[str]:
    if is_comparison(study):
        names = ["selected", "genes", "contrasts", "gene_evidence", "dropped", "on_off"]
        names += ["sample_checks", "column_checks", "heat_map"]
        names += ["gene_sets"] * bool(study.gene_sets)
        names += ["metrics", "roc"] * bool(truth_file(study))
        names += ["network", "network_edges"] * bool(study.network)
    else:
        names = [f"simulated_{name}" for name in ("contest", "metrics", "runs", "roc")]
    return [f"{name}.tsv" for name in (*names, "summary", "claims")]


def figures(study: Study) -> list[str]:
    if not is_comparison(study):
        return ["simulated_contest", "simulated_roc", "simulated_auc"]
    stems = ["volcano", "samples", "heat_map", "selection", "influence", "venn"]
    return stems + ["roc"] * bool(truth_file(study)) + ["network"] * bool(study.network)


def is_simulated(study: Study) -> bool:
    return study.simulate is not None or not is_comparison(study)
