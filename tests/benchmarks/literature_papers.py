"""Time a study of many full papers through the workflow, and the linker alone."""

import gzip
import re
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from genesieve.literature.articles.files import read_articles
from genesieve.literature.linking.lexicon import lexicon
from genesieve.literature.linking.linker import link_variants
from genesieve.literature.mentions.residues import LETTERS
from genesieve.literature.spark.context import DRIVER_MEMORY
from genesieve.results import read_summary
from tests.benchmarks.harness import Measurement, best_time, publish
from tests.literature import link_corpora as corpora
from tests.runs import REFERENCE_DATA, ROOT, SNAKEMAKE, call

DATA = REFERENCE_DATA / "studies/literature/data"
PAPERS, VARIANTS, CORES = 10_000, 100_000, 2
TARGET_SECONDS = 180

METHOD = f"""
The papers are copies of eight real JATS articles. Each copy has its own ids, and a share of them
have their variants' positions shifted, so none is a duplicate and their variants differ. The list
is simulated, but for the variants of the eight. Times are those of the whole `snakemake --cores
{CORES}` command, with `proteins` and `roles`, from the files to the page. Spark's driver has
{DRIVER_MEMORY} at both sizes; a rule's memory is that of all its processes.
The linker's speed is the best of three runs on one core.
"""


def real_articles():
    paths = [*DATA.glob("papers/*.nxml.gz"), *DATA.glob("papers/[je]*[0-9].xml.gz")]
    return sorted(path for path in paths if "pubmed" not in path.name)


def write_papers(folder, number):
    """Copy the real articles, with new ids and 50 numberings of their residues."""
    versions = []
    for path in real_articles():
        text = gzip.decompress(path.read_bytes()).decode()
        text = re.sub(r"<article-id .*?</article-id>", "", text)
        versions.append([shifted(text, by).encode() for by in range(min(50, 1 + number // 8))])
    folder.mkdir(parents=True)
    for paper in range(number):
        turn, article = divmod(paper, len(versions))
        own = versions[article][turn % len(versions[article])]
        pmid = b'<article-meta><article-id pub-id-type="pmid">%d</article-id>' % (paper + 1)
        (folder / f"{paper}.nxml").write_bytes(own.replace(b"<article-meta>", pmid, 1))


def shifted(text, by):
    return re.sub(
        r"\b([A-Z])([0-9]{2,4})([A-Z])\b", lambda m: f"{m[1]}{int(m[2]) + by}{m[3]}", text
    )


def write_list(path, number):
    rng = np.random.default_rng(0)
    texts = (next(read_articles(each)).text for each in real_articles())
    real = {(it.gene, it.variant) for text in texts for it in link_variants(text) if it.gene}
    old, new = rng.choice(list(LETTERS), (2, number - len(real)))
    sites = rng.integers(1, 1000, len(old))
    genes = rng.choice(list(lexicon().papers), len(old))
    invented = [
        (gene, f"p.{first}{site}{second}", f"c.{3 * site}A>T")
        for gene, first, site, second in zip(genes, old, sites, new, strict=True)
    ]
    rows = [*((*each, "") for each in sorted(real)), *invented]
    pd.DataFrame(rows, columns=["Hugo_Symbol", "HGVSp_Short", "HGVSc"]).to_csv(
        path, sep="\t", index=False
    )


def write_study(folder, papers, variants):
    write_papers(folder / "papers", papers)
    write_list(folder / "list.maf", variants)
    references = {"proteins": "cancer_proteins.fasta.gz", "roles": "cancermine_collated.tsv.gz"}
    study = {key: str(DATA / name) for key, name in references.items()}
    return study | {"papers": "papers", "variant_list": "list.maf"}


def run_study(papers):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        study = write_study(folder, papers, VARIANTS)
        (folder / "study.yaml").write_text(yaml.safe_dump({"literature": {"many": study}}))
        arguments = ["-s", ROOT / "Snakefile", "--configfile", "study.yaml", f"-c{CORES}"]
        seconds, _ = best_time(lambda: call(*SNAKEMAKE, *arguments, cwd=folder), repeats=1)
        summary = read_summary(folder / "results/literature/many/summary.tsv")
        jobs = {
            rule: pd.read_csv(folder / f"logs/literature/many/{rule}.benchmark.tsv", sep="\t").iloc[
                0
            ]
            for rule in ("index_papers", "look_up_variants")
        }
        return {
            "Papers": int(summary["papers"]),
            "MB": round(sum(path.stat().st_size for path in folder.glob("papers/*")) / 1e6),
            "Mentions": int(summary["mentions"]),
            "Seconds": round(seconds, 1),
            **{f"{rule}, s": round(job["s"], 1) for rule, job in jobs.items()},
            **{f"{rule}, MB": round(job["max_rss"]) for rule, job in jobs.items()},
        }


def linker_speed():
    kinds = {
        "Kaggle's full texts": [it.text for it in corpora.read_kaggle_texts(REFERENCE_DATA)],
        "JATS articles": [next(read_articles(path)).text for path in real_articles()],
        "abstracts full of variants": [it.text for it in corpora.read_tmvar3(REFERENCE_DATA)],
    }
    for kind, texts in kinds.items():
        times = []
        for _ in range(3):
            start = time.process_time()
            list(map(link_variants, texts))
            times.append(time.process_time() - start)
        rate = sum(len(text.encode()) for text in texts) / 1e6 / min(times)
        yield Measurement(
            f"`link_variants` on {kind}", f"{rate:.1f} MB/s", "", None, "≥ 5", rate >= 5
        )


def main(papers=PAPERS):
    tenth, whole = run_study(papers // 10), run_study(papers)
    growth = whole["Seconds"] / tenth["Seconds"]
    measurements = [
        *linker_speed(),
        Measurement(
            f"{papers:,} full papers ({whole['MB']:,} MB) and {VARIANTS:,} listed variants",
            f"{whole['Seconds']:.0f} s",
            target=f"under {TARGET_SECONDS} s",
            met=whole["Seconds"] < TARGET_SECONDS,
        ),
        Measurement(
            "The same, over a tenth of the papers",
            f"{growth:.1f} times as long",
            target="at most 11 times",
            met=growth <= 11,
        ),
    ]
    publish(
        "literature_papers",
        "Literature: a study of many papers",
        measurements,
        method=METHOD,
        versions={"PySpark": version("pyspark"), "lxml": version("lxml")},
        tables={"Time and peak memory": pd.DataFrame([tenth, whole], dtype=object)},
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
