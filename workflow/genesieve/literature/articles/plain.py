"""Read MEDLINE, PubTator, PDF and plain text."""

import io
import re
from collections.abc import Iterator

import pypdfium2
from Bio import Medline

from genesieve.errors import InputError
from genesieve.literature.articles.article import PARAGRAPH_BREAK, Article

MAX_PAGES = 5000
FEWEST_LETTERS_A_PAGE = 200
"""Pictures of pages have none, or only a publisher's stamp."""

PUBTATOR_LINE = re.compile(r"^([^|\s]+)\|([ta])\|(.*)", re.MULTILINE)
_REFERENCES = re.compile(
    r"""^[ \t#]* (?: [0-9]+ \.? \s )?
    (?: references (?: \sand\snotes | \scited )? | literature\scited | bibliography ) :? \ * $""",
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)
_AFTER_REFERENCES = re.compile(
    r"""^[ \t#]* (?: (?: fig(?:ure|\.)? | table ) \s? S?[0-9]+ \b | figure\s(?:legends|captions)
    | (?: (?:online\s|materials\sand\s)? methods | appendix\b.{0,40} | supplementary\s\w+ )
      \ * $ )""",
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)
# PDFium's mark for a hyphen that ends a line: of "muta-tion", or of "EML4-ALK".
_BROKEN_WORD = re.compile(r"[\ufffe\x02](?<=[a-z].)(?=[a-z])")
_PAGE_BREAK = "\f"


def read_medline(text: str) -> Iterator[Article]:
    """Yield each record of PubMed's own export."""
    for record in Medline.parse(io.StringIO(text.lstrip())):
        dois = (each.split()[0] for each in record.get("AID", ()) if each.endswith("[doi]"))
        ids = {"pmid": record.get("PMID"), "pmcid": record.get("PMC"), "doi": next(dois, None)}
        passages = [("Title", record.get("TI", "")), ("Abstract", record.get("AB", ""))]
        yield Article.of("MEDLINE", ids, passages)


def read_pubtator(text: str) -> Iterator[Article]:
    """Yield each title and abstract. The file's own annotations are not used."""
    papers: dict[str, list[tuple[str, str]]] = {}
    for pmid, kind, passage in PUBTATOR_LINE.findall(text):
        papers.setdefault(pmid, []).append(("Title" if kind == "t" else "Abstract", passage))
    for pmid, passages in papers.items():
        yield Article.of("PubTator", {"pmid": pmid}, passages)


def read_plain(text: str) -> Article:
    """Return a text file as one paper."""
    return Article.of("text", {}, [("Text", _without_references(text).strip())])


def read_pdf(content: bytes) -> Article:
    """Return a PDF's text layer, with its pages as sections."""
    try:
        with pypdfium2.PdfDocument(content) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"more pages than the limit of {MAX_PAGES:,}")
            pages = [page.get_textpage().get_text_range() for page in document]
            letters = sum(map(len, pages))
            if letters < FEWEST_LETTERS_A_PAGE * len(pages) and _has_pictures(document):
                raise InputError("a scanned PDF; add a text layer with OCR, as ocrmypdf does")
    except pypdfium2.PdfiumError as error:
        raise InputError(f"a damaged or locked PDF: {error}") from None
    text = f"\n{_PAGE_BREAK}".join(page.replace(_PAGE_BREAK, " ") for page in pages)
    text = _BROKEN_WORD.sub("", text.replace("\r\n", "\n"))
    text = _without_references(text.replace("\ufffe", "-").replace("\x02", "-"))
    passages = ((f"Page {n}", page) for n, page in enumerate(text.split(_PAGE_BREAK), 1))
    return Article.of("PDF", {}, passages, joint="")


def _has_pictures(document: pypdfium2.PdfDocument) -> bool:
    return any(any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])) for page in document)


def _without_references(text: str) -> str:
    """Cut from the last such heading to the end, or to the legends that a manuscript puts there."""
    heading = next(reversed(list(_REFERENCES.finditer(text))), None)
    # In a paper's first part the word is a column's name, or a line of the contents.
    if heading is None or heading.start() < len(text) // 4:
        return text
    resumed = _AFTER_REFERENCES.search(text, heading.end())
    end = resumed.start() if resumed else len(text)
    pages = _PAGE_BREAK * text.count(_PAGE_BREAK, heading.start(), end)
    return text[: heading.start()] + PARAGRAPH_BREAK + pages + text[end:]
