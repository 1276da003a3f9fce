"""Read whichever kind of rows a study names."""

from genesieve.literature.inputs.civic import read_civic
from genesieve.literature.inputs.papers import Papers, read_kaggle, read_single_table, with_groups
from genesieve.literature.settings import LabelledRows, Rows


def read_rows(files: Rows) -> Papers:
    """Return the rows and their texts, with classes if `files` are `LabelledRows`."""
    if not isinstance(files, LabelledRows):
        return _read(files, labelled=False)
    papers = read_civic(files.civic) if files.civic else _read(files, labelled=True)
    return with_groups(papers, files.documents) if files.documents else papers


def _read(files: Rows, *, labelled: bool) -> Papers:
    if files.variants and files.text:
        return read_kaggle(files.variants, files.text, labelled=labelled)
    return read_single_table(str(files.table), labelled=labelled)
