"""Score a new cohort."""

from genesieve.jobs import Job, run

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.sample_tables import SampleTables
from genesieve.gwas.genotypes.reading import read_genotypes, reading_counts
from genesieve.gwas.scores.model import ScoreModel
from genesieve.gwas.scores.prediction import count_training_samples, predict_cohort
from genesieve.gwas.settings import NewCohort, Phenotyping
from genesieve.results import write_summary, write_table


def main(job: Job) -> None:
    new = NewCohort(**job.params.new | {"genotypes": job.input.genotypes})
    training = Phenotyping(**job.params.phenotyping)
    genotypes = read_genotypes(job.input.genotypes)
    predictions, alleles, summary = predict_cohort(
        map(ScoreModel.load, job.input.models),
        genotypes,
        SampleTables(new, training),
        training.traits,
    )
    again = count_training_samples(genotypes.samples, Cohort.load(job.input.cohort).samples)
    counts = {"samples_with_ids_of_training_samples": again, **reading_counts(job.input.genotypes)}
    write_table(predictions, job.output.predictions)
    write_table(alleles, job.output.alleles)
    write_summary(summary | {f"new_{item}": n for item, n in counts.items()}, job.output.summary)


if __name__ == "__main__":
    run(main)
