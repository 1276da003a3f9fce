"""Read a study's matrix and sheet, build its design, filter and normalise."""

from genesieve.jobs import Job, run

from genesieve.expression.settings import Layout, Preparation
from genesieve.expression.study.reading import read_study
from genesieve.expression.study.stored import save_prepared
from genesieve.results import write_table


def main(job: Job) -> None:
    files = {
        key: path.replace("{study}", job.wildcards.study) for key, path in job.params.files.items()
    }
    data = read_study(files, Layout(**job.params.layout), Preparation(**job.params.preparation))
    save_prepared(data, job.output.prepared)
    write_table(data.dropped, job.output.dropped)
    write_table(data.on_off, job.output.on_off)


if __name__ == "__main__":
    run(main)
