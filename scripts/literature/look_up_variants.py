"""List the papers and sentences that mention each variant."""

from genesieve.jobs import Job, run

from genesieve.literature.index.on_spark import PaperIndex
from genesieve.literature.linking.roles import read_roles
from genesieve.literature.settings import VariantList
from genesieve.literature.study.papers import listed_variants, look_up_variants
from genesieve.results import write_claims, write_summary, write_table


def main(job: Job) -> None:
    tables, summary = look_up_variants(
        PaperIndex(job.input.index),
        job.output.mentions,
        listed=listed_variants(VariantList(**job.params.variant_list)),
        roles=read_roles(job.params.roles) if job.params.roles else None,
        pmi_genes=job.params.pmi_genes,
    )
    for name, table in tables.items():
        write_table(table, job.output[name])
    write_summary(summary, job.output.summary)
    write_claims([], job.output.claims)  # the article's are all about labelled rows


if __name__ == "__main__":
    run(main)
