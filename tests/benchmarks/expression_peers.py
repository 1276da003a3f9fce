"""The time from counts to a gene list, beside limma-voom, edgeR, DESeq2 and sva."""

import logging
from functools import partial

from genesieve.expression import find_changed_genes
from genesieve.threads import limit_threads
from tests.benchmarks.harness import Measurement, best_time, publish
from tests.expression.peers import as_frames, by_r
from tests.expression.spike_ins import real_study
from tests.expression.studies import experiment

PEERS = {
    "limma": ("limma-voom", 5),
    "edgeR": ("edgeR QL", 2),
    "DESeq2": ("DESeq2", 20),
    "sva": ("sva + voom", 2),
}

METHOD = """
Wall times on one thread, from a matrix in memory to the list, with filtering and normalisation,
and with all libraries loaded. genesieve's is `find_changed_genes` with its defaults, which also
checks the samples and runs limma-trend. It and limma-voom get the best of three runs; the slower
peers run once. Pickrell's counts are compared by sex: 25,005 genes are read and 18,189 kept. The
large study is simulated.
"""


def compare(what, values, second, methods, repeats):
    ours = best_time(partial(find_changed_genes, *as_frames(values, second)), repeats)[0]
    done = by_r([(values, second, True, ["limma"] * (repeats - 1) + methods)])
    rows = []
    for method, seconds in done.groupby("method", sort=False)["seconds"].min().items():
        name, least = PEERS[method] if len(methods) > 1 else (PEERS[method][0], 2)
        ratio, peer = seconds / ours, f"{name}: {seconds:.3g} s"
        rows.append(Measurement(what, f"{ours:.3g} s", peer, ratio, f"≥ {least}x", ratio >= least))
    return rows, dict(zip(done["method"], done["version"], strict=True))


def main():
    logging.disable(logging.WARNING)
    limit_threads(1)
    matrix, sheet = real_study("pickrell")
    values, second = matrix[sheet["sample"]].to_numpy(float), (sheet["group"] == "male").to_numpy()
    rows, versions = compare("Pickrell, 69 samples", values, second, list(PEERS), 3)
    matrix, sheet = real_study("airway")
    values, second = matrix.to_numpy(float), (sheet["group"] == "treated").to_numpy()
    rows += compare("airway, 8 samples", values, second, ["limma"], 3)[0]
    large = experiment(genes=20_000, samples=(150, 150), counts=True)
    rows += compare("20,000 genes by 300 samples", large.values, large.design.second, ["limma"], 1)[
        0
    ]
    title = "Expression: speed beside R"
    publish("expression_peers", title, rows, method=METHOD, versions=versions)


if __name__ == "__main__":
    main()
