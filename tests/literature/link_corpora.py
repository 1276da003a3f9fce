"""Score `link_variants` on texts in which people have tied variants to genes."""

import gzip
import json
import re
from dataclasses import dataclass
from zlib import crc32

from genesieve.genes.names import human_genes
from genesieve.literature.mentions.finder import find_variants
from genesieve.literature.mentions.names import normalise_variant
from tests.literature.best_studies import read_study
from tests.literature.mention_corpora import Score


@dataclass(frozen=True)
class Document:
    """`gold` has (start, end, the symbols that count as right) for each linked mention."""

    number: int
    text: str
    gold: list

    @property
    def held_out(self):
        """The third whose texts and errors were not read while the linker was written."""
        return self.number % 3 == 0


def read_kaggle_texts(shared):
    """Each mention of a variant that has a row belongs to that row's gene."""
    rows = read_study(shared, ("kaggle_fulltext_75", None))
    gene_of = dict(zip(map(normalise_variant, rows["Variation"]), rows["Gene"], strict=True))
    documents = []
    for text, own in rows.groupby("Text"):
        names = {name for name, gene in gene_of.items() if gene in set(own["Gene"])}
        found = (mention for mention in find_variants(text) if mention.name in names)
        gold = [(start, end, {gene_of[name]}) for start, end, name, _ in found]
        documents.append(Document(crc32(text.encode()), text, gold))
    return documents


def read_seth(shared):
    packed = shared / "studies/literature/data/corpora/seth_even.jsonl.gz"
    lines = gzip.decompress(packed.read_bytes()).splitlines()
    return [
        Document(int(each["id"]), each["text"], [(*span, _symbols(ids)) for *span, ids in links])
        for each in map(json.loads, lines)
        if (links := each["links"])
    ]


def read_tmvar3(shared):
    packed = shared / "studies/literature/data/corpora/tmvar3_train.pubtator.gz"
    documents = []
    for record in gzip.decompress(packed.read_bytes()).decode().strip().split("\n\n"):
        text = " ".join(re.findall(r"^\d+\|[ta]\|(.*)", record, re.MULTILINE))
        links = re.findall(r"^\d+\t(\d+)\t(\d+)\t.*CorrespondingGene:([\d,]+)", record, re.M)
        gold = [(int(start), int(end), _symbols(ids.split(","))) for start, end, ids in links]
        documents.append(Document(int(record.partition("|")[0]), text, gold))
    return documents


def _symbols(ids):
    return set(human_genes().symbols(map(str, ids))) - {""}


def judged(document, link):
    """Yield each gold variant that the finder finds, as the mention and its right genes."""
    mentions = [each for each in link(document.text) if each.kind.startswith(("pro", "dna", "rs"))]
    for start, end, genes in document.gold:
        if found := [each for each in mentions if each.start < end and start < each.end]:
            yield found[0], genes


def score_links(documents, link):
    pairs = [pair for document in documents for pair in judged(document, link)]
    return Score(
        correct=sum(mention.gene in genes for mention, genes in pairs),
        found=sum(mention.gene is not None for mention, _ in pairs),
        gold=len(pairs),
    )
