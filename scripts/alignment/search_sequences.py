"""Search one species' proteins against another's."""

from genesieve.jobs import Job, run

from genesieve.alignment.inputs.search import search_sequences
from genesieve.alignment.settings import Search


def main(job: Job) -> None:
    first, second = job.params.in_order
    hits = search_sequences(first, second, Search(**job.params.model))
    hits.to_csv(job.output.hits, sep="\t", index=False)  # an input, so names stay unguarded


if __name__ == "__main__":
    run(main)
