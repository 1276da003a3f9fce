"""The base of all typed settings. Light to import: the Snakefile loads every analysis's models."""

import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from genesieve.errors import InputError

Item = TypeVar("Item")

_SHEET = re.compile(r"(.+?\.(?:xls[xmb]?|ods)(?:\.(?:gz|bz2|xz|zst|zip))?)#.+", re.IGNORECASE)


def file_of(path: str) -> str:
    """Return the file that a setting names: ``book.xlsx#Sheet 2`` is a sheet of ``book.xlsx``."""
    sheet = _SHEET.fullmatch(path)
    return sheet[1] if sheet else path


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _expand_home(path: str) -> str:
    return os.path.expanduser(path) if "/" in path else path  # noqa: PTH111


def _as_number(value: Any) -> Any:
    """Pydantic reads "1000" as a whole number, but not "1e3"."""
    return float(value) if isinstance(value, str) and "e" in value and value[0].isdigit() else value


File = Annotated[str, Field(min_length=1), BeforeValidator(_as_path), AfterValidator(_expand_home)]
Listed = Annotated[list[Item], BeforeValidator(_as_list)]  # one item needs no brackets
Whole = Annotated[int, BeforeValidator(_as_number)]


class Settings(BaseModel):
    """Settings that refuse unknown keys. A key with nothing after it keeps its default.

    Configuration files are read as text, so that a name stays as typed; a field's type converts it.
    A docstring below a field describes it.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @classmethod
    def checked(cls, given: Any) -> Self:
        """Return the settings in a mapping, or raise an `InputError` that names the wrong key."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InputError(_describe(error, given)) from None

    @classmethod
    def within(cls, settings: "Settings") -> Self:
        """Return this stage's share of a study's settings."""
        return cls.model_construct(**{key: getattr(settings, key) for key in cls.model_fields})

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        known = list(cls.model_fields)
        for key in given:
            if key not in known:
                close = get_close_matches(str(key).lower(), known, n=1)
                hint = f"did you mean {close[0]!r}?" if close else "the keys here are "
                raise InputError(f"unknown key {key!r}; {hint}{'' if close else ', '.join(known)}")
        return {key: value for key, value in given.items() if value is not None}


def _describe(failure: ValidationError, given: Any) -> str:
    # Each member of a union objects; the one that got furthest is the one that was meant.
    error = max(
        failure.errors(),
        key=lambda error: (len(_keys(error["loc"], given)), error["type"] == "value_error"),
    )
    keys, value = _keys(error["loc"], given), error["input"]
    if error["type"] == "value_error":
        cause = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        cause = f"the key {error['loc'][-1]!r} is needed"
    elif error["type"] in ("model_type", "dict_type"):
        cause = f"should hold keys and their values, not {value!r:.60}"
    elif error["type"] == "too_long":
        cause = f"has {len(value):,} entries; the limit is {error['ctx']['max_length']:,}"
    elif error["type"] == "string_type" and isinstance(value, bool):
        cause = "put yes, no, on, off, true or false in quotes where it is a name"
    else:
        expected = error["msg"].removeprefix("Input ").partition(", unable")[0]
        cause = f"{expected[0].lower()}{expected[1:]}, not {value!r:.60}"
    return f"{'.'.join(keys)}: {cause}" if keys else cause


def _keys(location: tuple[int | str, ...], given: Any) -> list[str]:
    """The steps of an error's location that the user wrote; the others name members of unions."""
    keys = []
    for step in location:
        is_item = isinstance(given, list) and isinstance(step, int)
        if is_item or (isinstance(given, Mapping) and step in given):
            keys.append(str(step))
            given = given[step]
    return keys
