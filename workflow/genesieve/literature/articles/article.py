"""One paper's text, whatever its format."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from genesieve.errors import InputError

MAX_CHARACTERS = 50 * 2**20
PARAGRAPH_BREAK = "\n\n"

Passage = tuple[str, str]  # its section, and its text


@dataclass(frozen=True)
class Article:
    """A paper without its references. A blank line ends each paragraph and each row of a table.

    Attributes
    ----------
    ids
        Those of ``pmid``, ``pmcid`` and ``doi`` that the file gives.
    starts, sections
        The offset in `text` at which each section starts, and its name.
    """

    format: str
    ids: dict[str, str]
    title: str
    text: str
    starts: list[int]
    sections: list[str]

    @classmethod
    def of(
        cls,
        format: str,
        ids: Mapping[str, str | None],
        passages: Iterable[Passage],
        *,
        joint: str = PARAGRAPH_BREAK,
    ) -> Self:
        """Join passages. The title is that of the section "Title"."""
        texts, starts, sections, length, title = [], [0], [""], 0, ""
        for section, text in passages:
            if not text:
                continue
            if section != sections[-1]:
                starts.append(length)
                sections.append(section)
            title = title or (text if section == "Title" else "")
            texts.append(text)
            length += len(text) + len(joint)
        if length > MAX_CHARACTERS:
            raise InputError(f"a paper is over the limit of {MAX_CHARACTERS >> 20} MiB of text")
        given = {kind: (value or "").strip().lower() for kind, value in ids.items()}
        given = {kind: value.removeprefix("pmc") for kind, value in given.items() if value}
        return cls(format, given, title, joint.join(texts), starts, sections)

    def section_at(self, offset: int) -> str:
        """Return the name of the section that holds a character."""
        return self.sections[bisect_right(self.starts, offset) - 1]


def one_line(text: str) -> str:
    """Return the text with single spaces for its line breaks and indentation."""
    return " ".join(text.split()) if "\n" in text or "  " in text or "\t" in text else text.strip()
