"""Find orthologs, and from them conserved interactions, complexes and new interactions."""

from genesieve.jobs import Job, run

from genesieve.alignment.aligners.baselines import align_reciprocal
from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.members import cluster_table
from genesieve.alignment.findings.graphml import write_graphml
from genesieve.alignment.findings.tables import gather_findings, protein_symbols
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import References
from genesieve.alignment.study.summary import count_findings
from genesieve.results import write_summary, write_table


def main(job: Job) -> None:
    problem, references = Problem.load(job.input.problem), References.load(job.input.references)
    hits = Hits(problem)
    findings = gather_findings(hits, protein_symbols(problem, references.symbols))
    for name, table in vars(findings).items():
        write_table(table, job.output[name])
    write_table(cluster_table(hits, align_reciprocal(hits)), job.output.baseline)
    write_graphml(findings.modules, findings.module_edges, job.output.graph)
    write_summary(count_findings(hits, findings, references.orthologs), job.output.counts)


if __name__ == "__main__":
    run(main)
