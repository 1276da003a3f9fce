"""Read and check a configuration, before any job starts."""

import importlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml
from pydantic import Field, field_validator

from genesieve.errors import InputError
from genesieve.settings import File, Settings, Whole

ANALYSES = ("literature", "expression", "gwas", "alignment", "evidence")
PUBLISHED_PREFIX = "published_"

_STUDY_NAME = re.compile(r"\w([\w .+-]{0,98}\w)?")
_WILDCARD = re.compile(r"\{\s*\w+\s*(,.*)?\}")
_YAML_TAG = "tag:yaml.org,2002:"


class Spark(Settings):
    """Where the literature rules run Spark."""

    master: str | None = None
    """Spark's master URL; without one, Spark runs inside the job, on the rule's threads."""
    settings: dict[str, str | bool | int | float] = Field(default={})
    """Spark properties by name."""

    @field_validator("settings")
    @classmethod
    def _spell_booleans(cls, settings: dict[str, Any]) -> dict[str, Any]:
        words = {"yes": True, "on": True, "no": False, "off": False}
        return {key: words.get(str(value).lower(), value) for key, value in settings.items()}


class Configuration(Settings):
    """The top level. Each analysis maps names to studies, which its own `Study` checks."""

    seed: Whole = Field(1, ge=0, lt=2**31)
    """Seeds every simulation, fold, permutation and random start."""
    mirror: File | None = None
    """A folder or URL that holds the public downloads by name."""
    spark: Spark = Spark()
    literature: dict[str, Any] = Field(default={})
    expression: dict[str, Any] = Field(default={})
    gwas: dict[str, Any] = Field(default={})
    alignment: dict[str, Any] = Field(default={})
    evidence: dict[str, Any] = Field(default={})


class _TextLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Keeps values as typed. YAML itself reads 1.10 as 1.1, 2026_01 as 202601 and NO as false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines and name != "<<":
                raise InputError(
                    f"line {line}: {name!r} is already set on line {lines[name]}; "
                    "merge the two, or rename one"
                )
            lines[name] = line
            if key.tag == f"{_YAML_TAG}null":
                key.tag = f"{_YAML_TAG}str"
        return super().construct_mapping(node, deep)


for _kind in ("bool", "int", "float", "timestamp"):
    _TextLoader.add_constructor(_YAML_TAG + _kind, _TextLoader.construct_yaml_str)


def load_yaml(path: Path) -> Any:
    """Return a YAML or JSON file's content, with each value as the text that was typed, or None."""
    try:
        text = path.read_text("utf-8-sig")
        return json.loads(text) if path.suffix == ".json" else yaml.load(text, _TextLoader)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it again as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
    except (yaml.YAMLError, json.JSONDecodeError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(f"{place}: {getattr(error, 'problem', error)}") from None


def as_typed(files: Iterable[Path], overrides: Mapping[str, Any]) -> dict[str, Any] | None:
    """Merge ``--configfile`` and ``--config`` as Snakemake does, but with names as they were typed.

    Returns None for a template (``__use_yte__``), which only Snakemake can fill in.
    """
    merged: dict[str, Any] = {}
    for layer in [*map(load_yaml, files), _with_nulls(overrides)]:
        if "__use_yte__" in layer:
            return None
        merged = _merge(merged, layer)
    return merged


def plan_of(analysis: str) -> ModuleType:
    """Return the module that lists what an analysis's studies read and write."""
    return importlib.import_module(f"genesieve.{analysis}.plan")


def load_settings(root: Path, given: Mapping[str, Any]) -> dict[str, Any]:
    """Lay the user's settings over ``root/config.yaml``, and add the published studies.

    Naming any study replaces all default studies. Returns `seed`, `mirror`, `spark`, and for each
    analysis its `Study` objects by name.
    """
    defaults = load_yaml(root / "config.yaml")
    if any(analysis in given for analysis in ANALYSES):
        defaults = {key: value for key, value in defaults.items() if key not in ANALYSES}
    try:
        settings = Configuration.checked({**defaults, **given}).model_dump()
    except InputError as error:
        raise InputError(f"configuration: {error}") from None

    for analysis in ANALYSES:
        studies = settings[analysis]
        _check_names(studies)
        studies |= load_yaml(root / "workflow" / "data" / "published" / f"{analysis}.yaml")
        for name, study in studies.items():
            try:
                studies[name] = _checked_study(analysis, study, settings)
            except InputError as error:
                raise InputError(f"configuration, {analysis}.{name}: {error}") from None
    return settings


def _check_names(names: Iterable[str]) -> None:
    folders: dict[str, str] = {}
    for name in names:
        if not _STUDY_NAME.fullmatch(name):
            raise InputError(
                f"{name!r} cannot name a study, since it names a folder: use up to 100 letters, "
                "digits and underscores, with spaces, dots, plus signs or hyphens between them"
            )
        if name.startswith(PUBLISHED_PREFIX):
            raise InputError(f"{name!r}: names that start with {PUBLISHED_PREFIX} are reserved")
        if (twin := folders.setdefault(name.casefold(), name)) != name:
            raise InputError(f"{twin!r} and {name!r} would share one folder on a Mac; rename one")


def _checked_study(analysis: str, given: Any, settings: Mapping[str, Any]) -> Any:
    plan = plan_of(analysis)
    study = plan.Study.checked(given)
    plan.check(study)
    if analysis == "evidence":
        joined = [_joined_study(name, settings) for name in study.joined]
        study = plan.linked(study, joined)
    for path in plan.inputs(study):
        if _WILDCARD.search(path):
            raise InputError(f"Snakemake takes the braces in {path!r} for a wildcard; rename it")
    return study


def _joined_study(path: str, settings: Mapping[str, Any]) -> tuple[list[str], bool]:
    """The tables of the study ``analysis/name``, and whether it is simulated."""
    analysis, _, name = path.partition("/")
    known = [f"{each}/{study}" for each in ANALYSES[:-1] for study in settings[each]]
    if path not in known:
        own = ", ".join(each for each in known if f"/{PUBLISHED_PREFIX}" not in each)
        raise InputError(f"there is no study {path!r}; this configuration has: {own}")
    plan, study = plan_of(analysis), settings[analysis][name]
    return plan.tables(study), plan.is_simulated(study)


def _merge(below: Any, above: Any) -> Any:
    if not (isinstance(below, Mapping) and isinstance(above, Mapping)):
        return above
    return {**below, **{key: _merge(below.get(key), value) for key, value in above.items()}}


def _with_nulls(value: Any) -> Any:
    """Within ``--config``, Snakemake reads null as a word."""
    if isinstance(value, Mapping):
        return {key: _with_nulls(item) for key, item in value.items()}
    return None if value == "null" else value
