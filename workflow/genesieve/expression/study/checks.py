"""Find the faults of a study's reference files before anything is fitted."""

from genesieve.expression import plan
from genesieve.expression.inputs.truth import read_truth
from genesieve.expression.settings import Study
from genesieve.expression.study.lists import gene_set_rows
from genesieve.expression.study.network import read_gene_network
from genesieve.expression.study.reading import read_study


def check_inputs(study: Study) -> None:
    """Raise an `InputError` if the truth, the network or the gene sets do not fit the matrix."""
    genes = read_study(plan.data_files(study), plan.layout(study), plan.preparation(study)).genes
    if study.truth:
        read_truth(study.truth, genes["gene"])
    if study.network:
        read_gene_network(study.network, genes)
    if study.gene_sets:
        gene_set_rows(study.gene_sets, genes)
