"""Fetch the Kaggle competition's files."""

from genesieve.jobs import Job, run

from genesieve.literature.inputs.kaggle import download_competition


def main(job: Job) -> None:
    download_competition(job.output.archives)


if __name__ == "__main__":
    run(main)
