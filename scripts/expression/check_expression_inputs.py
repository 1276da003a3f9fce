"""Refuse a study whose files do not fit together."""

from genesieve.jobs import Job, run

from genesieve.expression.settings import Study


def main(job: Job) -> None:
    study = Study(**job.params.study)
    # The next job refuses a bad matrix or sheet at once, so those alone need no second reading.
    if not study.simulate and (study.truth or study.network or study.gene_sets):
        from genesieve.expression.study.checks import check_inputs  # 1 s

        check_inputs(study)


if __name__ == "__main__":
    run(main)
