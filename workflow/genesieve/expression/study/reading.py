"""From a study's files to values that are ready to be tested."""

from collections.abc import Mapping
from dataclasses import replace

from genesieve.expression.inputs.dataset import read_dataset
from genesieve.expression.inputs.ids import with_symbols
from genesieve.expression.inputs.prepare import Prepared, prepare_dataset
from genesieve.expression.settings import Layout, Preparation


def read_study(files: Mapping[str, str], layout: Layout, preparation: Preparation) -> Prepared:
    """Return the normalised values, with symbols where they are known.

    `files` has `matrix`, and any of `samples`, `annotation`, `transcripts` and `aliases`.
    """
    dataset = read_dataset(
        files["matrix"],
        files.get("samples"),
        annotation=files.get("annotation"),
        transcripts=files.get("transcripts"),
        **dict(layout),
    )
    dataset = replace(dataset, genes=with_symbols(dataset.genes, files.get("aliases")))
    return prepare_dataset(dataset, **dict(preparation))
