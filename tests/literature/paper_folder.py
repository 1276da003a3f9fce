"""A small folder of invented papers in every format, with a variant list and roles."""

import gzip
import json

ABSTRACT = [
    "Melanomas from forty patients were sequenced before any treatment had been given to them.",
    "Most of the tumours that we examined in this invented study carried BRAF V600E (c.1799T>A).",
    "Growth in culture was measured on three separate days by people who knew no genotype.",
]
JATS = f"""<?xml version="1.0"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS-archivearticle1.dtd">
<article><front><article-meta><article-id pub-id-type="pmid">101</article-id>
<title-group><article-title>An invented paper on melanoma</article-title></title-group>
<abstract><p>{" ".join(ABSTRACT)}</p></abstract></article-meta></front>
<body><sec><title>Results</title>
<p><italic>BRAF</italic><sup>V600K</sup><xref ref-type="bibr">12</xref>,
<xref ref-type="bibr">13</xref> did not activate MEK1.</p>
<table-wrap><label>Table 1</label><table><tr><td>KRAS</td><td>G12D</td><td>4</td></tr>
<tr><td><p>NRAS</p></td><td>Gln<sup>61</sup>Lys</td><td>2</td></tr></table></table-wrap>
<fig><label>Figure 1</label><caption><p>Cells with p110&alpha; H1047R.</p></caption></fig>
</sec></body>
<back><ref-list><ref><mixed-citation>Doe J. EGFR T790M.</mixed-citation></ref></ref-list></back>
</article>"""
PUBMED = """<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>102</PMID><Article><ArticleTitle>Gliomas</ArticleTitle>
<Abstract><AbstractText>They carry <i>IDH1</i><sup>R132H</sup>, or NRAS G12D.</AbstractText>
</Abstract></Article><CommentsCorrections><PMID>99</PMID></CommentsCorrections></MedlineCitation>
</PubmedArticle><PubmedArticle><MedlineCitation><PMID>101</PMID><Article>
<ArticleTitle>An invented paper on melanoma</ArticleTitle></Article></MedlineCitation>
</PubmedArticle></PubmedArticleSet>"""
MEDLINE = """
PMID- 103
TI  - Blood.
AB  - Most had JAK2 V617F. Two others had
      MPL - W515L.
"""
BIOC = """<collection><document><id>104</id>
<passage><infon key="section_type">RESULTS</infon>
<text>An EML4-ALK fusion was seen.</text></passage>
<passage><infon key="section_type">REF</infon><text>KIT D816V</text></passage>
</document></collection>"""
BIOC_JSON = {"documents": [{"id": "105", "passages": [{"text": "We saw TP53 R213X twice."}]}]}
PUBTATOR = "106|t|Nevi.\n106|a|BRAF c.1799T>A was common.\n106\t6\t10\tBRAF\tGene\t673\n"
TEXT = "=Notes\n\nBRAF V600E and V600K were both seen in Málaga.\n\nReferences\n1. On KIT D816V.\n"
VARIANT_LIST = """#version 2.4
Hugo_Symbol\tVariant_Classification\tHGVSc\tHGVSp_Short
BRAF\tMissense_Mutation\tc.1799T>A\tp.V600E
BRAF\tMissense_Mutation\tc.1799T>A\tp.V600E
BRAF\tMissense_Mutation\t\tp.V600K
KRAS\tMissense_Mutation\t\tp.G12D
TP53\tNonsense_Mutation\t\tp.R213*
EGFR\tMissense_Mutation\t\tp.T790M
TET2\tSplice_Site\t\t
"""
ROLES = "gene\trole\nBRAF\tOncogene\nKRAS\tOncogene\nTP53\tTumor_Suppressor\n"


def pdf_of(lines, *, picture=False):
    """A PDF of one page. PDFium does without its table of offsets."""
    escaped = (line.replace("(", r"\(").replace(")", r"\)") for line in lines)
    drawing = "BT /F 8 Tf 10 TL 20 700 Td " + " ".join(f"({line})'" for line in escaped) + " ET"
    drawing += " BI /W 1 /H 1 /CS /G /BPC 8 ID x EI" * picture
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(drawing)}>> stream
{drawing}
endstream endobj
trailer <</Root 1 0 R>>
%%EOF""".encode()


def write_paper_study(folder):
    """Write the files, and return the study that reads them from `folder` as working directory."""
    files = {
        "papers/melanoma.nxml.gz": gzip.compress(JATS.encode(), mtime=0),
        "papers/melanoma copy.pdf": pdf_of([*ABSTRACT, "References", "Doe J. EGFR T790M."]),
        "papers/abstracts/pubmed.xml": PUBMED.encode(),
        "papers/abstracts/export.nbib": MEDLINE.encode(),
        "papers/abstracts/bioc.xml": BIOC.encode(),
        "papers/abstracts/bioc.json": json.dumps(BIOC_JSON).encode(),
        "papers/abstracts/nevi.pubtator": PUBTATOR.encode(),
        "papers/Smith 2020.txt": TEXT.replace("\n", "\r\n").encode("cp1252"),
        "papers/scan.pdf": pdf_of(["Downloaded from a library"], picture=True),
        "papers/cut.xml": JATS[:400].encode(),
        "papers/.hidden": b"\0",
        "tumour.maf": VARIANT_LIST.encode(),
        "roles.tsv": ROLES.encode(),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return {"papers": "papers", "variant_list": "tumour.maf", "roles": "roles.tsv"}
