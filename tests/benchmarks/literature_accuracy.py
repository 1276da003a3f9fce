"""Check PMI against brute force, its interval against chance, and MLlib against scikit-learn."""

import math
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline

from genesieve.literature.corpus.cleaning import clean_corpus
from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.evaluation.splits import make_folds
from genesieve.literature.inputs.sources import read_rows
from genesieve.literature.paper.article import evaluate_article
from genesieve.literature.pmi.auc import associate
from genesieve.literature.pmi.catalogue import list_variants
from genesieve.literature.pmi.cooccurrence import variant_pmi
from genesieve.literature.pmi.formula import pointwise_mutual_information
from genesieve.literature.settings import LabelledRows
from genesieve.literature.spark.context import spark_context
from tests.benchmarks.harness import Measurement, publish
from tests.literature.references import as_pairs, brute_force_pmi, random_pairs, read_cbl
from tests.runs import REFERENCE_DATA

DATA = REFERENCE_DATA / "data" / "literature"
NULL_GENES = 400

METHOD = f"""
The brute-force count searches each CBL text for each variant's spellings with a regular
expression, and tests every pair. Coverage is the share of {NULL_GENES} simulated genes, of 30
variants whose PMI has nothing to do with their class, in which the 95% interval holds 0.5; the
usual interval (Mann and Whitney's variance) treats pairs as independent. Log losses are pooled
over five folds by document, with seed 0; the baseline is scikit-learn's TF-IDF and logistic
regression with C = 10, on the same folds. The article's genes are tested on the real Kaggle rows
that are public: all 25 of CBL, and 29 of BRCA1 as bags of words.
"""


def files_of(name):
    files = {
        "variants": "training_variants",
        "text": "training_text",
        "documents": "source_groups.csv",
    }
    return {key: DATA / name / file for key, file in files.items() if (DATA / name / file).exists()}


def clean(context, name, scratch):
    corpus, _ = write_corpus(read_rows(LabelledRows(**files_of(name))), scratch / name / "corpus")
    return clean_corpus(context, corpus, scratch / name / "cleaned")


def check_cbl(context, cleaned):
    variants, rows = read_cbl(REFERENCE_DATA)
    for count, documents in {"documents": dict(rows).items(), "rows": rows}.items():
        pairs, _ = variant_pmi(context, cleaned, list_variants(cleaned.rows, ["CBL"]), count=count)
        found = as_pairs(pairs)
        expected = brute_force_pmi(variants, [named for _, named in documents])
        equal = sum(p in found and np.allclose(found[p], expected[p]) for p in expected)
        yield Measurement(
            f"PMI of the 25 real CBL rows, counting {len(documents)} {count}",
            f"{len(found)} pairs, {equal} equal",
            f"brute force: {len(expected)} pairs",
            target="all equal",
            met=len(found) == equal == len(expected),
        )


def check_worked_examples():
    for together, apart, documents in ((3, (6, 4), 10), (62, (85, 85), 264), (62, (85, 85), 266)):
        pmi = float(pointwise_mutual_information(together, apart, documents))
        expected = math.log10(together * documents / math.prod(apart))
        yield Measurement(
            f"PMI of {apart[0]} and {apart[1]} papers, {together} shared, among {documents}",
            f"{pmi:.3f}",
            f"the formula: {expected:.3f}",
            target="equal",
            met=math.isclose(pmi, expected),
        )


def check_coverage():
    rng = np.random.default_rng(0)
    lines = pd.DataFrame(associate(*random_pairs(rng), seed=0).iloc[0] for _ in range(NULL_GENES))
    same, mixed = lines["same_class_pairs"], lines["pairs"] - lines["same_class_pairs"]
    margin = 1.96 * np.sqrt((lines["pairs"] + 1) / (12 * same * mixed))
    ours = ((lines["auc_low"] <= 0.5) & (lines["auc_high"] >= 0.5)).mean()
    usual = ((lines["auc"] - 0.5).abs() <= margin).mean()
    return Measurement("Coverage of the AUC's 95% interval", f"{ours:.1%}", f"usual: {usual:.1%}")


def compare_article(context, name, cleaned):
    rows = cleaned.rows
    folds = make_folds(rows, ["document"], seed=0)
    ours, _ = evaluate_article(context, cleaned, folds, words=8192, seed=0)
    texts = rows["id"].map(dict(read_rows(LabelledRows(**files_of(name))).texts))
    pipeline = make_pipeline(
        TfidfVectorizer(sublinear_tf=True, min_df=2), LogisticRegression(C=10, max_iter=300)
    )
    peer = [
        pipeline.fit(texts[fold.train], rows["class"][fold.train]).predict_proba(texts[fold.test])
        for fold in folds
    ]
    truth = rows["class"][np.concatenate([fold.test for fold in folds])]
    return Measurement(
        f"`article` log loss by document on {name}",
        f"{log_loss(truth, np.concatenate(ours)):.3f}",
        f"scikit-learn: {log_loss(truth, np.concatenate(peer)):.3f}",
    )


def associate_gene(context, cleaned, gene):
    tables = variant_pmi(context, cleaned, list_variants(cleaned.rows, [gene]))
    return associate(*tables, seed=0)[1:]


def main():
    with tempfile.TemporaryDirectory() as scratch, spark_context(threads=2) as context:
        names = "kaggle_fulltext_75", "kaggle_bow_368", "civic_kaggle_format"
        cleaned = {name: clean(context, name, Path(scratch)) for name in names}
        measurements = [*check_cbl(context, cleaned[names[0]]), *check_worked_examples()]
        measurements.append(check_coverage())
        measurements += [compare_article(context, name, cleaned[name]) for name in names[1:]]
        genes = pd.concat(
            associate_gene(context, cleaned[name], gene)
            for name, gene in zip(names[:2], ("CBL", "BRCA1"), strict=True)
        )
    publish(
        "literature_accuracy",
        "Literature: PMI and the article's classifier",
        measurements,
        method=METHOD,
        versions={"PySpark": version("pyspark"), "scikit-learn": version("scikit-learn")},
        tables={
            "The article's two genes": genes.set_index("gene").T.reset_index(
                names="Column of pmi_genes.tsv"
            )
        },
    )


if __name__ == "__main__":
    main()
