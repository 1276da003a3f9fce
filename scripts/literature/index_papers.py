"""Read each paper, and link its variants to their genes."""

from genesieve.jobs import Job, run

from genesieve.literature.articles.files import list_files
from genesieve.literature.index.on_spark import index_papers, size_of
from genesieve.literature.settings import VariantList
from genesieve.literature.spark.tasks import context_for
from genesieve.literature.study.papers import hints_from, listed_variants, warn_of_unreadable

BYTES_A_SECOND = 2e6  # of compressed XML; other formats are quicker


def main(job: Job) -> None:
    files = list_files(job.input.papers)
    hints = hints_from(listed_variants(VariantList(**job.params.variant_list)))
    seconds = sum(map(size_of, files)) / BYTES_A_SECOND
    with context_for(seconds, threads=job.threads, **job.params.spark) as context:
        index = index_papers(
            context, files, job.output.index, proteins=job.params.proteins, **hints
        )
    warn_of_unreadable(index.papers)


if __name__ == "__main__":
    run(main)
