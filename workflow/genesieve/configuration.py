"""Check a configuration against the schemas and fill in its defaults, before any job starts."""

import copy
import difflib
import importlib
import re
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import jsonschema
import yaml

from genesieve.errors import InputError

ANALYSES = ("literature", "expression", "gwas", "alignment")
PUBLISHED_PREFIX = "published_"

Settings = dict[str, Any]

_STUDY_NAME = re.compile(r"\w([\w .+-]{0,98}\w)?")


def load_yaml(path: Path) -> Any:
    """Read one of the workflow's own YAML files."""
    return yaml.load(path.read_text("utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def plan_of(analysis: str) -> ModuleType:
    """Return the module that lists what an analysis's studies read and write."""
    return importlib.import_module(f"genesieve.{analysis}.plan")


def load_settings(root: Path, given: Mapping[str, Any]) -> Settings:
    """Lay the user's settings over ``root/config.yaml``; add the published studies.

    Naming any study replaces all default studies. Each analysis maps study names to settings.
    """
    defaults = load_yaml(root / "config.yaml")
    if any(analysis in given for analysis in ANALYSES):
        defaults = {key: value for key, value in defaults.items() if key not in ANALYSES}
    schemas = root / "workflow" / "schemas"
    settings = _complete({**defaults, **given}, load_yaml(schemas / "config.schema.yaml"), [])

    for analysis in ANALYSES:
        studies = {_study_name(name): study for name, study in (settings[analysis] or {}).items()}
        studies |= load_yaml(root / "workflow" / "data" / "published" / f"{analysis}.yaml")
        schema = load_yaml(schemas / f"{analysis}.schema.yaml")
        settings[analysis] = {
            name: _complete_study(study, schema, analysis, name) for name, study in studies.items()
        }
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


def _complete_study(study: Any, schema: Settings, analysis: str, name: str) -> Settings:
    study = _complete(study, schema, [analysis, name])
    try:
        plan_of(analysis).check(study)
    except InputError as error:
        raise InputError(f"configuration, {analysis}.{name}: {error}") from None
    return study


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
        value = _with_defaults(value, root["$defs"][schema["$ref"].split("/")[-1]], root)
    if isinstance(value, list):
        return [_with_defaults(item, schema.get("items"), root) for item in value]
    if isinstance(value, str) and "number" in schema.get("type", ""):
        # YAML 1.1 reads 1e-3, with no point, as text.
        return float(value) if re.fullmatch(r"[-+]?[\d]+\.?\d*[eE][-+]?\d+", value) else value
    if not isinstance(value, Mapping):
        return value
    properties = schema.get("properties", {})
    defaults = {key: rule["default"] for key, rule in properties.items() if "default" in rule}
    return {
        key: _with_defaults(item, properties.get(key, schema.get("additionalProperties")), root)
        for key, item in {**copy.deepcopy(defaults), **value}.items()
    }


def _describe(error: Any) -> str:
    if error.validator != "additionalProperties":
        return str(error.message)
    known = list(error.schema.get("properties", {}))
    key = next(str(key) for key in error.instance if key not in known)
    if close := difflib.get_close_matches(key.lower(), known, n=1):
        return f"unknown key {key!r}; did you mean {close[0]!r}?"
    return f"unknown key {key!r}; the keys here are {', '.join(known)}"
