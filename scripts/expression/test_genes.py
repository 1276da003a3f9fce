"""Check the samples and the unused columns, and test each contrast by the linear models."""

from genesieve.jobs import Job, run

from genesieve.expression.settings import Tests
from genesieve.expression.study.changed_genes import compare_genes
from genesieve.expression.study.column_checks import examine_columns
from genesieve.expression.study.lists import gene_evidence, heat_map_cells, selected_genes
from genesieve.expression.study.sample_checks import check_samples, with_components
from genesieve.expression.study.stored import load_prepared, save_tests
from genesieve.results import write_table


def main(job: Job) -> None:
    data = load_prepared(job.input.prepared)
    columns = examine_columns(data, stop=not job.params.names_its_covariates)
    samples, of_samples = with_components(check_samples(data), data)
    found = compare_genes(data, Tests(**job.params.tests))
    selected = selected_genes(found)
    summary = found.summary | data.samples.summary | data.summary | of_samples
    save_tests(found.genes, summary, job.output.tests)
    write_table(selected, job.output.selected)
    write_table(found.contrasts, job.output.contrasts)
    write_table(gene_evidence(found), job.output.evidence)
    write_table(heat_map_cells(selected, data), job.output.heat_map)
    write_table(samples, job.output.sample_checks)
    write_table(columns, job.output.column_checks)


if __name__ == "__main__":
    run(main)
