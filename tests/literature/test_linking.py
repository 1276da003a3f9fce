import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.literature.linking.keys import name_row
from genesieve.literature.linking.linker import link_variants
from genesieve.literature.linking.proteins import read_proteins
from genesieve.literature.linking.rows import quote_rows
from genesieve.literature.mentions.finder import find_variants
from tests.literature import link_corpora as corpora


def links(text, proteins=None):
    return "; ".join(f"{each.gene} {each.variant}" for each in link_variants(text, proteins))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("KRAS G12D was common, whereas NRAS was wild type.", "KRAS G12D"),
        ("We compared KRAS G12D with NRAS G12D.", "KRAS G12D; NRAS G12D"),
        (
            "MEK1 mutations resist BRAF inhibitors. In BRAF-mutant cells, P124L grew.",
            "MAP2K1 P124L",
        ),
        ("KrasG12D mice were crossed with p53R172H mice.", "KRAS G12D; TP53 R172H"),
        ("Ba/F3 cells with T315I resisted imatinib, as BCR-ABL stayed active.", "ABL1 T315I"),
        ("The V600E mutation of B-Raf activates MEK1.", "BRAF V600E"),
        ("HER2 V777L and L755S, unlike EGFR L858R.", "ERBB2 V777L; ERBB2 L755S; EGFR L858R"),
        ("T877A alters the androgen receptor.", "AR T877A"),
        ("The EGF receptor gains T790M.", "EGFR T790M"),
        ("\u03b2-catenin S45F and c-kit D816V.", "CTNNB1 S45F; KIT D816V"),
        ("Resistance-associated mutations (RAM), such as the RAM M184V.", "None M184V"),
        ("In CML and GIST, PCR showed T315I.", "None T315I"),
        ("KRAS or NRAS? One of the two had Q61K.", "None Q61K"),
        ("BRAF c.1799T>A (p.Val600Glu, rs113488022). So c.1799T>A.", "; ".join(["BRAF V600E"] * 4)),
        ("KRAS c.35G>A and G12V.", "KRAS c.35G>A; KRAS G12V"),
        ("BRCA1 c.68_69del (p.Glu23fs).", "BRCA1 E23fs; BRCA1 E23fs"),
        ("An EML4-ALK fusion, or BCR::ABL1.", "EML4::ALK fusion; BCR::ABL1 fusion"),
        ("A fusion between exon 11 of LMNA and exon 10 of NTRK1.", "LMNA::NTRK1 fusion"),
        ("The PIK3CA-AKT1 pathway, BRCA1-BARD1, and a GST-TP53 fusion protein.", ""),
        ("The fusion drives PI3K-AKT and MEK1-ERK2 signalling, so PI3K-AKT rose.", ""),
        (
            "An exon 19 EGFR deletion. Of mutations in exon 20, 13 were new.",
            "EGFR exon 19 deletion; EGFR exon 20 mutation",
        ),
        ("HER2-amplified, with CDKN2A deletion.", "ERBB2 amplification; CDKN2A deletion"),
        (
            "Amplification of MYC and CCND1, TP53 mutations.",
            "MYC amplification; CCND1 amplification",
        ),
        ("PCR amplification of BRAF, and deletion of PTEN exon 5.", "PTEN exon 5 deletion"),
        (
            "EGFR exon 19 deletions, MET exon 14 skipping.",
            "EGFR exon 19 deletion; MET exon 14 skipping",
        ),
        ("FLT3-ITD and BRAF V600 mutations.", "FLT3 internal tandem duplication; BRAF codon 600"),
        (
            "Exon 11 KIT mutations, and mutations at R132 of IDH1.",
            "KIT exon 11 mutation; IDH1 codon 132",
        ),
        ("Mutations in KRAS codons 12 and 13.", "KRAS codon 12; KRAS codon 13"),
    ],
)
def test_each_mention_gets_its_gene(text, expected):
    assert links(text) == expected


def test_a_gene_that_a_long_paper_only_mentions_gets_none_of_its_variants():
    text = "Samples were taken. " * 1000 + "CD4 counts fell. The virus had M184V."
    assert links(text) == "None M184V"


def test_the_reference_residue_settles_a_doubt_but_overrules_no_attached_gene():
    proteins = {"KRAS": "A" * 200, "NRAS": "Q" * 200}
    assert links("We sequenced NRAS and KRAS, and saw Q61K.") == "KRAS Q61K"
    assert links("We sequenced NRAS and KRAS, and saw Q61K.", proteins) == "NRAS Q61K"
    assert links("NRAS was normal, but not KRAS Q61K.", proteins) == "KRAS Q61K"


def test_proteins_are_read_from_the_usual_headers(tmp_path):
    (tmp_path / "a.fa").write_text(
        ">sp|P15056|BRAF_HUMAN B-raf OS=Homo sapiens OX=9606 GN=BRAF PE=1\nMAAL\n"
        ">tr|H7C560|H7C560_HUMAN OX=9606 GN=BRAF\nMLONGER\n"
        ">sp|P02340|P53_MOUSE OX=10090 GN=TP53\nMTAM\n"
        ">ENSP1 pep gene_symbol:KRAS\nMT\n>ENSP2 pep gene_symbol:KRAS\nMTE\nYK\n>HER2 mine\nmela\n"
    )
    assert read_proteins(tmp_path / "a.fa") == {"BRAF": "MAAL", "KRAS": "MTEYK", "ERBB2": "MELA"}
    for name, content, message in (("b", ">BRAF\nACGT\n", "DNA"), ("c", ">x\nMEL\n", "no FASTA")):
        (tmp_path / name).write_text(content)
        with pytest.raises(InputError, match=message):
            read_proteins(tmp_path / name)


@pytest.mark.parametrize(
    ("gene", "variation", "expected"),
    [
        ("HER2", "p.Val777Leu", "ERBB2 V777L"),
        ("Braf", "V600", "BRAF codon 600"),
        ("v::ALK", "Fusion", "ALK fusion"),
        ("BCR::ABL1", "T315I", "ABL1 T315I"),
        ("FGFR2", "FGFR2 - BICC1 Fusion", "FGFR2::BICC1 fusion"),
        ("ALK", "XYZQ-ALK Fusion", "ALK None"),
        ("KIT", "EXON 11 MUTATION", "KIT exon 11 mutation"),
        ("MET", "Exon 14 Skipping Mutation", "MET exon 14 skipping"),
        ("FLT3", "ITD", "FLT3 internal tandem duplication"),
        ("MYC", "Overexpression", "MYC None"),
    ],
)
def test_rows_get_the_names_of_mentions(gene, variation, expected):
    assert " ".join(map(str, name_row(gene, variation))) == expected


@pytest.mark.parametrize(
    ("sentence", "is_negated"),
    [
        ("BRAF V600E did not activate the kinase.", True),
        ("No tumour had BRAF V600E.", True),
        ("BRAF V600K, but not V600E, was common.", True),
        ("Non-V600E changes of BRAF were rare.", True),
        ("BRAF V600E-negative tumours grew.", True),
        ("BRAF V600E, but not V600K, was common.", False),
        ("BRAF V600E was common, whereas V600K was not.", False),
        ("Not only BRAF V600E was seen.", False),
        ("BRAF V600E tumours without metastases grew.", False),
    ],
)
def test_negation(sentence, is_negated):
    ((quotation,),) = quote_rows(sentence, [("BRAF", "V600E")])
    assert quotation.is_negated == is_negated


def test_a_rows_gene_does_not_take_the_variant_of_another():
    text = "KRAS mutations were common, and NRAS was wild type. Of the KRAS mutants, most had G12D."
    assert [len(quote_rows(text, [(gene, "G12D")])[0]) for gene in ("KRAS", "NRAS")] == [1, 0]


def test_a_description_is_mentioned_only_beside_its_gene():
    text = "MYC was overexpressed. So was ERBB2, which was also mutated. Overexpression is common."
    text += " TP53 was truncated."
    rows = [
        ("TP53", "Truncating Mutations"),
        ("MYC", "Overexpression"),
        ("MYC", "Mutation"),
        ("HER2", "Mutation"),
    ]
    found = [[it.sentence[it.start : it.end] for it in each] for each in quote_rows(text, rows)]
    assert found == [["truncated"], ["overexpressed"], [], ["mutated"]]


PIECES = ["BRAF", "ALK", "V600E", "c.1799T>A", "rs334", "exon 19", "codon 12", "&gt;", "1,047"]
PIECES += [" fusion", " deletion of ", " mutations", " receptor", *" -/:().\n", "\u03b1", " not "]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_any_text_keeps_every_mention_of_the_finder(text):
    linked = link_variants(text)
    assert set(find_variants(text)) <= {mention[:4] for mention in linked}
    assert all(0 <= mention.start < mention.end <= len(text) for mention in linked)
    for quoted in quote_rows(text, [("BRAF", "V600E"), ("ALK", "Fusion"), ("ALK", "Mutation")]):
        assert all(0 <= each.start < len(each.sentence) for each in quoted)


@pytest.mark.parametrize(
    ("read", "least"),
    [(corpora.read_kaggle_texts, 0.91), (corpora.read_seth, 0.92), (corpora.read_tmvar3, 0.82)],
)
def test_scores_on_the_linked_corpora(shared, read, least):
    documents = [each for each in read(shared) if not each.held_out]
    assert corpora.score_links(documents, link_variants).f1 >= least
