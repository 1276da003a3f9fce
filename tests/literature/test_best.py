import hashlib
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from genesieve.errors import InputError
from genesieve.literature.best import logistic
from genesieve.literature.best.design import Block, Design
from genesieve.literature.best.features import describe_document
from genesieve.literature.best.model import MODEL, BestClassifier
from genesieve.literature.best.stacking import inner_folds
from genesieve.literature.linking.rows import quote_rows
from genesieve.literature.mentions.sentences import MAX_SENTENCE, fold, sentence_bounds
from tests.literature.best_studies import STUDIES, cross_validate, features_of, read_study

FINDINGS = {"gain": "activated signalling and growth", "loss": "abolished binding and repair"}
FILLER = "Cells were cultured overnight. Lysates were resolved on gels."


def paper(gene, **findings):
    sentences = [f"The {name} mutant {FINDINGS[label]}." for name, label in findings.items()]
    return " ".join([f"We studied {gene}.", *sentences, FILLER])


@pytest.fixture(scope="module")
def screens():
    """Each paper has one variant of each class, so only the sentences tell its rows apart."""
    rng = np.random.default_rng(0)
    rows = []
    for number in range(60):
        names = [f"L{position}P" for position in rng.choice(range(100, 900), 2, replace=False)]
        findings = dict(zip(names, rng.permutation(list(FINDINGS)).tolist(), strict=True))
        gene = f"GENE{number % 5}"
        rows += [(gene, name, paper(gene, **findings), findings[name], number) for name in names]
    genes, variations, texts, labels, papers = zip(*rows, strict=True)
    return features_of(genes, variations, texts), np.array(labels), np.array(papers)


@pytest.fixture(scope="module")
def model(screens):
    return BestClassifier(seed=1).fit(*screens)


def test_the_solver_matches_scikit_learn(monkeypatch):
    rng = np.random.default_rng(0)
    documents = random_array((30, 20), density=0.3, format="csr", dtype=np.float32, rng=rng)
    index, measures = rng.integers(30, size=90), rng.normal(size=(90, 3)).astype(np.float32)
    labels = (measures + rng.normal(size=(90, 3))).argmax(axis=1)
    row_weights = rng.choice([0, 0.5, 1], 90).astype(np.float32)
    blocks = {"text": Block(documents, index), "row": Block(csr_array(measures), np.arange(90))}
    dense = np.hstack([2 * documents.toarray()[index], 0.5 * measures])

    monkeypatch.setattr(logistic, "INTERCEPT_SCALE", 10.0)  # scikit-learn's are not penalised
    design, targets = Design(blocks, {"text": 4, "row": 0.25}), np.eye(3, dtype=np.float32)[labels]
    weights, intercepts, scores = logistic.fit_logistic(design, targets, row_weights, steps=300)

    reference = LogisticRegression(tol=1e-8).fit(dense, labels, row_weights)
    np.testing.assert_allclose(weights, reference.coef_.T, atol=3e-3)
    np.testing.assert_allclose(softmax(scores, axis=1), reference.predict_proba(dense), atol=1e-3)
    np.testing.assert_allclose(dense @ weights + intercepts, scores, atol=1e-3)


def test_the_sentences_about_a_variant_decide_its_class(model):
    text = paper("NEW1", V600E="gain", R175H="loss").replace("V600E", "p.Val600Glu")
    features = features_of(["NEW1"] * 2, ["V600E", "R175H"], [text] * 2)
    assert model.predict(features).tolist() == ["gain", "loss"]
    assert model.predict_proba(features).max(axis=1).min() > 0.8


def test_evidence_is_ranked_by_its_support_for_the_class(model):
    text = "NEW1 V600E abolished binding and repair. V600E activated signalling and growth."
    (quoted,) = quote_rows(f"{text} {text}", [("NEW1", "V600E")])
    gain, loss = (model.evidence_finder().rank(quoted, label) for label in ("gain", "loss"))
    assert [each.sentence[-7:] for each in gain] == ["growth.", "repair."]
    assert loss == gain[::-1]


def test_denied_words_do_not_speak_for_their_class(model):
    texts = [
        f"The V600E mutant {verb} signalling and growth."
        for verb in ("activated", "did not activate")
    ]
    (affirmed, _), (denied, _) = model.predict_proba(
        features_of(["NEW1"] * 2, ["V600E"] * 2, texts)
    )
    assert denied < 0.7 < 0.9 < affirmed


def test_roles_carry_over_to_new_genes_and_are_saved(tmp_path):
    genes = [f"NEW{number}" for number in range(40)]
    is_oncogene = np.arange(40) % 2
    roles = pd.DataFrame({"oncogene": 30 * is_oncogene, "suppressor": 30 - 30 * is_oncogene}, genes)
    features = features_of(genes, ["A100T"] * 40, ["The same."] * 40)
    fitted = BestClassifier(roles=roles.assign(driver=0)).fit(features[range(30)], is_oncogene[:30])
    fitted.save(tmp_path / "model.npz")
    predicted = BestClassifier.load(tmp_path / "model.npz").predict(features[range(30, 40)])
    np.testing.assert_array_equal(predicted, is_oncogene[30:])


def test_labels_that_only_name_the_paper_give_no_confidence_on_new_papers():
    rng = np.random.default_rng(1)
    papers = np.repeat(np.arange(120), 4)
    labels = rng.integers(2, size=120)[papers]
    texts = np.array([" ".join(f"w{word}" for word in rng.choice(300, 40)) for _ in range(120)])
    features = features_of(["GENE"] * 480, ["Amplification"] * 480, texts[papers].tolist())
    train, test = np.flatnonzero(papers < 80), np.flatnonzero(papers >= 80)

    def loss(groups):
        model = BestClassifier().fit(features[train], labels[train], groups)
        return log_loss(labels[test], model.predict_proba(features[test]))

    assert np.log(2) - 0.05 < loss(papers[train]) < np.log(2) + 0.08 < loss(None)


def test_inner_folds_keep_groups_whole_and_even():
    groups = np.repeat(np.arange(50), np.arange(1, 51))
    folds = inner_folds(groups, seed=3)
    assert len(set(zip(groups, folds, strict=True))) == 50
    assert np.ptp(np.bincount(folds)) <= 50


def test_a_row_is_predicted_alone_as_among_others(model, screens):
    features = screens[0]
    np.testing.assert_allclose(
        model.predict_proba(features[[7]]), model.predict_proba(features)[[7]], atol=1e-6
    )


def test_classes_are_ordered_as_asked_and_unseen_ones_stay_possible(model, screens):
    usual = model.predict_proba(screens[0])
    wider = model.predict_proba(screens[0], classes=["switch", "loss", "gain"])
    np.testing.assert_allclose(wider.sum(axis=1), 1)
    np.testing.assert_allclose(wider[:, [2, 1]], usual, rtol=0.01)
    assert (wider[:, 0] > 0).all()


@pytest.mark.parametrize(
    ("texts", "labels", "groups"),
    [
        (["one text"], [7], None),
        (["", "", ""], [1, 1, 2], None),
        (["same", "same", "same"], ["a", "b", "c"], [0, 0, 0]),
        (["遺伝子", "変異", "12 34"], ["a", "a", "a"], [0, 1, 1]),
    ],
)
def test_degenerate_studies_still_give_probabilities(texts, labels, groups, tmp_path):
    features = features_of(["G"] * len(texts), ["?"] * len(texts), texts)
    BestClassifier().fit(features, labels, groups).save(tmp_path / "model.npz")
    model = BestClassifier.load(tmp_path / "model.npz")
    new = features_of(["H"], ["V600E"], ["V600E is new."])
    assert (model.predict_proba(new) > 0).all()
    np.testing.assert_allclose(model.predict_proba(features).sum(axis=1), 1)
    (quoted,) = quote_rows("V600E of NEW1 is new.", [("NEW1", "V600E")])
    assert model.evidence_finder().rank(quoted, labels[0]) == quoted != []


def test_blobs_stay_small_whatever_the_text():
    text = " ".join(f"V600E w{number:05x} x{number:05x}." for number in range(30_000))
    document, (row,) = describe_document(text, [("BRAF", "V600E")])
    assert len(document) < 16_000
    assert len(row) < 2_100


@given(st.lists(st.sampled_from(["Fig. 1", "e.g. ", ". ", "? ", " ", "β", "word", "x" * 400])))
def test_sentences_cover_any_text_in_bounded_pieces(pieces):
    text = "".join(pieces)
    bounds = sentence_bounds(text)
    assert (bounds[0], bounds[-1], len(fold(text))) == (0, len(text), len(text))
    assert all(0 < length <= MAX_SENTENCE for length in np.diff(bounds))


def test_a_change_to_the_features_needs_a_new_format_version():
    features = features_of(["BRAF"], ["V600E"], [paper("BRAF", V600E="gain", K601E="loss")])
    terms = b"".join(bags.terms.tobytes() for bags in features.bags.values())
    shape = (features.themes.shape[1], features.measures.shape[1])
    assert (MODEL.version, hashlib.sha256(terms).hexdigest()[:8], shape) == (
        2,
        "6b7e9b2d",
        (4, 9),
    )


def test_a_saved_model_is_reproducible_and_predicts_the_same(model, screens, tmp_path):
    model.save(tmp_path / "first")
    BestClassifier(seed=1).fit(*screens).save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    loaded = BestClassifier.load(tmp_path / "first")
    np.testing.assert_array_equal(loaded.predict_proba(screens[0]), model.predict_proba(screens[0]))
    assert loaded.classes_.tolist() == ["gain", "loss"]


def test_other_files_are_refused(model, tmp_path, monkeypatch):
    path = tmp_path / "model.npz"
    with pytest.raises(InputError, match="cannot read"):
        BestClassifier.load(path)
    model.save(path)
    for content in (path.read_bytes()[:-200], b"", pickle.dumps({})):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a model"):
            BestClassifier.load(path)
    np.savez(path, genesieve_best_format=1, classes=np.array([{}]))
    with pytest.raises(InputError, match="not a model"):
        BestClassifier.load(path)
    MODEL.save(path, {"seed": 1})
    with pytest.raises(InputError, match="incomplete"):
        BestClassifier.load(path)
    replace(MODEL, version=99).save(path, {"seed": 1})
    with pytest.raises(InputError, match=r"format 99, .* train it again"):
        BestClassifier.load(path)


def test_log_loss_by_document_on_kaggles_bags_of_words(shared):
    rows = read_study(shared, STUDIES["368 bags of words"])
    features = features_of(rows["Gene"], rows["Variation"], rows["Text"])

    def predict(train, test, groups):
        model = BestClassifier().fit(features[train], rows["Class"][train], groups)
        return model.predict_proba(features[test], classes=range(1, 10))

    assert log_loss(rows["Class"], cross_validate(rows, "document", predict)) <= 1.15
