import numpy as np
import pandas as pd
import pytest

from genesieve.literature.best.model import BestClassifier
from genesieve.literature.best.prediction import predict_classes
from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.inputs.papers import Papers
from genesieve.literature.study.row_genes import row_gene_evidence
from tests.literature.best_studies import features_of

FINDINGS = {"resistant": "conferred resistance to the drug", "sensitive": "gave a durable response"}
ROWS = {
    "other_gene": ("NRAS", "G12D", "KRAS G12D conferred resistance to the drug."),
    "other_variant": ("NRAS", "G12D", "NRAS Q61K conferred resistance to the drug."),
    "recipe": ("NRAS", "G12D", "Bake for forty minutes."),
    "no_text": ("NRAS", "G12D", ""),
    "no_gene": ("NOTAGENE", "A123B", "The drug gave a durable response."),
    "negated": ("BRAF", "G469A", "BRAF G469A did not confer resistance to the drug."),
    "dna_only": ("BRAF", "c.1799T>A", "BRAF c.1799T>A encodes V600E. V600E gave a response."),
    "bag": ("KIT", "D816V", " ".join(sorted("kit d816v gave a durable response".split() * 9))),  # noqa: SIM905
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    rows = pd.DataFrame(ROWS.values(), columns=["gene", "variation", "text"]).assign(id=list(ROWS))
    texts = zip(rows["id"], rows.pop("text"), strict=True)
    return write_corpus(Papers(rows, texts, "test"), tmp_path_factory.mktemp("rows"))[0]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    labels, names = list(FINDINGS) * 20, [f"L{100 + number}P" for number in range(40)]
    texts = [f"EGFR {name} {FINDINGS[label]}." for name, label in zip(names, labels, strict=True)]
    path = tmp_path_factory.mktemp("model") / "model.npz"
    BestClassifier().fit(features_of(["EGFR"] * 40, names, texts), labels).save(path)
    return path


def test_a_text_about_something_else_gives_no_class_and_moves_no_probability(model, corpus, caplog):
    table = predict_classes(None, model, corpus).set_index("id")
    unmentioned = table[:"no_gene"]
    assert set(unmentioned["predicted"]) == set(unmentioned["evidence"]) == {""}
    assert set(unmentioned["basis"]) == {"guess from gene and variant"}
    np.testing.assert_allclose(table["p_resistant"][:"recipe"], table["p_resistant"]["no_text"])
    assert "training rows: NOTAGENE" in caplog.text


def test_mentions_are_counted_under_every_name_and_negation_is_marked(model, corpus):
    table = predict_classes(None, model, corpus).set_index("id")["negated":]
    assert table[["mentions", "negated"]].to_numpy().tolist() == [[1, 1], [3, 0], [9, 0]]
    assert table["p_resistant"]["negated"] < 0.8
    assert table["evidence"]["dna_only"] == "V600E gave a response. | BRAF c.1799T>A encodes V600E."
    assert list(table.loc["bag", ["predicted", "evidence"]]) == ["sensitive", ""]


def test_a_gene_is_supported_only_by_a_mention_of_its_own_variant(corpus):
    genes = row_gene_evidence(None, corpus, None).set_index("gene")
    assert genes["variants"].to_dict() == {"BRAF": 2, "KIT": 1, "NOTAGENE": 0, "NRAS": 0}
    assert list(genes["supported"]) == [True, True, False, False]
