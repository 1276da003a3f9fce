"""What a GWAS study's page says, from its saved tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from genesieve.gwas import plan
from genesieve.gwas.settings import Study
from genesieve.gwas.study import wording
from genesieve.gwas.study.saved import compare_with_truth, read_saved
from genesieve.pages.content import Listing, Page, Picture, counted
from genesieve.results import read_summary

MAX_ROWS = 20_000
NOTABLE_SAMPLES_LEFT_OUT, NOTABLE_SNPS_LEFT_OUT = 0.05, 0.2  # as shares of those used
NOTABLE_INFLATION = 1.5
IMPURE_BELOW = 0.5  # the least correlation within a credible set
_FAILED_ASSAYS = ("missing_calls", "hardy_weinberg")
_SHOWN = [
    *("trait", "snp", "gene", "chrom", "pos", "effect_allele", "frequency", "beta_per_allele"),
    *("se", "neg_log10_p", "pip", "set", "set_size"),
]

Summary = Mapping[str, str]


def describe(folder: Path, study: Study) -> Page:
    """Return the page of a finished study."""
    if study.simulation_study:
        return _describe_experiment(folder)
    selected = read_saved(folder / "selected.tsv")
    cohort = read_summary(folder / "cohort_summary.tsv")
    summaries = {}
    for name, trait in plan.traits(study).items():
        fit = folder / "traits" / (plan.JOINT if study.multivariate else name)
        tests = read_summary(folder / "traits" / name / "marginal_summary.tsv")
        summaries[trait.name] = read_summary(fit / "selection_summary.tsv") | tests
    by_trait = {name: selected[selected["trait"] == name] for name in summaries}
    answer = [_answer(name, by_trait[name], summaries[name]) for name in summaries]
    if study.simulate:
        answer.append(_against_truth(selected, read_saved(folder / "simulated/effects.tsv")))
    if study.predict:
        answer += _predictions(read_saved(folder / "predictions.tsv"), summaries)
    notices = [
        *_cohort_notices(cohort, study),
        *(text for name in summaries for text in _notices(name, by_trait[name], summaries[name])),
    ]
    if study.predict:
        notices += _overlap(read_summary(folder / "prediction_summary.tsv"))
    return Page(
        _headline(by_trait, int(cohort["samples_used"])),
        answer,
        notices,
        [_picture(stem, study) for stem in plan.figures(study)],
        list(_listings(folder, study, selected)),
        wording.methods(study, summaries),
        wording.references(study),
    )


def _headline(by_trait: Mapping[str, pd.DataFrame], n_samples: int) -> str:
    found = [
        f"{counted(len(rows), 'SNP') if len(rows) else 'no single SNP'} for {name}"
        for name, rows in by_trait.items()
    ]
    if len(found) > 3:
        found = [f"{counted(sum(map(len, by_trait.values())), 'SNP')} for {len(found)} traits"]
    return f"{', '.join(found)}, in {counted(n_samples, 'sample')}"


def _answer(trait: str, selected: pd.DataFrame, summary: Summary) -> str:
    cases = f", {int(summary['cases']):,} of them cases" if "cases" in summary else ""
    text = (
        f"{trait}: {len(selected) or 'none'} of {int(summary['snps']):,} SNPs "
        f"{'were' if len(selected) > 1 else 'was'} selected in {int(summary['samples']):,} "
        f"samples{cases}."
    )
    if selected["neg_log10_p"].notna().any():
        best = selected.loc[selected["neg_log10_p"].idxmax()]
        gene = f" {'near' if best['gene_distance'] else 'in'} {best['gene']}" * bool(best["gene"])
        text += (
            f" The strongest is {best['snp']}{gene} (p = {wording.p_value(best['neg_log10_p'])}), "
            f"with {counted(best['set_size'], 'SNP')} in its credible set."
        )
    if summary["model"] == "mixed":
        figures = (summary.get(item) for item in ("heritability", "heritability_se"))
        text += f" The heritability is {' ± '.join(f'{float(x):.2f}' for x in figures if x)}."
    return text + _accuracy(summary)


def _accuracy(summary: Summary) -> str:
    for measure, style, words in (
        ("auc", ".2f", "cases with an AUC of {}"),
        ("r2", ".0%", "{} of the variance"),
    ):
        if value := summary.get(f"cross_validated_{measure}"):
            accuracy = words.format(f"{float(value):{style}}")
            text = f" In held-out samples, the SNPs predict {accuracy}"
            if apart := summary.get(f"{measure}_in_new_families"):
                text += f", or {float(apart):{style}} if close relatives are held out together"
            return f"{text}."
    return ""


def _against_truth(selected: pd.DataFrame, effects: pd.DataFrame) -> str:
    truth = compare_with_truth(selected, effects)
    causal, chosen = truth["true_beta"] != 0, truth["beta"] != 0
    return (
        f"The data is simulated, so the truth is known: {(causal & chosen).sum()} of the "
        f"{causal.sum()} causal SNPs were found, with {counted((chosen & ~causal).sum(), 'other')}."
    )


def _predictions(predictions: pd.DataFrame, summaries: Mapping[str, Summary]) -> Iterator[str]:
    for trait in summaries:
        own = predictions[predictions["trait"] == trait]
        known = own.dropna(subset="observed")
        text = f"{trait}: predicted for {counted(len(own), 'new sample')}"
        if own["score"].nunique() == 1 < len(own):
            yield f"{text}, all alike, since no SNP predicts it."
        elif min(known["observed"].nunique(), known["predicted"].nunique()) > 1:
            r = known["predicted"].corr(known["observed"])
            yield f"{text}, with r = {r:.2f} against the {len(known):,} known values."
        else:
            yield f"{text}."


def _overlap(summary: Summary) -> Iterator[str]:
    if again := int(summary["new_samples_with_ids_of_training_samples"]):
        yield (
            f"{counted(again, 'new sample')} had the id of a training sample. If they are the same "
            "individuals, their predictions look better than they are."
        )


def _cohort_notices(cohort: Summary, study: Study) -> Iterator[str]:
    for item, why in (
        ("samples_left_out_missing_covariate", "lack a covariate"),
        ("samples_left_out_missing_calls", "miss too many genotypes"),
    ):
        if int(cohort[item]) > NOTABLE_SAMPLES_LEFT_OUT * int(cohort["samples_used"]):
            yield f"{int(cohort[item]):,} samples were left out because they {why}."
    if n := int(cohort["samples_with_several_rows"]):
        yield f"The several records of {counted(n, 'sample')} were averaged."
    if study.kinship == "none" and float(cohort.get("share_of_samples_with_a_relative", 0)) > 0.1:
        yield (
            "Many samples have a close relative, and kinship is none, so some selected SNPs may "
            "only mark families."
        )


def _notices(trait: str, selected: pd.DataFrame, summary: Summary) -> Iterator[str]:
    if summary["transform"] in wording.SCALES:
        scale = wording.SCALES[summary["transform"]]
        yield f"{trait} was analysed {scale}, and its effects are on that scale."
    failed = sum(int(summary[f"snps_left_out_{why}"]) for why in _FAILED_ASSAYS)
    if failed > NOTABLE_SNPS_LEFT_OUT * int(summary["snps"]):
        yield f"{trait}: {failed:,} SNPs were left out for missing or implausible calls."
    inflation = float(summary["genomic_inflation"] or "nan")
    if summary.get("loco") == "True" and inflation > NOTABLE_INFLATION:
        yield (
            f"{trait}: the single-SNP tests have an inflation of {inflation:.1f}, because each "
            "sees the many small effects on its chromosome. The selection allows for those."
        )
    if summary.get("k_is_largest_tried") == "True":
        yield f"{trait}: the largest model predicted best, so SNPs may be missing. Raise max_k."
    if selected["separates"].any():
        yield f"{trait}: a SNP separates cases from controls, so effects have Firth's penalty."
    if vague := int((selected["purity"] < IMPURE_BELOW).sum()):
        yield (
            f"{trait}: for {counted(vague, 'SNP')}, the credible set includes SNPs in weak LD, so "
            "the signal is poorly placed."
        )


def _picture(stem: str, study: Study) -> Picture:
    for kind, (title, reading) in wording.FIGURES.items():
        if stem == kind:
            return Picture(stem, title, reading)
        if (folder := stem.removeprefix(f"{kind}_")) != stem:
            traits = plan.models(study).get(folder) or [plan.traits(study)[folder]]
            return Picture(stem, f"{plan.title_of(traits)}: {title}", reading)
    raise KeyError(stem)


def _listings(folder: Path, study: Study, selected: pd.DataFrame) -> Iterator[Listing]:
    def listing(file: str, rows: pd.DataFrame) -> Listing:
        hidden = [] if plan.has_genes(study) else ["gene"]
        shown = rows[:MAX_ROWS].drop(columns=hidden, errors="ignore")
        return Listing(*wording.TABLES[file], shown, file, len(rows))

    yield listing("selected.tsv", selected.sort_values("neg_log10_p", ascending=False)[_SHOWN])
    sets = read_saved(folder / "credible_sets.tsv")
    yield listing("credible_sets.tsv", sets[["trait", "set", "snp", "gene", "chrom", "pos", "pip"]])
    if study.predict:
        yield listing("predictions.tsv", read_saved(folder / "predictions.tsv"))


def _describe_experiment(folder: Path) -> Page:
    comparison = read_saved(folder / "comparison.tsv")
    means = comparison.groupby("method", sort=False)[["true_positives", "false_positives"]].mean()
    found = [
        f"{wording.METHOD_NAMES.get(method, method)} selected {true:.1f} causal SNPs and "
        f"{false:.1f} others"
        for method, true, false in means.itertuples()
    ]
    cohorts = counted(int(comparison["runs"].max()), "simulated cohort")
    return Page(
        f"{found[0]}, on average over {cohorts}",
        [f"On average over {cohorts} for each kind of trait, {'; '.join(found)}."],
        [],
        [Picture("comparison", *wording.FIGURES["comparison"])],
        [Listing(*wording.TABLES["comparison.tsv"], comparison, "comparison.tsv")],
        f"The simulation of Chu et al. (2020) was repeated on {cohorts} for each kind of trait. A "
        "selected SNP counted as a true positive only if it was itself causal.",
        [wording.CHU],
    )
