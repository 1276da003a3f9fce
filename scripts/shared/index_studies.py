"""List every study, with its headline and a link."""

from genesieve.jobs import Job, run

from genesieve.pages.index import write_index


def main(job: Job) -> None:
    write_index()


if __name__ == "__main__":
    run(main)
