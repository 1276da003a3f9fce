"""Tell autosomes from X, Y and MT, however a file spells them."""

import re

import pandas as pd

AUTOSOME, X, Y, MT = "autosome", "X", "Y", "MT"
HUMAN_AUTOSOMES = 22
# The pseudo-autosomal region (XY) is diploid in everybody.
_NUMBERED_AFTER_AUTOSOMES = (X, Y, "XY", MT)
_PSEUDO_AUTOSOMAL = ("XY", "PAR1", "PAR2")
_OTHER_SPELLINGS = {"M": MT, "0M": MT, "0X": X, "0Y": Y, "0XY": "XY"}
# RefSeq's accessions of the human and the mouse chromosomes.
_REFSEQ = {
    **{number: str(number) for number in range(1, 23)},
    **{number + 66: str(number) for number in range(1, 20)},
    **{23: X, 24: Y, 12920: MT, 86: X, 87: Y, 5089: MT},
}


def chromosome_names(chrom: pd.Series, *, autosomes: int | None = None) -> pd.Series:
    """One spelling per chromosome: `chr01` becomes `1`, `chrM` `MT`, and PLINK's `23` `X`.

    `autosomes` is the species' number of them. By default it is 22, unless a number above 26
    shows that the numbering is not human; then every number is an autosome.
    """
    names = {label: _plain(label) for label in chrom.unique()}
    if autosomes is None:
        highest = max((int(name) for name in names.values() if name.isdecimal()), default=0)
        is_human = highest <= HUMAN_AUTOSOMES + len(_NUMBERED_AFTER_AUTOSOMES)
        autosomes = HUMAN_AUTOSOMES if is_human else highest
    numbered = {str(n): name for n, name in enumerate(_NUMBERED_AFTER_AUTOSOMES, autosomes + 1)}
    return chrom.map({label: numbered.get(name, name) for label, name in names.items()})


def map_names(chrom: pd.Series, *, autosomes: int | None = None) -> pd.Series:
    """Return the sequence that positions refer to: X for the pseudo-autosomal regions too."""
    names = chromosome_names(chrom, autosomes=autosomes)
    return names.mask(names.isin(_PSEUDO_AUTOSOMAL), X)


def inheritance(chrom: pd.Series, *, autosomes: int | None = None) -> pd.Series:
    """`AUTOSOME`, `X`, `Y` or `MT` for each SNP."""
    names = chromosome_names(chrom, autosomes=autosomes)
    return names.where(names.isin([X, Y, MT]), AUTOSOME)


def _plain(label: str) -> str:
    name = label.upper().removeprefix("CHR")
    if accession := re.fullmatch(r"NC_(\d{6})(\.\d+)?", name):
        return _REFSEQ.get(int(accession[1]), name)
    return str(int(name)) if name.isdecimal() else _OTHER_SPELLINGS.get(name, name)
