"""How the literature analysis's time grows with the number of papers and with their length."""

from functools import partial

import numpy as np
import pandas as pd

from genesieve import literature
from genesieve.literature.best.descriptions import describe_rows, features_of
from genesieve.literature.linking.lexicon import lexicon
from genesieve.literature.mentions.names import parse_variant
from genesieve.threads import thread_count
from tests.benchmarks.growth import Call, publish_growth
from tests.benchmarks.literature_papers import write_study
from tests.benchmarks.literature_speed import KAGGLE_SHAPE

SEED = 81
THREADS = thread_count()
ROWS_GROWTH = round(10**0.5, 1)
CIVIC_ROWS = 5000
PAPERS, LISTED = 100, 10_000
TERMS = [["abolished activity", "growth"], ["constitutive activation", "SIM2", "cells"]]

METHOD = f"""
From one size to the next, the papers are {ROWS_GROWTH} times as many and {ROWS_GROWTH} times as
long. The largest input has Kaggle's size and shape ({KAGGLE_SHAPE["rows"]:,} rows, papers of about
60 kB), so the usual one has about 1,000 rows and 20 MB of text; the
[speed page](literature_speed.md) goes on to ten times Kaggle's. A tenth as many variants are
predicted. Models are scored on one fold, where the default `splits` have 16. Functions use a Spark
that is already running. The usual CIViC file has {CIVIC_ROWS:,} rows. The usual study of papers has
{PAPERS} copies of real articles and {LISTED:,} listed variants.
"""


def simulate(scale, folder):
    share = (scale / 10) ** 0.5
    sizes = {key: round(share * KAGGLE_SHAPE[key]) for key in ("rows", "documents", "words")}
    design = KAGGLE_SHAPE | sizes | {"predict": sizes["rows"] // 10}
    literature.simulate_papers(folder, **design, seed=SEED)


def files(folder, part):
    return {kind: folder / f"{part}_{kind}" for kind in ("variants", "text")}


def write_civic(rows, texts, size, path):
    chosen = np.arange(size) % len(rows)
    table = {
        "molecular_profile": (rows["gene"] + " " + rows["variation"]).to_numpy()[chosen],
        "evidence_direction": "Supports",
        "significance": rows["class"].to_numpy()[chosen],
        "evidence_statement": [texts[row][:600] for row in chosen],
        "citation_id": np.arange(size) // 2,
    }
    pd.DataFrame(table).to_csv(path, sep="\t", index=False)


def calls(scale, folder):
    def read(part="training"):
        return literature.read_kaggle(**files(folder, part), labelled=part == "training")

    def start_spark():
        with literature.spark_context(threads=THREADS):
            pass

    simulate(scale, folder)
    corpus, _ = literature.write_corpus(read(), folder / "corpus")
    new, _ = literature.write_corpus(read("test"), folder / "new")
    yield Call("simulate_papers", partial(simulate, scale, folder / "again"))
    yield Call("read_kaggle", lambda: sum(1 for _ in read().texts))
    yield Call("write_corpus, reading included", lambda: literature.write_corpus(read(), folder))
    yield from calls_on_text(scale, corpus.rows, [text.strip() for _, text in read().texts], folder)
    yield from calls_on_rows(scale, corpus)
    yield from calls_on_papers(scale, folder)
    yield Call("spark_context, start and stop", start_spark, needed=1)
    with literature.spark_context(threads=THREADS) as context:
        yield from calls_on_spark(context, corpus, new, folder)


def calls_on_text(scale, rows, texts, folder):
    table, civic = folder / "papers.csv", folder / "evidence.tsv"
    rows[["gene", "variation", "class"]].assign(text=texts).to_csv(table, index=False)
    write_civic(rows, texts, round(scale * CIVIC_ROWS), civic)
    yield Call("read_single_table", lambda: list(literature.read_single_table(table).texts))
    yield Call("read_civic", lambda: list(literature.read_civic(civic).texts))

    papers = list(dict.fromkeys(texts))
    yield Call("find_variants, papers", lambda: list(map(literature.find_variants, papers)))
    rng, size = np.random.default_rng(SEED), round(scale * 10**6)
    for name, text in {
        "a table of numbers": " ".join(rng.normal(size=size // 6).round(2).astype(str)),
        "one DNA sequence": "".join(rng.choice(list("ACGT"), size)),
        "a paper without spaces": "".join(papers)[:size].replace(" ", ""),
    }.items():
        yield Call(f"find_variants, {name}", partial(literature.find_variants, text))


def calls_on_papers(scale, folder):
    write_study(folder, round(scale * PAPERS), round(scale * LISTED))
    paths = sorted(folder.glob("papers/*"))
    yield Call("read_articles", lambda: [next(literature.read_articles(path)) for path in paths])
    text = "\n\n".join(next(literature.read_articles(path)).text for path in paths)
    yield Call("link_variants, all papers as one text", partial(literature.link_variants, text))
    yield Call("read_variant_list", partial(literature.read_variant_list, folder / "list.maf"))

    genes = np.resize(list(lexicon().papers), round(scale * LISTED))
    pd.DataFrame({"gene": genes, "role": "Oncogene"}).to_csv(folder / "roles.csv", index=False)
    yield Call("read_roles", partial(literature.read_roles, folder / "roles.csv"))
    fasta = folder / "proteins.fasta"
    fasta.write_text("".join(f">{gene}\n{'MEL' * 150}\n" for gene in genes))
    # A file that has not changed is read only once.
    yield Call("read_proteins", lambda: (fasta.touch(), literature.read_proteins(fasta)))


def calls_on_rows(scale, corpus):
    def normalise():
        parse_variant.cache_clear()
        return list(map(literature.normalise_variant, rows["variation"]))

    rows, splits = corpus.rows, ["holdout", "random", "document", "gene"]
    yield Call("Corpus.open", partial(literature.Corpus.open, corpus.folder), ROWS_GROWTH)
    yield Call("normalise_variant", normalise, ROWS_GROWTH)
    yield Call("list_variants", partial(literature.list_variants, rows), ROWS_GROWTH)
    yield Call("make_folds", partial(literature.make_folds, rows, splits, seed=SEED), ROWS_GROWTH)
    together, *rest = np.random.default_rng(SEED).integers(1, 50, (3, round(scale * 10**5)))
    for formula in (literature.pointwise_mutual_information, literature.normalised_pmi):
        yield Call(formula.__name__, partial(formula, together, list(together + rest), 200))

    described = pd.concat(describe_rows(shard.rows, shard.texts()) for shard in corpus.shards())
    features, model = features_of(rows, described.sort_index()), literature.BestClassifier()
    yield Call("BestClassifier.fit", partial(model.fit, features, rows["class"], rows["held_with"]))
    yield Call("BestClassifier.predict_proba", partial(model.predict_proba, features))


def calls_on_spark(context, corpus, new, folder):
    def on_spark(function, *arguments, **options):
        return Call(function.__name__, partial(function, context, *arguments, **options))

    yield on_spark(literature.clean_corpus, corpus, folder / "cleaned")
    cleaned = literature.Corpus.open(folder / "cleaned")
    counting = on_spark(literature.variant_pmi, cleaned, literature.list_variants(corpus.rows))
    yield counting
    yield Call("associate", partial(literature.associate, *counting.function(), seed=SEED))
    yield on_spark(literature.term_pmi, corpus, TERMS)

    folds = literature.make_folds(corpus.rows, ["document"], seed=SEED)[:1]
    yield on_spark(literature.evaluate_article, cleaned, folds, words=8192, seed=SEED)
    yield on_spark(literature.describe_corpus, corpus, folder / "features")
    described = literature.Corpus(folder / "features", corpus.rows)
    yield on_spark(literature.train_best, described, folds, folder / "model.npz", seed=SEED)
    yield on_spark(literature.predict_classes, folder / "model.npz", new)


def studies(scale, folder):
    simulate(scale, folder)
    study = {"variants": "training_variants", "text": "training_text", "splits": ["holdout"]}
    study |= {"pmi_terms": TERMS, "predict": {"variants": "test_variants", "text": "test_text"}}
    papers = write_study(folder, round(scale * PAPERS), round(scale * LISTED))
    return {"simulated": study, "papers": papers}


if __name__ == "__main__":
    publish_growth(
        "literature",
        "Literature: growth with the input",
        calls,
        studies,
        method=METHOD,
        untimed={
            "download_kaggle": "needs a Kaggle login, and its time is the network's.",
            "simulate_papers": "the rule only calls the function above; the studies read files.",
        },
    )
