import math
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from genesieve.errors import InputError
from genesieve.literature.corpus.cleaning import clean_corpus, clean_texts
from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.figures import draw_exploration, draw_pmi
from genesieve.literature.inputs.papers import read_kaggle
from genesieve.literature.paper.claims import judge_pmi
from genesieve.literature.pmi.auc import associate
from genesieve.literature.pmi.catalogue import list_variants
from genesieve.literature.pmi.cooccurrence import term_pmi, variant_pmi
from genesieve.literature.pmi.formula import normalised_pmi, pointwise_mutual_information
from genesieve.literature.study.exploration import explore
from genesieve.literature.study.saved import read_saved
from genesieve.plotting import save_figure
from genesieve.results import write_table
from tests.literature.references import as_pairs, brute_force_pmi, random_pairs, read_cbl


def assert_same_pairs(table, expected):
    found = as_pairs(table)
    assert found.keys() == expected.keys()
    np.testing.assert_allclose([found[p] for p in expected], list(expected.values()), atol=1e-10)


@given(st.lists(st.text(st.sampled_from("aAbB1 -.\nßİ→"), max_size=30), min_size=1))
def test_cleaning_is_the_articles_recipe(texts):
    for text, cleaned in zip(texts, clean_texts(texts, ["a", "ab"]).to_pylist(), strict=True):
        words = re.sub("[^A-Za-z0-9]", " ", text).lower().split()
        words = [word for word in words if word not in ("a", "ab")]
        assert cleaned["text"] == " ".join(words)
        assert dict(zip(cleaned["words"], cleaned["counts"], strict=True)) == Counter(words)


def test_the_articles_worked_examples():
    assert pointwise_mutual_information(3, [6, 4], 10) == pytest.approx(math.log10(1.25))
    assert round(pointwise_mutual_information(62, [85, 85], 264), 3) == 0.355
    assert round(pointwise_mutual_information(62, [85, 85], 266), 3) == 0.358


@pytest.mark.parametrize(
    ("together", "apart", "expected"),
    [(4, [4, 4], 1), (4, [4, 4, 4], 1), (2, [4, 5], 0), (0, [4, 5], -1), (0, [0, 5], np.nan)],
)
def test_normalised_pmi_at_its_landmarks(together, apart, expected):
    assert normalised_pmi(together, apart, 10) == pytest.approx(expected, nan_ok=True)


def test_terms_follow_the_alpha_beta_example_and_stay_text(context, corpus_of):
    texts = ["Alpha, beta and TGF-β."] * 2 + ["(ALPHA) Beta"] + ["alpha, TGF β"] * 3
    texts += ["Beta c.1799T>A", "Alphabet", "TGF-b cX1799T>A", "Gamma"]
    lines = [("G", "A1T", "1", f"{text} {number}") for number, text in enumerate(texts)]
    corpus = corpus_of(lines + lines[:1])
    sets = [["Alpha", "Beta"], ["alpha", "beta", "tgf β"], ["alpha", "c.1799T>A"], ["beta", "(x"]]
    table = term_pmi(context, corpus, sets)
    assert list(table["n_each"]) == ["6; 4", "6; 4; 5", "6; 1", "4; 0"]
    expected = [math.log10(1.25), math.log10(0.2 / (0.6 * 0.4 * 0.5)), -np.inf, np.nan]
    np.testing.assert_allclose(table["pmi"], expected)
    assert term_pmi(context, corpus, sets[:1], count="rows")["n_each"][0] == "7; 5"


def test_pmi_of_every_gene_equals_the_simulated_truth(context, simulated, simulated_cleaned):
    rows = simulated_cleaned.rows
    truth = pd.read_csv(simulated / "truth.tsv", sep="\t", dtype=str).fillna("")
    papers = rows.merge(truth, left_on="id", right_on="ID").drop_duplicates("document")
    pairs, _ = variant_pmi(context, simulated_cleaned, list_variants(rows))
    for gene, own in papers.groupby("gene"):
        documents = [set(names.split()) for names in own["Mentions"]]
        expected = brute_force_pmi(set().union(*documents), documents)
        assert_same_pairs(pairs[pairs["gene"] == gene], expected)
    class_of = rows.set_index(["gene", "variation"])["class"].to_dict()
    same = [class_of[gene, a] == class_of[gene, b] for gene, a, b in pairs.iloc[:, :3].to_numpy()]
    assert list(pairs["same_class"]) == same


def test_pmi_of_the_real_cbl_rows_equals_a_brute_force_count(context, shared, tmp_path):
    folder = shared / "data" / "literature" / "kaggle_fulltext_75"
    papers = read_kaggle(folder / "training_variants", folder / "training_text")
    cleaned = clean_corpus(context, write_corpus(papers, tmp_path / "a")[0], tmp_path / "b")
    variants, rows = read_cbl(shared)
    assert len(rows) == 25
    for count, documents in {"rows": rows, "documents": dict(rows).items()}.items():
        pairs, _ = variant_pmi(context, cleaned, list_variants(cleaned.rows, ["CBL"]), count=count)
        assert_same_pairs(pairs, brute_force_pmi(variants, [named for _, named in documents]))


def test_spellings_papers_and_pairs_that_never_meet(context, corpus_of, tmp_path):
    lines = [
        ("TP53", "R175H", "loss", "Both p.Arg175His and R248Q."),
        ("TP53", "p.Arg175His", "loss", "the same paper in lower case has r273c"),
        ("TP53", "R175H", "gain", "R175H again."),
        ("TP53", "R248Q", "loss", "Only R2480Q here."),
        ("TP53", "R273C", "gain", "G245S alone."),
        ("TP53", "G245S", "gain", "G245S alone."),
        ("TP53", "R17H", "gain", "Deletion."),
        ("TP53", "Deletion", "loss", "Deletion."),
        ("KRAS", "G12D", "gain", "G12D, with R175H and G245S of another gene."),
    ]
    cleaned = clean_corpus(context, corpus_of(lines, group=list("aabcddeef")), tmp_path / "cleaned")
    pairs, variants = variant_pmi(context, cleaned, list_variants(cleaned.rows))
    documents = [{"R175H", "R248Q", "R273C"}, {"R175H"}, set(), {"G245S"}, set()]
    assert_same_pairs(pairs, brute_force_pmi(set().union(*documents), documents))
    assert list(pairs["same_class"]) == [1, 0, 0]
    tp53 = associate(pairs, variants, seed=0).set_index("gene").loc["TP53"]
    assert list(tp53[["variants", "mentioned", "apart", "same_class_apart"]]) == [5, 4, 3, 1]


def test_a_study_without_pairs_is_not_testable(context, corpus_of, tmp_path):
    lines = [("MYC", "Amplification", label, f"Text {label}") for label in "ab"]
    cleaned = clean_corpus(context, corpus_of(lines), tmp_path / "cleaned")
    pairs, variants = variant_pmi(context, cleaned, list_variants(cleaned.rows))
    genes = associate(pairs, variants, seed=0)
    assert [claim.verdict for claim in judge_pmi(genes)[:2]] == ["not testable"] * 2
    assert draw_pmi(pairs, genes, "empty").axes[1].get_title() == "Too few pairs for an AUC"


def test_genes_and_classes_stay_text(context, corpus_of, tmp_path):
    genes = ["NA", "007", "a.*(", "x'; DROP TABLE t;--", "$\\frac{$", "=1+1"]
    lines = [
        (gene, variation, gene, f"{gene} has V600E and G12D")
        for gene in genes
        for variation in ("V600E", "G12D")
    ]
    cleaned = clean_corpus(context, corpus_of(lines), tmp_path / "cleaned")
    write_table(list_variants(cleaned.rows, genes), tmp_path / "variants.tsv")
    pairs, _ = variant_pmi(context, cleaned, read_saved(tmp_path / "variants.tsv"))
    assert pairs[["gene", "same_class"]].to_numpy().tolist() == [[g, 1] for g in sorted(genes)]
    tables = explore(cleaned.rows)
    figure = draw_exploration(tables["classes"], tables["genes"], tables["variations"], "$_$")
    save_figure(figure, [tmp_path / "figure.png"])
    assert {label.get_text() for label in figure.axes[0].get_yticklabels()} == set(genes)


def test_too_many_variants_of_a_gene_are_refused(simulated_corpus, monkeypatch):
    monkeypatch.setattr("genesieve.literature.pmi.catalogue.MAX_VARIANTS_PER_GENE", 5)
    with pytest.raises(InputError, match="limit for PMI is 5 a gene"):
        list_variants(simulated_corpus.rows)


def test_an_unknown_gene_is_refused(simulated_corpus):
    with pytest.raises(InputError, match="no row has the gene 'BRAC1'"):
        list_variants(simulated_corpus.rows, ["SIM1", "BRAC1"])


def test_aucs_equal_scikit_learns():
    pairs, variants = random_pairs(np.random.default_rng(0), effect=1)
    listed = pairs.sample(frac=0.6, random_state=0)
    pooled = associate(listed, variants, seed=0).iloc[0]
    assert pooled["auc"] == pytest.approx(roc_auc_score(listed["same_class"], listed["pmi"]))
    ranks = listed["pmi"].reindex(pairs.index, fill_value=-99)
    assert pooled["auc_all"] == pytest.approx(roc_auc_score(pairs["same_class"], ranks))


def test_differences_between_genes_are_not_taken_for_an_association():
    rng = np.random.default_rng(1)
    (mixed, variants), (alike, _) = random_pairs(rng), random_pairs(rng)
    alike = alike.assign(gene="H", pmi=alike["pmi"] + 20, same_class=1)
    both = pd.concat([variants, variants.assign(gene="H", **{"class": "a"})])
    pooled = associate(pd.concat([mixed, alike]), both, seed=0).iloc[0]
    assert pooled["auc"] == pytest.approx(roc_auc_score(mixed["same_class"], mixed["pmi"]))


def test_the_interval_covers_chance_though_pairs_share_variants():
    rng = np.random.default_rng(2)
    lines = [associate(*random_pairs(rng), resamples=200, seed=0).iloc[0] for _ in range(60)]
    assert np.mean([line["auc_low"] <= 0.5 <= line["auc_high"] for line in lines]) >= 0.9


@pytest.mark.parametrize(
    ("size", "effect", "verdict"),
    [(60, 3, "not reproduced"), (300, 0, "reproduced"), (12, 0, "not testable")],
)
def test_the_verdict_on_prediction_follows_the_data(size, effect, verdict):
    tables = random_pairs(np.random.default_rng(5), size=size, effect=effect)
    assert judge_pmi(associate(*tables, resamples=200, seed=0))[0].verdict == verdict


@pytest.mark.parametrize(("lowest", "verdict"), [(1, "reproduced"), (0, "not reproduced")])
def test_the_verdict_on_extremes_follows_the_data(lowest, verdict):
    pairs, variants = random_pairs(np.random.default_rng(4))
    pairs.loc[pairs.index[pairs["same_class"] == lowest][0], "pmi"] = -50
    pairs.loc[pairs.index[pairs["same_class"] == 1][-1], "pmi"] = 50
    assert judge_pmi(associate(pairs, variants, resamples=20, seed=0))[1].verdict == verdict
