import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.literature.mentions.finder import find_variants
from genesieve.literature.mentions.names import normalise_variant
from tests.literature import mention_corpora as corpora

THREE_LETTER = "Ala Cys Asp Glu Phe Gly His Ile Lys Leu Met Asn Pro Gln Arg Ser Thr Val Trp Tyr"
RESIDUES = list(zip("ACDEFGHIKLMNPQRSTVWY", THREE_LETTER.split(), strict=True))

SPELLINGS = {
    ("V600E", "protein_substitution"): [
        "V600E",
        "p.V600E",
        "p.(V600E)",
        "Val600Glu",
        "VAL600GLU",
        "p.(Val600Glu)",
        "Val-600-Glu",
        "Val600→Glu",
        "Val(600)-->Glu",
        "V600->E",
        "V600-to-E",
        "V600-to-glutamate",
        "mutation of V600 to E",
        "V-to-E substitution at position 600",
        "p.600V>E",
        "p.V600 E",
        "Val-600----Glu",
        "Val600--&gt;Glu",
        "valine600 to glutamate",
        "Val 600 to Glu",
        "valine 600 was replaced by glutamic acid",
        "substitution of valine 600 with glutamate",
        "glutamic acid for valine at position 600",
        "valine (V) to glutamic acid (E) substitution at amino acid 600",
        "codon 600 from valine to glutamic acid",
        "Val-->Glu at codon 600",
        "GTG-->GAG transversion at codon 600",
        "codon 600 (GTG>GAG)",
    ],
    ("R213*", "protein_nonsense"): ["R213*", "R213X", "p.Arg213Ter", "Arg213stop", "Arg213-->Stop"],
    ("W53*", "protein_nonsense"): ["W53\u2217", "p.Trp53\u2217"],
    ("K745del", "protein_deletion"): ["deletion of Lys745", "deletion of lysine at position 745"],
    ("Q17fs", "protein_frameshift"): ["p.Gln17Pro fs*7", "Q17P fsX7", "Gln17Pro-fs", "Q17Pfs*?"],
    ("V769_D770insASV", "protein_insertion"): ["V769_D770 ins ASV"],
    ("g.140453136A>T", "dna_substitution"): [
        "140453136A>T",
        "g.140,453,136A>T",
        "g.140453136A\uff1eT",
    ],
    ("P61P", "protein_silent"): ["p.P61=", "p.Pro61=", "Pro61Pro"],
    ("F508del", "protein_deletion"): ["F508del", "p.Phe508del", "ΔF508", "Delta F508", "delF508"],
    ("E746_A750del", "protein_deletion"): [
        "E746_A750del",
        "E746-A750del",
        "delE746-A750",
        "del(E746-A750)",
        "p.Glu746_Ala750del",
        "E746_A750delELREA",
    ],
    ("L747_P753delinsS", "protein_indel"): [
        "L747_P753delinsS",
        "L747_P753>S",
        "del L747-P753insS",
        "p.Leu747_Pro753delinsSer",
    ],
    ("D770_N771insSVD", "protein_insertion"): ["D770_N771insSVD", "p.Asp770_Asn771insSerValAsp"],
    ("A767_V769dup", "protein_duplication"): ["A767_V769dup", "A767_V769dupASV"],
    ("R97fs", "protein_frameshift"): ["R97fs", "p.Arg97ProfsTer23", "R97Pfs*23", "R97fsX23"],
    ("c.677C>T", "dna_substitution"): [
        "c.677C>T",
        "677 C-->T",
        "677C→T",
        "677C/T",
        "c.C677T",
        "C(677)T",
        "C to T transition at nucleotide 677",
    ],
    ("c.-308G>A", "dna_substitution"): ["-308G>A", "\u2212308 G > A", "G-308A", "G/A-308"],
    ("c.790+1G>A", "dna_substitution"): ["c.790+1G>A", "c.790 + 1G > A"],
    ("IVS3+1G>A", "dna_substitution"): ["IVS3+1G>A", "intron 3, +1G-->A"],
    ("m.3243A>G", "dna_substitution"): ["m.3243A>G"],
    ("c.35del", "dna_deletion"): ["c.35delG", "35delG", "35 del G", "c.35del"],
    ("c.370_371insA", "dna_insertion"): ["c.370_371insA", "370-371insA"],
    ("c.330_331delinsTT", "dna_indel"): ["c.330_331delinsTT", "c.330_331delCAinsTT"],
    ("c.5266dup", "dna_duplication"): ["c.5266dupC", "c.5,266dupC", "5266dup"],
    ("H1047R", "protein_substitution"): ["histidine to an arginine at position 1,047"],
    ("I1290fs", "protein_frameshift"): ["p.(I1290)fs"],
    ("L243delinsGCI", "protein_indel"): ["p.L243>GCI"],
    ("N47delinsSS*", "protein_indel"): ["p.Asn47delinsSerSerTer"],
    ("M1?", "protein_start_loss"): ["p.Met1?", "p.M1?"],
    ("*394Wext", "protein_stop_loss"): ["p.Ter394TrpextTer9", "p.*394Wext*9"],
    ("X307_splice", "protein_splice"): ["p.X307_splice"],
    ("c.35G>A", "dna_substitution"): ["c.35G4A", "c.35G&gt;A", "c.35G&amp;gt;A", "c.35G&#x3e;A"],
    ("c.2235_2252delinsAAT", "dna_indel"): ["c.2235_2252>AAT", "c.2,235_2,252delinsAAT"],
    ("c.849_850ins858_895", "dna_insertion"): ["c.849_850ins858_895"],
    ("c.76_83inv", "dna_inversion"): ["c.76_83inv"],
    ("rs334", "rs_number"): ["rs334", "RS334"],
}


def names(text, **options):
    return [mention.name for mention in find_variants(text, **options)]


@pytest.mark.parametrize(
    ("written", "name", "kind"),
    [(written, *variant) for variant, spellings in SPELLINGS.items() for written in spellings],
)
def test_each_spelling_gives_its_span_name_and_kind(written, name, kind):
    assert find_variants(f"Müller saw: {written}; it recurs.") == [
        (12, 12 + len(written), name, kind)
    ]
    assert names(written) == [name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("V600E/K", "V600E V600K"),
        ("L858RT790M and p110\u03b1H1047R", "L858R T790M H1047R"),
        ("m.[3243A>G;8993T>G] and g.[123A>G];[345del]", "m.3243A>G m.8993T>G g.123A>G g.345del"),
        ("p.(Met3_His4insGlyTer)", "M3_H4insG*"),
        ("S10A (Fig. 2), and the product of S12C", "S10A S12C"),
        ("G12D/Q61H", "G12D Q61H"),
        ("BRAFV600E, KrasG12D, JAK2V617F and H3K27M", "V600E G12D V617F K27M"),
        ("Trp-64 to Phe or Tyr, Glu-35 to Asp", "W64F W64Y E35D"),
        ("Cys-12 and Cys-15 were mutated to serine", "C12S C15S"),
        ("replacing cysteines 12 and 15 with alanine", "C12A C15A"),
        ("Val72 and Arg74 were replaced by Leu and Ser, respectively", "V72L R74S"),
        ("alanine substitutions at Lys-18 and Ser-22", "K18A S22A"),
        ("PIK3CAH1047R, SF3B1K700E, SOD1G93A, AKT1E17K and p53R72P", "H1047R K700E G93A E17K R72P"),
        ("H3.3G34R/V, H3K9M and H4K16A", "G34R G34V K9M K16A"),
        ("as in Table 1, S768I responds", "S768I"),
        ("BRCA1-185delAG", "c.185del"),
        ("Leu574Ile 0.7%", "L574I"),
        ("the A4V mutation", "A4V"),
        ("NCI-H157N and the cell line T84N, unlike V600E cells", "V600E"),
        ("in this cell line V600E is lost", "V600E"),
        ("BRAF V600X tumours", "V600X"),
        ("E545X and H1047X", "E545X H1047X"),
        ("KRAS G12X (G12D or G12V)", "G12X G12D G12V"),
        ("KRAS G12X tumours", "G12X"),
        ("the nonsense mutation Q61X", "Q61*"),
        ("G542X and G551D", "G542* G551D"),
        ("the nonsense mutation R130X, R130Q and R130G", "R130* R130Q R130G"),
        ("R130X (p.Arg130Ter), R130Q and R130G", "R130* R130* R130Q R130G"),
        ("R130X, R130Q, R130G, R233X and R335X", "R130* R130Q R130G R233* R335*"),
        ("arginine to tryptophan at codon 198 (p.R198W)", "R198W"),
        ("genotypes Met326Met, Met326Ile and Ile326Ile", "M326I"),
    ],
)
def test_lists_and_contexts(text, expected):
    assert names(text) == expected.split()


@pytest.mark.parametrize(
    "text",
    [
        "T47D, T98G, MCF10A, HEK293T and H1299 cells",
        "RAD51C, CDC25A, FAM175A, TMEM132A, S100A, PPP2R1A and H1N1",
        "mutant E2F, H2A and pS6K",
        "mutants (Fig. S10A, S11C and Figure 1A-C)",
        "PPP1R15A, TBC1D10A, PLA2G12A, H3F3A, H3K27me3, H3K9Ac and R26R mice (Fig. E10A)",
        "exon 19 del, Exon 20ins, chromosome 9 del and WK557-558del",
        "deletion of Glu746-Ala750 and deletion of Glu746 to 750",
        "25 a/c units, items 3 a to c, and a G to A substitution at codon 12",
        "phosphorylation of Ser473 and R175",
        "the Cys23-Cys88 bond and the Arg15-Gly-Asp motif",
        "Growth slowed (S10A Fig, S11A-S11C Figs and S12C Table)",
        "(Sigma, cat. no. S7563A), (Promega, G7570A) and catalog #M0491S",
        "NIH grants R01CA1234 and P30C, and the primers T350F and M13R",
        "histidine to arginine at position 1 047, and p.R175 A second site",
        "Protein A/G beads, 12 delta chains and 5 insertions",
        "",
    ],
)
def test_lookalikes_are_not_variants(text):
    assert names(text) == []


def test_a_variant_is_not_found_inside_another():
    assert names("R175H", known={"R17", "R17H", "R75H"}) == ["R175H"]


def test_known_variants_are_found_in_lower_cased_text():
    text = "ﬁrst brafv600e cdc25a e746a750del p53 r175h t47d v600e val600glu"
    assert names(text) == ["V600E"]
    found = find_variants(text, known={"V600E", "E746_A750del", "C25A", "T47D", "R17H"})
    assert [(text[each.start : each.end], each.name) for each in found] == [
        ("v600e", "V600E"),
        ("e746a750del", "E746_A750del"),
        ("v600e", "V600E"),
        ("val600glu", "V600E"),
    ]


def test_x_stays_a_stop_where_the_table_has_that_stop():
    assert find_variants("V600X")[0].kind == "protein_any"
    assert names("V600X", known={normalise_variant("V600X")}) == ["V600*"]


def test_a_one_digit_position_needs_a_reason():
    assert names("cells with M1I grew") == []
    assert names("cells with M1I grew", known={"M1I"}) == ["M1I"]


@pytest.mark.parametrize(
    ("variation", "name"),
    [
        (" v600e ", "V600E"),
        ("p.Val600Glu", "V600E"),
        ("NP_004324.2:p.Val600Glu", "V600E"),
        ("T47D", "T47D"),
        ("A149S (c.445G>T)", "A149S"),
        ("Splice Site (c.464-1G>A)", "c.464-1G>A"),
        ("K484_G487DEL", "K484_G487del"),
        ("M774DELINSWLV", "M774delinsWLV"),
        ("F1088Lfs*5", "F1088fs"),
        ("P1175FS*5", "P1175fs"),
        ("1100DELC", "c.1100del"),
        ("385_418del", "385_418del"),
        ("560_561insER", "560_561insER"),
        ("p.WQ288fs", "W288fs"),
        ("p.-287fs", "287fs"),
        ("ENSP00000269305.4:p.Thr125%3D", "T125T"),
        ("p.ELREA746del", "E746_A750del"),
        ("p.307_309NVE>K", "N307_E309delinsK"),
        ("p.310_311TQ>TWQ", "T310_Q311insW"),
        ("p.601_602insQRI*I*F", "601_602insQRI*"),
        ("p.(Arg97ProfsTer23)", "R97fs"),
        ("p.Met1?", "M1?"),
        ("p.*394W", "*394Wext"),
        ("RS3184504", "rs3184504"),
        *[(general, None) for general in ("Truncating Mutations", "Exon 19 deletion", "V600", "")],
        *[(several, None) for several in ("D835H/Y", "EML4-ALK Fusion", "L858R and T790M")],
        ("Exon 19del", None),
        ("exon 21 L858R", "L858R"),
        ("Non-V600E", None),
        ("not V600E", None),
    ],
)
def test_table_variations(variation, name):
    assert normalise_variant(variation) == name


@given(st.permutations(RESIDUES), st.integers(10, 9999))
def test_text_and_table_agree_on_every_substitution(residues, position):
    (old, old_code), (new, new_code) = residues[:2]
    for written in (f"p.{old}{position}{new}", f"{old_code}{position}{new_code}"):
        assert names(f"({written})") == [normalise_variant(written)] == [f"{old}{position}{new}"]


PIECES = [
    *"p. c. V Val valine A T 6 600 - > → _ del ins fs * ( ) / , Δ İ ſ \ud800".split(),  # noqa: RUF001, SIM905
    *(" ", " to ", " and ", " was replaced by ", " at position ", "\n"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=400).map("".join))
def test_any_text_gives_ordered_spans_that_do_not_overlap(text):
    spans = sorted({(each.start, each.end) for each in find_variants(text, known={"V6A"})})
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    assert normalise_variant(text) != ""


def test_scores_on_the_annotated_corpora(shared):
    folder = shared / "data/literature/mentions"
    for read, find, least in (
        (corpora.read_mutationfinder, corpora.substitutions, 0.95),
        (corpora.read_tmvar, corpora.spans, 0.92),
    ):
        assert corpora.score([each for each in read(folder) if not each.held_out], find).f1 >= least


@pytest.mark.parametrize("space", "\u00a0\u2009\u202f")
def test_typeset_spaces_are_spaces(space):
    text = "A change of valine to glutamic acid at codon 601, and c.1799 T > A"
    found = find_variants(text.replace(" ", space))
    assert found == find_variants(text)
    assert [mention.name for mention in found] == ["V601E", "c.1799T>A"]
