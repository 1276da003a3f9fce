from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyspark.sql import SparkSession
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, confusion_matrix, log_loss

from genesieve.errors import InputError
from genesieve.literature.best.on_spark import describe_corpus, train_best
from genesieve.literature.best.prediction import SENTENCE_SEPARATOR, predict_classes
from genesieve.literature.corpus.cleaning import clean_corpus
from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.evaluation import scoring
from genesieve.literature.evaluation.splits import (
    assign_folds,
    gene_groups,
    held_out_table,
    make_folds,
)
from genesieve.literature.inputs.papers import read_kaggle, read_single_table
from genesieve.literature.paper import article
from genesieve.literature.paper.tuning import tune
from genesieve.literature.paper.words import choose_vocabulary
from genesieve.literature.study.saved import read_saved


def texts_of(corpus):
    parts = [
        pd.Series(shard.texts())[shard.rows["position"]].set_axis(shard.rows.index)
        for shard in corpus.shards()
    ]
    return pd.concat(parts).sort_index()


@pytest.mark.parametrize(
    ("split", "unit"), [("random", "id"), ("document", "group"), ("gene", "gene")]
)
def test_folds_hold_out_each_row_once_and_keep_groups_whole(simulated_corpus, split, unit):
    rows = simulated_corpus.rows
    folds = make_folds(rows, [split], seed=1)
    assert len(folds) == 5
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(rows.index)
    for fold in folds:
        assert len(fold.train) + len(fold.test) == len(rows)
        assert not set(rows[unit][fold.train]) & set(rows[unit][fold.test])


def test_fusions_that_share_a_gene_share_a_fold():
    genes = pd.Series(["ALK", "EML4::ALK", "v::ALK", "EML4::NTRK3", "v::RET", "RET", "KRAS"])
    assert list(pd.factorize(gene_groups(genes))[0]) == [0, 0, 0, 0, 1, 1, 2]


def test_the_holdout_is_80_to_20(simulated_corpus):
    (fold,) = make_folds(simulated_corpus.rows, ["holdout"], seed=1)
    assert (len(fold.train), len(fold.test), len({*fold.train, *fold.test})) == (160, 40, 200)


def test_few_groups_give_fewer_folds_and_one_gives_none(simulated_corpus):
    assert set(assign_folds(list("ab") * 6, list("xyz") * 4, seed=0)) == {0, 1, 2}
    assert set(assign_folds(list("abcdef") * 2, seed=0)) == {0, 1, 2, 3, 4}
    one_gene = simulated_corpus.rows.assign(gene="CBL")
    assert {fold.split for fold in make_folds(one_gene, ["holdout", "gene"], seed=0)} == {"holdout"}
    with pytest.raises(InputError, match="share one gene"):
        make_folds(one_gene, ["gene"], seed=0)


@pytest.mark.parametrize(
    ("changes", "error"),
    [({}, 1e-2), ({"WEIGHTS_PER_PARTITION": 1, "TOLERANCE": 1e-9}, 5e-4)],
    ids=["as shipped", "100 steps on three partitions"],
)
def test_mllib_fit_equals_scikit_learns(context, simulated_cleaned, monkeypatch, changes, error):
    for name, value in changes.items():
        monkeypatch.setattr(article, name, value)
    rows, texts = simulated_cleaned.rows, texts_of(simulated_cleaned)
    training, test = (simulated_cleaned.select(part) for part in (rows[:150], rows[150:]))
    vocabulary = choose_vocabulary(context, training, size=10_000)
    model = article.fit_article(SparkSession(context), training, vocabulary, penalty=1 / (3 * 150))

    tfidf = TfidfVectorizer(analyzer=str.split, min_df=2, sublinear_tf=True)
    tfidf.fit(texts[training.rows.drop_duplicates("document").index])
    assert set(vocabulary.words.to_pylist()) == set(tfidf.vocabulary_)
    reference = LogisticRegression(C=3, tol=1e-8, max_iter=1000)
    reference.fit(tfidf.transform(texts[:150]), training.rows["class"])
    expected = reference.predict_proba(tfidf.transform(texts[150:]))
    np.testing.assert_allclose(article.predict_article(context, model, test), expected, atol=error)


@pytest.mark.parametrize("classes", [2, 9])
def test_the_start_is_the_optimum_that_mllib_reaches_from_zero(context, simulated_cleaned, classes):
    labels = simulated_cleaned.rows["class"].astype(int) % classes
    rows = simulated_cleaned.rows.assign(label=labels, fold=labels.index % 5, **{"class": labels})
    corpus = simulated_cleaned.select(rows)
    vocabulary = choose_vocabulary(None, corpus, size=100)
    start = tune(corpus.shards(), vocabulary=vocabulary)
    fit = partial(article.fit_article, SparkSession(context), corpus, vocabulary)
    warm, cold = (fit(penalty=start.penalty, start=each) for each in (start, None))
    np.testing.assert_allclose(warm.coefficients, start.coefficients, atol=1e-3)
    predicted = (article.predict_article(None, model, corpus) for model in (warm, cold))
    np.testing.assert_allclose(*predicted, atol=1e-2)


def test_tuning_penalises_noise_more_than_signal(context, simulated_cleaned):
    rows = simulated_cleaned.rows
    vocabulary = choose_vocabulary(context, simulated_cleaned, size=300)
    labels = rows["class"].factorize()[0]

    def penalty(labels):
        folded = rows.assign(label=labels, fold=assign_folds(labels, rows["group"], seed=0))
        return tune(simulated_cleaned.select(folded).shards(), vocabulary=vocabulary).penalty

    assert penalty(np.random.default_rng(0).permutation(labels)) > 5 * penalty(labels)


def test_held_out_labels_reach_no_model(context, simulated_corpus, simulated_cleaned, tmp_path):
    rows = simulated_corpus.rows
    folds = make_folds(rows, ["document"], seed=1)[:1]
    changed = rows.copy()
    changed.loc[folds[0].test, "class"] = np.roll(rows["class"][folds[0].test], 7)
    described = describe_corpus(context, simulated_corpus, tmp_path / "features")

    def evaluate(rows):
        cleaned = simulated_cleaned.select(rows)
        (mllib,), _ = article.evaluate_article(context, cleaned, folds, words=200, seed=1)
        (best,) = train_best(context, described.select(rows), folds, tmp_path / "model.npz", seed=1)
        return np.array([mllib, best])

    probabilities = evaluate(rows)
    np.testing.assert_array_equal(probabilities, evaluate(changed))
    truth = rows["class"][folds[0].test]
    for values in probabilities:
        assert log_loss(truth, values, labels=np.unique(rows["class"])) < 0.8 * np.log(9)


def test_a_fold_that_lacks_a_class_still_gives_it_a_chance(context, corpus_of, tmp_path):
    lines = [(gene, "A1T", gene, f"About {gene} protein {n}") for gene in "XY" for n in range(6)]
    cleaned = clean_corpus(context, corpus_of(lines), tmp_path / "cleaned")
    folds = make_folds(cleaned.rows, ["gene"], seed=0)
    probabilities, _ = article.evaluate_article(context, cleaned, folds, words=50, seed=0)
    table = held_out_table(cleaned.rows, "article", folds, probabilities)
    np.testing.assert_allclose(table["p_X"], np.where(table["class"] == "X", 1 / 8, 7 / 8))


def test_predictions_find_the_truth_and_quote_the_text(
    context, simulated, simulated_corpus, tmp_path
):
    described = describe_corpus(context, simulated_corpus, tmp_path / "features")
    train_best(context, described, [], tmp_path / "model.npz", seed=1)
    papers = read_kaggle(simulated / "test_variants", simulated / "test_text", labelled=False)
    corpus, _ = write_corpus(papers, tmp_path / "test")
    table = predict_classes(context, tmp_path / "model.npz", corpus, sentences=2)

    truth = pd.read_csv(simulated / "truth.tsv", sep="\t", dtype=str).set_index("ID")["Class"]
    assert accuracy_score(truth[table["id"]], table["predicted"]) > 0.55
    np.testing.assert_allclose(table.filter(regex="^p_").sum(axis=1), 1)
    for evidence, text in zip(table["evidence"], texts_of(corpus), strict=True):
        quotations = evidence.split(SENTENCE_SEPARATOR)
        assert len(quotations) <= 2
        assert all(quotation in text for quotation in quotations)
    assert (table["evidence"] != "").mean() > 0.9


def test_a_model_saved_by_the_first_release_predicts_what_it_did(context, tmp_path):
    """Commit 663909d trained it on simulated rows and wrote the predictions. Never renew them."""
    frozen = Path(__file__).with_name("model_format_1")
    papers = read_single_table(frozen / "simulated_variants.csv", labelled=False)
    table = predict_classes(context, frozen / "model.npz", write_corpus(papers, tmp_path)[0])
    expected = read_saved(frozen / "predictions.tsv")
    expected["predicted"] = expected["predicted"].where(expected["has_text"] == 1, "")
    pd.testing.assert_frame_equal(table[expected.columns], expected, atol=1e-5)


def test_scores_equal_scikit_learns(simulated_corpus):
    rows, rng = simulated_corpus.rows, np.random.default_rng(0)
    folds = make_folds(rows, ["document"], seed=1)
    guesses = [rng.dirichlet(np.full(rows["class"].nunique(), 0.5), len(f.test)) for f in folds]
    table = held_out_table(rows, "guess", folds, guesses)
    values = np.concatenate(guesses)
    predicted = np.unique(rows["class"])[values.argmax(axis=1)]

    judged = scoring.judge_rows(table, rows)
    metrics = scoring.metrics_table(judged).iloc[0]
    assert metrics["log_loss"] == pytest.approx(log_loss(table["class"], values))
    assert metrics["accuracy"] == pytest.approx(accuracy_score(table["class"], predicted))
    counts = scoring.confusion_table(judged).pivot(
        index="class", columns="predicted", values="rows"
    )
    np.testing.assert_array_equal(counts.fillna(0), confusion_matrix(table["class"], predicted))
    in_bins = np.histogram(values.max(axis=1), np.linspace(0, 1, 11))[0]
    assert list(scoring.calibration_table(judged)["rows"]) == list(in_bins[in_bins > 0])

    # Copies of a row are no new evidence, so they must not narrow the interval.
    copied = scoring.metrics_table(pd.concat([judged] * 4, ignore_index=True)).iloc[0]
    assert copied["log_loss_high"] == pytest.approx(metrics["log_loss_high"])


def test_the_prior_of_kaggles_labels_has_the_known_log_loss(shared):
    rows = pd.read_csv(shared / "data/literature/kaggle_labels/training_variants", dtype=str)
    rows = rows.rename(columns=str.lower).assign(held_with=rows.index)
    folds = make_folds(rows, ["random"], seed=0)
    blank = held_out_table(rows, "", folds, [np.zeros((len(fold.test), 9)) for fold in folds])
    judged = scoring.judge_rows(scoring.prior_out_of_fold(rows, blank), rows)
    metrics = scoring.metrics_table(judged).iloc[0]
    assert (round(metrics["log_loss"], 3), round(metrics["accuracy"], 3)) == (1.831, 0.287)
