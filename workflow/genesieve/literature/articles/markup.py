"""Read JATS, PubMed's XML and BioC. No DTD, entity or address in a file is ever fetched."""

import html
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from lxml import etree

from genesieve.errors import InputError
from genesieve.literature.articles.article import Article, Passage, one_line
from genesieve.literature.mentions.residues import CODE, LETTER

Element = Any

_LEFT_OUT = frozenset(
    {"ref-list", "ack", "object-id", "tex-math", "alt-text", "permissions", "glossary"}
    | {"element-citation", "mixed-citation", "sub-article", "response"}
)
_BLOCKS = frozenset(
    {"p", "title", "sec", "caption", "list-item", "def-item", "tr", "row", "fn", "disp-quote"}
)
_CELLS = frozenset({"td", "th", "entry"})
_FLOATS = {"table-wrap": "Table", "fig": "Figure", "supplementary-material": "Supplement"}
_JATS_IDS = {"pmid": "pmid", "pmc": "pmcid", "pmcid": "pmcid", "doi": "doi"}
_BIOC_LEFT_OUT = frozenset({"REF", "ACK_FUND", "AUTH_CONT", "COMP_INT", "REVIEW_INFO"})
_BIOC_SECTIONS = {
    "FRONT": "Title",
    "INTRO": "Introduction",
    "DISCUSS": "Discussion",
    "CONCL": "Conclusions",
    "FIG": "Figure",
    "SUPPL": "Supplement",
}
_RESIDUE_BEFORE = re.compile(rf"\b(?:{CODE}|{LETTER})\Z")
# Characters that XML cannot hold mark the ends of blocks and cells while the text is gathered.
_BLOCK_END, _CELL_END = "\0", "\1"


def read_xml(stream: IO[bytes]) -> Iterator[Article]:
    """Yield each paper of a file, holding one at a time."""
    readers = {"article": _jats, "document": _bioc}
    readers |= dict.fromkeys(("PubmedArticle", "PubmedBookArticle"), _pubmed)
    records = etree.iterparse(
        stream,
        tag=[f"{{*}}{tag}" for tag in readers],
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for _, record in records:
            if record.tag.startswith("{"):  # as PubMed Central's OAI service writes
                for element in record.iter(etree.Element):
                    element.tag = etree.QName(element).localname
            yield readers[record.tag](record)
            record.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(f"damaged or too deeply nested XML: {one_line(error.msg)}") from None


def read_bioc_json(text: str) -> Iterator[Article]:
    """Yield each paper of a BioC collection in JSON, of a list of them, or of PubTator3."""
    try:
        content = json.loads(text)
        for each in content if isinstance(content, list) else [content]:
            for document in each.get("documents") or each.get("PubTator3") or [each]:
                passages = [(it.get("infons", {}), it["text"]) for it in document["passages"]]
                yield _bioc_article(str(document["id"]), passages)
    except (json.JSONDecodeError, AttributeError, KeyError, TypeError, RecursionError):
        raise InputError("damaged JSON, or JSON that is not BioC") from None


def _jats(article: Element) -> Article:
    ids = {
        _JATS_IDS[kind]: each.text
        for each in article.iterfind("front/article-meta/article-id")
        if (kind := each.get("pub-id-type")) in _JATS_IDS and not each.get("specific-use")
    }
    parts = [("Title", it) for it in article.iterfind("front/*/title-group/article-title")]
    parts += [("Abstract", it) for it in article.iterfind("front/article-meta/abstract")]
    parts += [(_heading(it, "Text"), it) for it in article.iterfind("body/*")]
    for path in ("back/app-group/*", "back/sec", "floats-group/*", "floats-wrap/*"):
        parts += [(_heading(it, "Appendix"), it) for it in article.iterfind(path)]
    return Article.of("JATS", ids, (each for part in parts for each in _passages(*part)))


def _pubmed(record: Element) -> Article:
    ids = {
        "pmid": record.findtext("*/PMID"),
        "pmcid": record.findtext("*/ArticleIdList/ArticleId[@IdType='pmc']"),
        "doi": record.findtext("*/ArticleIdList/ArticleId[@IdType='doi']"),
    }
    parts = [("Title", each) for each in record.iter("ArticleTitle")]
    parts += [("Abstract", each) for each in record.iterfind(".//Abstract/AbstractText")]
    return Article.of("PubMed XML", ids, (each for part in parts for each in _passages(*part)))


def _bioc(document: Element) -> Article:
    passages = [
        (
            {infon.get("key"): infon.text for infon in passage.iterfind("infon")},
            " ".join(text.text or "" for text in passage.xpath("text | sentence/text")),
        )
        for passage in document.iterfind("passage")
    ]
    return _bioc_article(document.findtext("id", ""), passages)


def _bioc_article(name: str, passages: Sequence[tuple[Mapping[str, Any], str]]) -> Article:
    front = passages[0][0] if passages else {}
    ids = {
        ours: front[key]
        for kind, ours in _JATS_IDS.items()
        if (key := f"article-id_{kind}") in front
    }
    kept = []
    for infons, text in passages:
        kind = (infons.get("section_type") or infons.get("type") or "Text").upper()
        if kind not in _BIOC_LEFT_OUT:
            valid = text.encode(errors="replace").decode()  # JSON can hold half a character
            kept.append((_BIOC_SECTIONS.get(kind, kind.capitalize()), one_line(valid)))
    return Article.of("BioC", ids or {"pmcid" if "PMC" in name else "pmid": name}, kept)


def _heading(element: Element, default: str) -> str:
    if element.tag in _FLOATS:
        return one_line(element.findtext("label") or "").rstrip(".: ") or _FLOATS[element.tag]
    title = element.find("title")
    return default if title is None else one_line("".join(title.itertext()))[:80] or default


def _passages(section: str, element: Element) -> Iterator[Passage]:
    """Yield an element's paragraphs and rows, and then those of the tables and figures in it."""
    pieces: list[str] = []
    floats: list[Element] = []
    if element.tag not in _LEFT_OUT:
        _gather(element, pieces, floats)
    for block in "".join(pieces).split(_BLOCK_END):
        yield section, one_line(block).replace(_CELL_END, "\t").strip()
    for each in floats:
        yield from _passages(_heading(each, section), each)


def _gather(
    element: Element, pieces: list[str], floats: list[Element], in_cell: bool = False
) -> None:
    pieces.append(element.text or "")
    for child in element:
        tag = child.tag
        if tag is etree.Entity:
            character = html.unescape(child.text)
            pieces.append(" " if character == child.text else character)
        elif tag in _FLOATS:
            floats.append(child)
        elif tag in _LEFT_OUT or _is_citation(child):
            if len((child.tail or "").strip()) == 1 and _is_citation(child.getnext()):
                continue  # the comma or dash between two citations goes with them
        elif tag in _CELLS:
            _gather(child, pieces, floats, True)
            pieces.append(_CELL_END)
        else:
            edge = _BLOCK_END if tag in _BLOCKS and not in_cell else _edge_of(child)
            pieces.append(edge)
            _gather(child, pieces, floats, in_cell)
            pieces.append(edge)
        pieces.append(child.tail or "")


def _is_citation(element: Element | None) -> bool:
    return (
        element is not None
        and element.tag == "xref"
        and element.get("ref-type") in ("bibr", "table-fn")
    )


def _edge_of(element: Element) -> str:
    """A superscript stands apart, as in BRAF V600E, unless it is a position, as in Val600Glu."""
    if element.tag == "sup":
        before = element.getprevious()
        text = (element.getparent().text if before is None else before.tail) or ""
        return "" if (element.text or "").isdigit() and _RESIDUE_BEFORE.search(text[-4:]) else " "
    return " " if element.tag in _BLOCKS or element.tag in ("break", "label") else ""
