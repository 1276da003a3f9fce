"""Compare two groups of samples by every method."""

from genesieve.expression.inputs.dataset import read_dataset
from genesieve.expression.inputs.prepare import prepare_dataset
from genesieve.expression.kcca.estimator import KernelCCA
from genesieve.expression.study.compare import shave_genes
from genesieve.jobs import Job, run
from genesieve.results import write_summary, write_table


def main(job: Job) -> None:
    dataset = read_dataset(
        job.input.matrix,
        job.input.samples,
        annotation=job.input.get("annotation"),
        **job.params.columns,
    )
    data = prepare_dataset(dataset, **job.params.scale)
    model = KernelCCA(**job.params.model)
    result = shave_genes(data, dataset.samples, model, seed=job.params.seed, **job.params.selection)
    write_table(result.genes, job.output.genes, digits=10)
    write_table(result.selected, job.output.selected)
    write_table(result.heat_map, job.output.heat_map)
    write_table(data.dropped, job.output.dropped)
    write_summary(result.summary, job.output.summary)


if __name__ == "__main__":
    run(main)
