"""Check a configuration against the schemas and fill in its defaults, before any job starts."""

import copy
import datetime
import difflib
import importlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import jsonschema
import yaml

from genesieve.errors import InputError

ANALYSES = ("literature", "expression", "gwas", "alignment")
PUBLISHED_PREFIX = "published_"

Settings = dict[str, Any]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_STUDY_NAME = re.compile(r"\w([\w .+-]{0,98}\w)?")
_WILDCARD = re.compile(r"\{\s*\w+\s*(,.*)?\}")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")
_WORDS = {"true": (True, "boolean"), "false": (False, "boolean"), "null": (None, "null")}
_MADE_BY_RULES = ("resources/", "results/")


def load_yaml(path: Path) -> Any:
    """Read one of the workflow's own YAML files."""
    return yaml.load(path.read_text("utf-8"), _LOADER)


def refuse_repeated_keys(paths: Iterable[Path]) -> None:
    """Raise if a YAML file gives a key twice: its reader would silently keep only the last."""
    for path in paths:
        is_yaml = path.suffix.lower() in (".yaml", ".yml")
        nodes = [yaml.compose(path.read_text("utf-8"), _LOADER)] if is_yaml else []
        while nodes:
            node = nodes.pop()
            if isinstance(node, yaml.SequenceNode):
                nodes += node.value
            elif isinstance(node, yaml.MappingNode):
                lines: dict[str, int] = {}
                for key, value in node.value:
                    name, line = str(key.value), key.start_mark.line + 1
                    if name in lines and name != "<<":
                        raise InputError(
                            f"{path}, line {line}: {name!r} is already set on line {lines[name]}; "
                            "merge the two, or rename one"
                        )
                    lines[name] = line
                    nodes.append(value)


def plan_of(analysis: str) -> ModuleType:
    """Return the module that lists what an analysis's studies read and write."""
    return importlib.import_module(f"genesieve.{analysis}.plan")


def load_settings(root: Path, given: Mapping[str, Any], *, check_files: bool = True) -> Settings:
    """Lay the user's settings over ``root/config.yaml``; add the published studies.

    Naming any study replaces all default studies. Each analysis maps study names to settings.
    Turn ``check_files`` off where another workflow's rules may make the studies' inputs.
    """
    defaults = load_yaml(root / "config.yaml")
    if any(analysis in given for analysis in ANALYSES):
        defaults = {key: value for key, value in defaults.items() if key not in ANALYSES}
    schemas = root / "workflow" / "schemas"
    settings = _complete({**defaults, **given}, load_yaml(schemas / "config.schema.yaml"), [])

    for analysis in ANALYSES:
        studies = {_study_name(name): study for name, study in (settings[analysis] or {}).items()}
        studies |= load_yaml(root / "workflow" / "data" / "published" / f"{analysis}.yaml")
        schema = None
        if not hasattr(plan_of(analysis).Study, "checked"):
            schema = load_yaml(schemas / f"{analysis}.schema.yaml")
        settings[analysis] = {
            name: _complete_study(study, schema, analysis, name) for name, study in studies.items()
        }
        if check_files:
            _check_files(analysis, settings[analysis])
    return settings


def _study_name(key: object) -> str:
    name = str(key)
    if not _STUDY_NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a study, since it names a folder: use up to 100 letters, "
            "digits and underscores, with spaces, dots, plus signs or hyphens between them"
        )
    if name.startswith(PUBLISHED_PREFIX):
        raise InputError(f"{name!r}: names that start with {PUBLISHED_PREFIX} are reserved")
    return name


def _complete_study(study: Any, schema: Any, analysis: str, name: str) -> Any:
    if schema:
        study = _complete(study, schema, [analysis, name])
    try:
        if not schema:
            study = plan_of(analysis).Study.checked(study)
        plan_of(analysis).check(study)
        for path in plan_of(analysis).inputs(study):
            if _WILDCARD.search(path):
                raise InputError(
                    f"Snakemake takes the braces in {path!r} for a wildcard; rename it"
                )
    except InputError as error:
        raise InputError(f"configuration, {analysis}.{name}: {error}") from None
    return study


def _check_files(analysis: str, studies: Settings) -> None:
    for name, study in studies.items():
        if Path("results", analysis, name, "summary.tsv").exists():
            continue  # its figures can be redrawn without its inputs
        for path in plan_of(analysis).inputs(study):
            if not (path.startswith(_MADE_BY_RULES) or Path(path).exists()):
                where = "" if Path(path).is_absolute() else f" in {Path.cwd()}"
                raise InputError(f"configuration, {analysis}.{name}: no file {path!r}{where}")


def _complete(settings: Any, schema: Settings, place: list[str]) -> Settings:
    settings = _with_defaults(settings, schema, schema)
    errors = list(jsonschema.Draft202012Validator(schema).iter_errors(settings))
    if not errors:
        return settings
    # A misspelt key also looks like a missing one; the misspelling is the cause.
    unknown = [error for error in errors if error.validator == "additionalProperties"]
    error = jsonschema.exceptions.best_match(unknown or errors)
    where = ".".join(map(str, [*place, *error.absolute_path]))
    raise InputError(f"configuration{', ' * bool(where)}{where}: {_describe(error)}")


def _with_defaults(value: Any, schema: Any, root: Settings) -> Any:
    if not isinstance(schema, dict):
        return value
    if "$ref" in schema:
        schema = _referent(schema, root) | schema
    types = _types(schema, root)
    if value is None and "null" not in types:  # a key with nothing after it
        value = copy.deepcopy(schema.get("default"))
    value = _as_meant(value, types)
    if isinstance(value, list):
        return [_with_defaults(item, schema.get("items"), root) for item in value]
    if not isinstance(value, Mapping):
        return value
    properties = schema.get("properties", {})
    defaults = {key: rule["default"] for key, rule in properties.items() if "default" in rule}
    others = schema.get("additionalProperties")
    return {
        str(key): _with_defaults(item, properties.get(key, others), root)
        for key, item in {**copy.deepcopy(defaults), **value}.items()
    }


def _referent(schema: Settings, root: Settings) -> Settings:
    return root["$defs"][schema["$ref"].split("/")[-1]]


def _types(schema: Settings, root: Settings) -> set[str]:
    if "$ref" in schema:
        return _types(_referent(schema, root), root)
    named = schema.get("type", ["null"] if None in schema.get("enum", ()) else [])
    alternatives = (_types(option, root) for option in schema.get("anyOf", ()))
    return ({named} if isinstance(named, str) else set(named)).union(*alternatives)


def _as_meant(value: Any, types: set[str]) -> Any:
    """Undo YAML's guesses: 1e-3 is text there, 2024 a number, and all within --config is text."""
    if isinstance(value, str):
        meaning, kind = _WORDS.get(value.lower(), (value, ""))
        if kind in types:
            return meaning
        if "string" in types:
            return os.path.expanduser(value) if "/" in value else value  # noqa: PTH111
        if types & {"integer", "number"} and _NUMBER.fullmatch(value):
            value = int(value) if value.isdecimal() else float(value)
    if isinstance(value, float) and "integer" in types and value.is_integer():
        return int(value)
    kinds = {int: {"integer", "number"}, float: {"number"}, datetime.date: set[str]()}
    if "string" in types and type(value) in kinds and not kinds[type(value)] & types:
        return str(value)
    return [value] if "array" in types and not isinstance(value, list | None) else value


def _describe(error: Any) -> str:
    wants_text = error.validator == "type" and "string" in error.validator_value
    if wants_text and isinstance(error.instance, bool):
        return f"{error.message}; put yes, no, on, off, true or false in quotes where it is a name"
    if error.validator != "additionalProperties":
        return str(error.message)
    known = list(error.schema.get("properties", {}))
    key = next(str(key) for key in error.instance if key not in known)
    if close := difflib.get_close_matches(key.lower(), known, n=1):
        return f"unknown key {key!r}; did you mean {close[0]!r}?"
    return f"unknown key {key!r}; the keys here are {', '.join(known)}"


def study(plan: Any, settings: Any) -> Any:
    return plan.Study(**settings) if hasattr(plan.Study, "checked") else settings


def describe(analysis: str, folder: Path, study: Any) -> Any:
    from genesieve.pages.content import Page

    if not (Path(__file__).parents[1] / analysis / "study" / "page.py").exists():
        return Page("Finished", [], [], [], [], "", [])
    return importlib.import_module(f"genesieve.{analysis}.study.page").describe(folder, study)
