"""What a literature study reads and writes. Standard library only: the Snakefile imports this."""

from typing import Any

from genesieve.errors import InputError

Study = dict[str, Any]

KAGGLE_FOLDER = "resources/kaggle"
EXPLORATION = ("classes", "genes", "variations", "missing_texts")

_SOURCES = ("variants", "table", "civic", "kaggle", "simulate", "model")
_FILE_KEYS = ("variants", "text", "table", "civic", "documents")


def check(study: Study) -> None:
    """Refuse combinations of keys that make no study."""
    if sum(_has(study, source) for source in _SOURCES) != 1:
        raise InputError(
            "name exactly one input: variants with text, table, civic, kaggle, simulate or model"
        )
    predict = study["predict"]
    for keys in (study, predict or {}):
        if _has(keys, "variants") != _has(keys, "text"):
            raise InputError("variants and text go together")
    if predict is not None and _has(predict, "variants") == _has(predict, "table"):
        raise InputError("predict needs either variants with text, or table")
    if _has(study, "model"):
        if predict is None:
            raise InputError("a saved model needs variants to predict")
        if unused := [key for key in ("documents", "pmi_genes", "pmi_terms") if study[key]]:
            raise InputError(f"{unused[0]} has no use beside a saved model")
    if simulated := study["simulate"]:
        if not simulated["documents"] <= simulated["rows"] <= 1000 * simulated["genes"]:
            raise InputError("simulate needs a row for each document, and a gene per 1,000 rows")
        if predict is not None:
            raise InputError("a simulated study sets simulate.predict, a number of rows")


def trains(study: Study) -> bool:
    return not _has(study, "model")


def predicts(study: Study) -> bool:
    return bool(study["predict"] or (study["simulate"] and study["simulate"]["predict"]))


def files(study: Study, part: str, folder: str) -> dict[str, str]:
    """The files of the `training` or `test` part by key; the results are in `folder`."""
    keys = study if part == "training" else study["predict"] or {}
    named = {key: keys[key] for key in _FILE_KEYS if _has(keys, key)}
    if study["simulate"]:
        return named | {key: f"{folder}simulated/{part}_{key}" for key in ("variants", "text")}
    if study["kaggle"] and part == "training":
        return named | {key: f"{KAGGLE_FOLDER}/{part}_{key}.zip" for key in ("variants", "text")}
    return named


def preflight(study: Study, folder: str) -> dict[str, Any]:
    """The arguments of `preflight.check_study`."""
    predict = files(study, "test", folder) if study["predict"] else {}
    return {"splits": study["splits"], "pmi_genes": study["pmi_genes"], "predict": predict}


def summarised(study: Study, folder: str) -> dict[str, str]:
    """The tables behind the summary and the claims, by name."""
    names: dict[str, str] = {}
    if trains(study):
        own = ("classes", "genes", "variations", "metrics", "pmi_variants", "pmi_genes")
        names |= {name: name for name in own} | {"training_counts": "work/training_counts"}
    if predicts(study):
        names |= {"predictions": "predictions", "test_counts": "work/test_counts"}
    if study["simulate"]:
        names["truth"] = "simulated/truth"
    return {name: f"{folder}{stem}.tsv" for name, stem in names.items()}


def title(study: Study, name: str) -> str:
    """The study's name for figures, which always own up to simulated data."""
    unlabelled = study["simulate"] and "simulated" not in name.lower()
    return f"{name} (simulated)" if unlabelled else name


def inputs(study: Study) -> list[str]:
    if study["simulate"]:
        return []
    paths = [path for part in ("training", "test") for path in files(study, part, "").values()]
    return paths if trains(study) else [study["model"], *paths]


def tables(study: Study) -> list[str]:
    names = []
    if trains(study):
        names += ["metrics", "out_of_fold", "confusion", "calibration", *EXPLORATION]
        names += ["pmi", "pmi_variants", "pmi_genes"] + ["pmi_terms"] * bool(study["pmi_terms"])
    names += ["predictions"] * predicts(study)
    return [f"{name}.tsv" for name in [*names, "summary", "claims"]]


def figures(study: Study) -> list[str]:
    return ["exploration", "pmi", "scores", "confusion", "calibration"] if trains(study) else []


def _has(keys: Study, key: str) -> bool:
    return bool(keys.get(key))
