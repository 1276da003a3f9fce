import pandas as pd
import pytest

from genesieve.literature.corpus.cleaning import clean_corpus
from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.inputs.papers import Papers, read_kaggle
from genesieve.literature.simulate import simulate_papers
from genesieve.literature.spark.context import spark_context


@pytest.fixture(scope="session")
def context():
    with spark_context(threads=2) as context:
        yield context


@pytest.fixture
def corpus_of(tmp_path):
    """Make a corpus from (gene, variation, class, text) tuples."""

    def make(lines, **columns):
        rows = pd.DataFrame(lines, columns=["gene", "variation", "class", "text"])
        rows = rows.assign(id=rows.index.astype(str), **columns)
        texts = zip(rows["id"], rows.pop("text"), strict=True)
        return write_corpus(Papers(rows, texts, "test"), tmp_path / "corpus")[0]

    return make


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    simulate_papers(folder, rows=200, documents=120, genes=6, words=80, predict=30, seed=3)
    return folder


@pytest.fixture(scope="session")
def simulated_corpus(simulated):
    """In three shards, so that every step has to put rows back in order."""
    papers = read_kaggle(simulated / "training_variants", simulated / "training_text")
    shuffled = Papers(
        papers.rows.sample(frac=1, random_state=0, ignore_index=True), papers.texts, ""
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("genesieve.literature.corpus.writer.SHARD_DOCUMENTS", 50)
        return write_corpus(shuffled, simulated / "corpus [1]*")[0]


@pytest.fixture(scope="session")
def simulated_cleaned(context, simulated, simulated_corpus):
    return clean_corpus(context, simulated_corpus, simulated / "cleaned {a,b}")
