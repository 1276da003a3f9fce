"""What a literature study reads and writes. Light to import: the Snakefile loads it."""

import glob
from pathlib import Path

from genesieve.errors import InputError
from genesieve.literature.settings import LabelledRows, Rows, Study
from genesieve.settings import file_of

__all__ = ["Study", "check", "figures", "inputs", "is_simulated", "tables"]

KAGGLE_FOLDER = "resources/kaggle"
OF_PAPERS = ("variants", "mentions", "reading_list", "papers", "pmi", "gene_evidence")
EXPLORATION = ("classes", "genes", "variations", "missing_texts")

_SOURCES = ("papers", "variants", "table", "civic", "kaggle", "simulate", "model")
_ONLY_FOR_LABELS = ("documents", "pmi_count", "pmi_terms", "splits", "vocabulary")


def check(study: Study) -> None:
    """Refuse combinations of keys that make no study."""
    if sum(bool(getattr(study, source)) for source in _SOURCES) != 1:
        raise InputError(
            "name exactly one input: papers, variants with text, table, civic, kaggle, simulate "
            "or model"
        )
    for rows in filter(None, (study, study.predict)):
        if bool(rows.variants) != bool(rows.text):
            raise InputError("variants and text go together")
    if study.predict and bool(study.predict.variants) == bool(study.predict.table):
        raise InputError("predict needs either variants with text, or table")
    if study.papers:
        _refuse(study, (*_ONLY_FOR_LABELS, "predict", "evidence_sentences"), "beside papers")
    else:
        _refuse(study, ("variant_list", "x_means"), "without papers")
    if study.model:
        if study.predict is None:
            raise InputError("a saved model needs variants to predict")
        _refuse(study, ("documents", "pmi_genes", "pmi_terms", "roles"), "beside a saved model")
    if simulated := study.simulate:
        if not simulated.documents <= simulated.rows <= 1000 * simulated.genes:
            raise InputError("simulate needs a row for each document, and a gene per 1,000 rows")
        if len(simulated.planted) > simulated.genes:
            raise InputError("simulate.planted has more names than there are genes")
        if study.predict is not None:
            raise InputError("a simulated study sets simulate.predict, a number of rows")


def is_simulated(study: Study) -> bool:
    """Return whether the study invents its papers."""
    return study.simulate is not None


def trains(study: Study) -> bool:
    """Return whether the study has labelled rows."""
    return not (study.model or study.papers)


def predicts(study: Study) -> bool:
    """Return whether the study has rows to classify."""
    return bool(study.predict or (study.simulate and study.simulate.predict))


def training_rows(study: Study, folder: str = "") -> LabelledRows:
    """Return the files of the labelled rows, for a study whose results are in `folder`."""
    named = LabelledRows.within(study)
    if study.simulate:
        return named.model_copy(update=_pair(f"{folder}simulated/training_{{}}"))
    if study.kaggle:
        return named.model_copy(update=_pair(f"{KAGGLE_FOLDER}/training_{{}}.zip"))
    return named


def new_rows(study: Study, folder: str = "") -> Rows:
    """Return the files of the rows to classify, for a study whose results are in `folder`."""
    if study.simulate:
        return Rows(**_pair(f"{folder}simulated/test_{{}}"))
    return study.predict or Rows()


def files_of(*paths: str | None) -> list[str]:
    """Return the files behind those of some settings that are given."""
    return [file_of(path) for path in paths if path]


def row_files(rows: Rows) -> list[str]:
    """Return the files that hold some rows."""
    return files_of(*dict(rows).values())


def paper_paths(study: Study) -> list[str]:
    """Return the files and folders of `papers`. A pattern that matches nothing stays as it is."""
    paths: list[str] = []
    for entry in study.papers or ():
        matches = [] if Path(entry).exists() else glob.glob(entry, recursive=True)  # noqa: PTH207
        paths += sorted(matches) or [str(Path(entry))]
    return list(dict.fromkeys(paths))


def inputs(study: Study) -> list[str]:
    """Return every file or folder that the study reads and does not simulate."""
    paths = files_of(study.model, study.variant_list, study.proteins, study.roles, study.documents)
    if not study.simulate:
        paths += row_files(training_rows(study)) + row_files(new_rows(study))
    return list(dict.fromkeys(paper_paths(study) + paths))


def tables(study: Study) -> list[str]:
    """Return the study's tables, within its folder."""
    names = list(OF_PAPERS) if study.papers else []
    if trains(study):
        names += ["gene_evidence"]
        names += ["metrics", "out_of_fold", "confusion", "calibration", *EXPLORATION]
        names += ["pmi", "pmi_variants", "pmi_genes"] + ["pmi_terms"] * bool(study.pmi_terms)
    names += ["predictions"] * predicts(study)
    return [f"{name}.tsv" for name in [*names, "summary", "claims"]]


def figures(study: Study) -> list[str]:
    """Return the stems of the study's figures."""
    if study.papers:
        return ["variants"]
    return ["exploration", "pmi", "scores", "confusion", "calibration"] if trains(study) else []


def summarised(study: Study, folder: str) -> dict[str, str]:
    """Return the tables behind the summary and the claims of a study of rows, by name."""
    names: dict[str, str] = {}
    if trains(study):
        own = ("classes", "genes", "variations", "metrics", "pmi_variants", "pmi_genes")
        names |= {name: name for name in own} | {"training_counts": "work/training_counts"}
    if predicts(study):
        names |= {"predictions": "predictions", "test_counts": "work/test_counts"}
    if study.simulate:
        names["truth"] = "simulated/truth"
    return {name: f"{folder}{stem}.tsv" for name, stem in names.items()}


def _pair(pattern: str) -> dict[str, str]:
    return {key: pattern.replace("{}", key) for key in ("variants", "text")}


def _refuse(study: Study, keys: tuple[str, ...], where: str) -> None:
    for key in keys:
        if getattr(study, key) != Study.model_fields[key].default:
            raise InputError(f"{key} has no use {where}")
