"""Find the faults of a study's files before anything is fitted."""

from genesieve.expression import plan
from genesieve.expression.inputs.dataset import read_dataset
from genesieve.expression.inputs.prepare import prepare_dataset
from genesieve.expression.settings import Preparation, Study
from genesieve.expression.study.evaluate import read_truth
from genesieve.expression.study.network import read_network


def check_inputs(study: Study) -> None:
    """Raise an `InputError` if the truth or the network does not fit the matrix."""
    if study.simulate or not (study.truth or study.network):
        return
    files = plan.data_files(study)
    dataset = read_dataset(
        files["matrix"],
        files["samples"],
        annotation=files.get("annotation"),
        **dict(plan.layout(study)),
    )
    genes = prepare_dataset(dataset, **dict(Preparation.within(study))).genes
    if study.truth:
        read_truth(study.truth, genes["gene"])
    if study.network:
        read_network(**dict(study.network)).measured_nodes(genes)
