"""Score `find_variants` on MutationFinder's development set and tmVar's training set."""

from collections import defaultdict
from dataclasses import dataclass

from genesieve.literature.mentions.finder import find_variants


@dataclass(frozen=True)
class Abstract:
    pmid: int
    text: str
    gold: set

    @property
    def held_out(self):
        """The third whose texts and errors were not read while the grammar was written."""
        return self.pmid % 3 == 0


@dataclass(frozen=True)
class Score:
    correct: int
    found: int
    gold: int

    @property
    def f1(self):
        return 2 * self.correct / (self.found + self.gold)


def read_mutationfinder(folder):
    """Gold is each abstract's set of protein substitutions."""
    lines = (folder / "devo_gold_std.txt").read_text().splitlines()
    gold = {pmid: set(names) for pmid, *names in map(str.split, lines)}
    rows = (line.split("\t", 1) for line in (folder / "devo_text.txt").read_text().splitlines())
    return [Abstract(int(pmid), text, gold[pmid]) for pmid, text in rows]


def read_tmvar(folder):
    """Gold is the spans of all annotated mentions, in the title and abstract joined by a space."""
    passages, gold = defaultdict(list), defaultdict(set)
    for line in filter(str.strip, (folder / "tmvar_train.txt").read_text().splitlines()):
        pmid, *annotation = line.split("\t")
        if pmid.isdigit():
            gold[pmid].add((int(annotation[0]), int(annotation[1])))
        else:
            pmid, _, passage = line.split("|", 2)
            passages[pmid].append(passage)
    return [Abstract(int(pmid), " ".join(each), gold[pmid]) for pmid, each in passages.items()]


def substitutions(text):
    """What MutationFinder's corpus annotates: a residue, its position and another residue."""
    return {
        mention.name
        for mention in find_variants(text)
        if mention.kind == "protein_substitution" and ">" not in mention.name
    }


def spans(text):
    return {(mention.start, mention.end) for mention in find_variants(text)}


def score(abstracts, find):
    pairs = [(find(abstract.text), abstract.gold) for abstract in abstracts]
    return Score(
        correct=sum(len(found & gold) for found, gold in pairs),
        found=sum(len(found) for found, _ in pairs),
        gold=sum(len(gold) for _, gold in pairs),
    )
