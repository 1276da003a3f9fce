"""What an analysis says on a study's page. All of it is plain text, which the page escapes."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Picture:
    """The figure ``figures/<stem>.png``, with a line on how to read it."""

    stem: str
    title: str
    reading: str


@dataclass(frozen=True)
class Listing:
    """A searchable table, most important rows first. A page shows as many as it has room for.

    Text columns are shown as they are, and floats to four digits. Only the page rounds.
    """

    title: str
    reading: str
    rows: pd.DataFrame
    file: str  # the full table, within the study's folder
    total: int | None = None  # the file's rows, if `rows` holds only its first
    # A column of text, and two hidden columns with the characters to mark in it: from, and up to.
    marked: tuple[str, str, str] | None = None


@dataclass(frozen=True)
class Page:
    """A study's answer, for a biologist who has not read the manual."""

    headline: str  # one short line, also for the terminal and the index
    answer: Sequence[str]  # a few plain sentences
    notices: Sequence[str]  # what the reader must know before trusting the answer
    pictures: Sequence[Picture]
    listings: Sequence[Listing]  # the main table first
    methods: str  # a paragraph that a paper could quote
    references: Sequence[str]


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Return "1 gene" or "1,204 genes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
