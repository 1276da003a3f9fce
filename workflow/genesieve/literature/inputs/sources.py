"""Read whichever kind of input a study names."""

from collections.abc import Mapping

from genesieve.literature.inputs.civic import read_civic
from genesieve.literature.inputs.papers import Papers, read_kaggle, read_single_table, with_groups


def read_papers(files: Mapping[str, str], *, labelled: bool = True) -> Papers:
    """`files` has `civic`, `table`, or `variants` and `text`; and perhaps `documents`."""
    if "civic" in files:
        papers = read_civic(files["civic"])
    elif "table" in files:
        papers = read_single_table(files["table"], labelled=labelled)
    else:
        papers = read_kaggle(files["variants"], files["text"], labelled=labelled)
    return with_groups(papers, files["documents"]) if "documents" in files else papers
