"""What a literature study's page says, from its saved tables."""

from pathlib import Path

import pandas as pd

from genesieve.literature import plan
from genesieve.literature.settings import Study
from genesieve.literature.study.saved import read_saved
from genesieve.pages.content import Listing, Page, Picture, counted
from genesieve.results import read_summary

MOST_ROWS = 20_000

_ARTICLE = (
    "Distributed Biomedical Text Mining using PySpark for Classification of Cancer Gene Mutations "
    "At-scale, part I."
)
_PMI = "Church KW, Hanks P (1990). Word association norms, mutual information, and lexicography."
_HGVS = (
    "den Dunnen JT et al. (2016). HGVS recommendations for the description of sequence variants."
)
_CANCERMINE = (
    "Lever J et al. (2019). CancerMine: a literature-mined resource for drivers, oncogenes and "
    "tumor suppressors in cancer."
)
_LINKING = (
    "Variants were found with genesieve's grammar of HGVS and informal notations. Each mention was "
    "linked to a gene of NCBI Gene by the gene names around it and a vote over the whole paper"
)
_HELD_OUT = {
    "document": "from papers that it had not seen",
    "gene": "of genes that it had not seen",
    "random": "held out at random",
    "holdout": "held out at random",
}
_PICTURES = {
    "variants": (
        "Variants and genes",
        'Left: the variants that most papers mention; orange mentions are negated, as in "V600E '
        'was not found". Right: the genes with most variants.',
    ),
    "scores": (
        "Scores on held-out rows",
        "A model is of use where its log loss is below the prior's. Read 'by document' for a new "
        "paper and 'by gene' for a new gene; the other splits flatter every model.",
    ),
    "calibration": (
        "Calibration",
        "On the dashed line, a probability of 0.8 is right 80% of the time.",
    ),
    "confusion": (
        "Which classes are confused",
        "Each row is a true class. Counts off the diagonal are mistakes.",
    ),
    "pmi": (
        "Do variants that share papers share a class?",
        "PMI is high for two variants that appear together more than by chance. An AUC of 0.5 "
        "means that it says nothing of their classes.",
    ),
    "exploration": ("The labelled rows", "Rows by class, by gene and by variant."),
}


def describe(folder: Path, study: Study) -> Page:
    """Return the page of a study whose tables are in `folder`."""
    counts = read_summary(folder / "summary.tsv")
    drawn = plan.figures(study)
    pictures = [Picture(stem, *texts) for stem, texts in _PICTURES.items() if stem in drawn]
    return (_of_papers if study.papers else _of_rows)(folder, study, counts, pictures)


def _of_papers(
    folder: Path, study: Study, summary: dict[str, str], pictures: list[Picture]
) -> Page:
    counts = {item: int(value) for item, value in summary.items()}
    variants, papers = read_saved(folder / "variants.tsv"), read_saved(folder / "papers.tsv")
    found, read = counts["variants_found"], counted(counts["papers"], "paper")
    if study.variant_list:
        listed = counted(counts["listed_variants"], "listed variant")
        headline = f"{found:,} of {listed} found in {read}"
    else:
        headline = f"{counted(found, 'variant')} found in {read}"
    answer = []
    if found:
        mentions, naming = counted(counts["mentions"], "mention"), counts["papers_with_variants"]
        answer.append(f"There are {mentions}, in {naming:,} of the papers.")
        first = variants[: min(found, 3)][["gene", "variant", "papers"]].to_numpy()
        cited = (f"{gene} {variant} ({counted(n, 'paper')})" for gene, variant, n in first)
        answer.append(f"Most cited: {', '.join(cited)}.")
    elif study.variant_list:
        answer.append("No listed variant is mentioned. To see which are, leave out variant_list.")

    sentences = read_saved(folder / "reading_list.tsv").replace(
        {"negated": {True: "negated", False: ""}}
    )
    listings = [
        _listing(
            "Sentences to read",
            "For each variant, its sentences with the mention marked. Search for a gene or a "
            "variant. mentions.tsv has every mention.",
            sentences[
                ["gene", "variant", "paper", "section", "sentence", "negated", "start", "end"]
            ],
            "reading_list.tsv",
            ("sentence", "start", "end"),
        ),
        _listing("Variants", "The papers and mentions of each variant.", variants, "variants.tsv"),
        _listing(
            "Papers",
            "Whether each file was read. A paper is named by its PMID, or else by its file.",
            papers[["paper", "status", "variants", "title", "note", "file"]].sort_values(
                "status", key=lambda it: it != "unreadable", kind="stable"
            ),
            "papers.tsv",
        ),
    ]
    methods = (
        f"{read.capitalize()} were searched, without their reference lists. {_LINKING}"
        f"{', weighted by the reference residue' * bool(study.proteins)}; a mention whose gene "
        "stayed in doubt was given none."
    )
    if study.roles:
        methods += " Likely effects follow from the kind of variant and the gene's role in cancer."
    references = [_HGVS, *[_CANCERMINE] * bool(study.roles)]
    notices = _notices_on_papers(study, counts)
    return Page(headline, answer, notices, pictures, listings, methods, references)


def _notices_on_papers(study: Study, counts: dict[str, int]) -> list[str]:
    causes = {
        "files_left_out_unreadable": ("file", "could not be read; the table of papers says why"),
        "papers_left_out_duplicate": ("duplicate", "of a paper in another file added nothing"),
        "listed_variants_left_out_no_name": (
            "listed variant",
            "could not be looked up, for want of a protein change, a c. name or an rs number",
        ),
        "listed_genes_unknown": (
            "listed gene",
            "had no match among the human genes, and can be found only as spelt in the list",
        ),
        "mentions_without_gene": ("mention", "got no gene; the tables list such variants last"),
    }
    notices = [
        f"{counted(counts[item], noun)} {cause}."
        for item, (noun, cause) in causes.items()
        if counts.get(item)
    ]
    if study.roles:
        notices.append(
            "likely_effect is a prior from the gene's role and the kind of variant. It is not read "
            "from these papers, and it cannot say that a variant is harmless."
        )
    return notices


def _of_rows(folder: Path, study: Study, counts: dict[str, str], pictures: list[Picture]) -> Page:
    headlines, answer, notices, listings = [], [], [], []
    if plan.predicts(study):
        predictions = read_saved(folder / "predictions.tsv")
        classes = predictions["predicted"][predictions["predicted"] != ""].value_counts()
        headlines.append(
            f"{classes.sum():,} of {counted(len(predictions), 'new variant')} classified"
        )
        commonest = ", ".join(f"{n:,} in class {label}" for label, n in classes[:3].items())
        answer += [f"The new variants include {commonest}."] * bool(commonest)
        if unmentioned := int(counts["new_rows_not_mentioned"]):
            notices.append(
                f"No class is given to {counted(unmentioned, 'variant')} that the text never "
                "mentions. The probabilities of such a row are only a guess."
            )
        listings.append(_predictions(predictions))
    if plan.trains(study):
        metrics = read_saved(folder / "metrics.tsv")
        split = next(each for each in _HELD_OUT if each in set(metrics["split"]))
        right = metrics[metrics["split"] == split].set_index("model")["accuracy"]
        headlines.append(f"{right['best']:.0%} of held-out variants get the right class")
        answer.append(
            f"The classifier learnt {counts['classes']} classes from {int(counts['rows']):,} rows. "
            f"It is right for {right['best']:.0%} of variants {_HELD_OUT[split]}, where the "
            f"commonest class is right for {right['prior']:.0%}."
        )
        if split in ("random", "holdout"):
            notices.append("Rows of one paper fall on both sides of this split, which flatters it.")
        if filled := int(counts["rows_without_text"]):
            notices.append(f"{counted(filled, 'labelled row')} had no text.")
        reading = "best makes the predictions, article is the source's model, prior reads nothing."
        listings.append(_listing("Scores", reading, metrics, "metrics.tsv"))
        reading = "Each gene's variants that their own text mentions, and the papers that do."
        genes = read_saved(folder / "gene_evidence.tsv")
        listings.append(_listing("Genes", reading, genes, "gene_evidence.tsv"))
    methods = (
        f"{_LINKING}. Classes were predicted by stacked multinomial logistic regressions on the "
        "text, the sentences about the variant, its kind and position, and its gene"
        f"{' with its role in cancer' * bool(study.roles)}."
    )
    if plan.trains(study):
        methods += (
            " They were compared on held-out rows with logistic regression on TF-IDF in Spark's "
            "MLlib. Co-occurrence of variants was measured by pointwise mutual information."
        )
    references = [_ARTICLE, _HGVS, _PMI, *[_CANCERMINE] * bool(study.roles)]
    return Page("; ".join(headlines), answer, notices, pictures, listings, methods, references)


def _predictions(predictions: pd.DataFrame) -> Listing:
    probability = predictions.filter(regex="^p_").max(axis=1).where(predictions["predicted"] != "")
    rows = predictions.assign(probability=probability).sort_values("probability", ascending=False)
    shown = ["id", "gene", "variation", "predicted", "probability", "mentions", "negated"]
    return _listing(
        "Predictions",
        "The likeliest class, and the sentences about the variant that speak most for it. Read "
        "them, above all where a mention is negated.",
        rows[[*shown, "evidence", "start", "end"]],
        "predictions.tsv",
        ("evidence", "start", "end"),
    )


def _listing(
    title: str,
    reading: str,
    rows: pd.DataFrame,
    file: str,
    marked: tuple[str, str, str] | None = None,
) -> Listing:
    return Listing(title, reading, rows[:MOST_ROWS], file, len(rows), marked)
