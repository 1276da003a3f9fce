"""Count a paper once, however many files hold it, and give it a name."""

import hashlib
import string
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any
from zlib import crc32

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from genesieve.literature.articles.article import Article
from genesieve.literature.articles.files import stem_of
from genesieve.literature.mentions.sentences import fold

ID_KINDS = ["pmid", "pmcid", "doi"]
OPENING = 8000
"""Characters, which hold the abstract even of a PDF with a long first page."""
FINGERPRINT_LETTERS = 50
FEWEST_SHARED, LEAST_SHARE = 3, 0.4
MOST_COPIES = 8
"""A sentence in more files than this is a publisher's formula."""
LEAST_SHARE_OF_LONGEST = 0.4
"""A copy that is shorter than this is only an abstract, whatever its format."""

_FORMATS_BY_QUALITY = ["JATS", "BioC", "PubMed XML", "MEDLINE", "PubTator", "text", "PDF"]
_NOT_LETTERS = bytes(set(range(256)) - set(f"{string.ascii_letters}.".encode()))


def describe(article: Article) -> dict[str, Any]:
    """Return what tells one paper from another: its ids, and digests of its text."""
    # Without spaces, hyphens and citation numbers, a sentence is the same in every format.
    letters = article.text[:OPENING].encode("ascii", "ignore").translate(None, _NOT_LETTERS).lower()
    sentences = (each for each in letters.split(b".") if len(each) >= FINGERPRINT_LETTERS)
    return {
        "format": article.format,
        "title": article.title[:500],
        **{kind: article.ids.get(kind, "") for kind in ID_KINDS},
        "characters": len(article.text),
        "digest": hashlib.sha256(article.text.encode()).hexdigest()[:24],
        "sentences": sorted({crc32(each[-FINGERPRINT_LETTERS:]) for each in sentences}),
    }


def name_papers(lines: pd.DataFrame) -> pd.DataFrame:
    """Return the lines of `describe` with each `paper`'s name and `status`.

    Of a paper's copies, the full text in the best format is read. A paper is named by its PMID,
    else by its file, and else by that with whatever tells it from its namesakes.
    """
    readable = lines[lines["note"] == ""]
    copy_of = pd.Series(_copies(readable))
    copies = readable.groupby(copy_of)
    longest = copies["characters"].transform("max")
    is_full = readable["characters"] >= LEAST_SHARE_OF_LONGEST * longest
    rank = readable["format"].map(_FORMATS_BY_QUALITY.index) + len(_FORMATS_BY_QUALITY) * ~is_full
    best = rank.groupby(copy_of).transform("idxmin")

    kept = readable[best == readable.index]
    names = copies["pmid"].transform("max")[kept.index]
    names = names.where(names != "", kept["file"].map(stem_of))
    numbered = kept["file"] + " #" + (kept.groupby("file").cumcount() + 1).astype(str)
    for other in (kept["doi"], kept["file"], numbered):
        names = names.mask(names.duplicated(keep=False) & (other != ""), other)

    papers = lines.drop(columns=["digest", "sentences"])
    papers.insert(0, "paper", best.map(names).reindex(lines.index, fill_value=""))
    papers["status"] = "unreadable"
    papers.loc[readable.index, "status"] = "duplicate"
    papers.loc[kept.index, "status"] = "read"
    originals = best[best != best.index].map(lines["file"]).astype(str)
    papers.loc[originals.index, "note"] = "the same as " + originals
    return papers


def _copies(lines: pd.DataFrame) -> dict[int, int]:
    """Return one line of each line's paper. Papers whose ids differ are never joined."""
    papers = DisjointSet(lines.index)
    ids = {
        line: {kind: value for kind, value in given.items() if value}
        for line, given in lines[ID_KINDS].to_dict("index").items()
    }
    for pair in _alike(lines):
        first, second = (ids[papers[line]] for line in pair)
        if all(second.get(kind, value) == value for kind, value in first.items()):
            papers.merge(*pair)
            ids[papers[pair[0]]] = first | second
    return {line: papers[line] for line in lines.index}


def _alike(lines: pd.DataFrame) -> Iterator[tuple[int, int]]:
    for column in (*ID_KINDS, "digest"):
        first_with: dict[str, int] = {}
        for line, value in lines[column].items():
            first = first_with.setdefault(value, line) if value else line
            if first != line and (column != "pmid" or _may_share_a_pmid(lines.loc[[first, line]])):
                yield first, line
    if lines["format"].nunique() < 2:
        return

    # A PDF or a text file has no ids, but shares its opening sentences with its other formats.
    formats, sizes = lines["format"].to_dict(), lines["sentences"].map(len).to_dict()
    sentences = lines["sentences"].explode().dropna()
    holders = defaultdict(list)
    for line, sentence in sentences[sentences.duplicated(keep=False)].items():
        holders[sentence].append(line)
    rare = (each for each in holders.values() if len(each) <= MOST_COPIES)
    for (first, second), shared in Counter(p for it in rare for p in combinations(it, 2)).items():
        enough = max(FEWEST_SHARED, LEAST_SHARE * min(sizes[first], sizes[second]))
        if formats[first] != formats[second] and shared >= enough:
            yield first, second


def _may_share_a_pmid(pair: pd.DataFrame) -> bool:
    """BioC and PubTator files may number their documents from 1, so the texts must agree too."""
    if not pair["format"].isin(["BioC", "PubTator"]).any():
        return True
    (title, other), (sentences, others) = pair["title"].map(fold), pair["sentences"]
    return title.split() == other.split() != [] or not set(sentences).isdisjoint(others)
