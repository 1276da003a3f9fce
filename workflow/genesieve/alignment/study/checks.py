"""Quick looks at a study's files, so that a wrong one costs no search and no fit."""

from itertools import islice

from genesieve.alignment.inputs.annotations import parse_gaf
from genesieve.alignment.inputs.species import read_species
from genesieve.alignment.settings import Study
from genesieve.errors import InputError
from genesieve.tables import open_text

_LINES = 2000


def check_files(study: Study) -> None:
    """Raise an `InputError` for a file that is not in its format, or that names other proteins."""
    for name, fasta in study.sequences.items():
        network, aliases = study.networks.get(name), study.aliases.get(name)
        read_species(name, network, fasta, aliases, min_confidence=study.min_confidence)
    for path in study.annotations.values():
        parse_gaf(_head(path), path)
    if study.ontology and "[Term]" not in _head(study.ontology):
        raise InputError(f"{study.ontology}: not an OBO file, whose terms start with [Term]")


def _head(path: str) -> str:
    with open_text(path) as text:
        return "".join(islice(text, _LINES))
