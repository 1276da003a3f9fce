"""What an evidence study reads and writes."""

from genesieve.errors import InputError
from genesieve.evidence.settings import Study
from genesieve.settings import file_of

__all__ = ["Study", "check", "figures", "inputs", "is_simulated", "linked", "tables"]


def check(study: Study) -> None:
    """Refuse combinations of keys that make no sense."""
    if len(set(study.studies)) < len(study.studies):
        raise InputError("a study is listed twice")
    if study.orthologs and not study.orthologs.startswith("alignment/"):
        raise InputError(f"orthologs must name an alignment study, not {study.orthologs!r}")
    if unknown := [name for name in study.species if name not in study.studies]:
        raise InputError(f"species names {unknown[0]!r}, which is not among the studies")
    if (study.species or study.report_in) and not study.bridge:
        raise InputError("species and report_in need an alignment; set orthologs")


def linked(study: Study, joined: list[tuple[list[str], bool]]) -> Study:
    """Check the studies in `study.joined`, given the tables of each and whether it is simulated."""
    for name, (made, _) in zip(study.joined, joined, strict=True):
        if "gene_evidence.tsv" not in made:
            hint = " (a GWAS needs `genes`)" * name.startswith("gwas/")
            raise InputError(f"{name} names no genes, so it cannot be joined{hint}")
        if name == study.bridge and "orthologs.tsv" not in made:
            raise InputError(f"{name} finds no orthologs with its present settings")
    return study.model_copy(update={"simulated": any(simulated for _, simulated in joined)})


def inputs(study: Study) -> list[str]:
    files = [f"results/{name}/gene_evidence.tsv" for name in study.joined]
    files += [f"results/{study.bridge}/orthologs.tsv"] if study.bridge else []
    return files + ([file_of(study.aliases)] if study.aliases else [])


def tables(study: Study) -> list[str]:
    names = ("genes", "overlap", "studies", "unmapped", "summary", "claims")
    return [f"{name}.tsv" for name in names]


def figures(study: Study) -> list[str]:
    return ["support", "overlap"]


def is_simulated(study: Study) -> bool:
    return study.simulated
