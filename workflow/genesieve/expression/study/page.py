"""What an expression study's page says."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from genesieve.expression import plan
from genesieve.expression.inputs.source import listed
from genesieve.expression.linear.recommended import Method
from genesieve.expression.settings import Study
from genesieve.expression.study import wording
from genesieve.pages.content import Listing, Page, Picture, counted
from genesieve.results import read_result, read_summary

_MOST_ROWS = 20_000
_MOST_SENTENCES = 6
_FAR_TOO_FALSE = 4
_NEAREST_GENES = 200
_TEXT = ("gene", "symbol", "contrast", "label", "sample", "group", "lies_with", "set", "column")
_GENE_COLUMNS = ["gene", "symbol", "log2_fold_change", "ci_low", "ci_high", "q_value", "limma_q"]
_SIMULATED = "The data is simulated: none of these genes is real."


def describe(folder: Path, study: Study) -> Page:
    """Return the page of the study whose tables are in `folder`."""
    summary = read_summary(folder / "summary.tsv")
    if not plan.is_comparison(study):
        return _describe_grid(folder, study, summary)
    skipped = ("genes", "gene_evidence", "dropped", "heat_map", "roc", "network_edges", "summary")
    names = (file.removesuffix(".tsv") for file in plan.tables(study))
    tables = {name: _read(folder, name) for name in names if name not in skipped}
    has_kernel_cca = "influence_status" in summary
    stems = [s for s in plan.figures(study) if has_kernel_cca or s not in ("influence", "venn")]
    return Page(
        headline=_headline(tables),
        answer=list(_answer(tables, summary)),
        notices=[_SIMULATED] * plan.is_simulated(study) + list(_notices(tables, summary, study)),
        pictures=[Picture(stem, *wording.PICTURES[stem]) for stem in stems],
        listings=list(_listings(folder, tables)),
        methods=wording.methods(summary, tables["contrasts"], study),
        references=wording.references(summary, study),
    )


def _read(folder: Path, name: str) -> pd.DataFrame:
    return read_result(folder / f"{name}.tsv", text=_TEXT)


def _names(genes: pd.DataFrame) -> list[str]:
    symbols = genes.get("symbol", genes["gene"])
    return list(dict.fromkeys(symbols.where(symbols != "", genes["gene"])))


def _headline(tables: Mapping[str, pd.DataFrame]) -> str:
    contrasts, genes = tables["contrasts"], tables["selected"]["row"].nunique()
    changed = f"{counted(genes, 'gene')} change{'s' * (genes == 1)}" if genes else "No gene changes"
    if len(contrasts) > 1:
        return f"{changed} in {'one or more' if genes else 'any'} of {len(contrasts)} contrasts"
    only = contrasts.iloc[0]
    return f"{changed}: {only['label']}" + f" ({only['up']:,} up, {only['down']:,} down)" * bool(
        genes
    )


def _answer(tables: Mapping[str, pd.DataFrame], summary: Mapping[str, str]) -> Iterator[str]:
    yield (
        f"{int(summary['genes_analysed']):,} genes were tested in {summary['samples']} samples, "
        f"at a false discovery rate of {100 * float(summary['fdr']):g}%."
    )
    selected = tables["selected"]
    for row in tables["contrasts"].head(_MOST_SENTENCES).itertuples():
        best = _names(selected[selected["contrast"] == row.contrast].head(5))
        found = f"{row.up:,} up and {row.down:,} down, led by {', '.join(best)}" if best else "none"
        yield f"For {row.label}: {found}. limma finds {row.limma_selected:,}."
    if len(on_off := tables["on_off"]):
        yield (
            f"Besides, {counted(on_off['row'].nunique(), 'gene')} had values in one group and none "
            f"in the other, which no test can rate: {listed(_names(on_off))}."
        )
    if (sets := tables.get("gene_sets")) is not None:
        moved = sets[sets["q_value"] <= float(summary["fdr"])].sort_values("p_value")
        names = [
            f"{row.set} ({row.direction})" for row in moved.drop_duplicates("set").itertuples()
        ]
        yield (
            f"Gene sets that move: {len(names):,}"
            + f", led by {listed(names, 3)}" * bool(names)
            + "."
        )
    if (metrics := tables.get("metrics")) is not None:
        ours = metrics.set_index("method").loc["recommended"].fillna(0)
        yield (
            f"Against the known truth, the list holds {ours['listed_tpr']:.0%} of the changed "
            f"genes, and {ours['listed_fdr']:.0%} of it is false."
        )


def _notices(
    tables: Mapping[str, pd.DataFrame], summary: Mapping[str, str], study: Study
) -> Iterator[str]:
    samples, columns = tables["sample_checks"], tables["column_checks"]
    if (metrics := tables.get("metrics")) is not None:
        false = metrics.set_index("method").loc[["recommended", "limma"], "listed_fdr"]
        if false["recommended"] > _FAR_TOO_FALSE * study.fdr:
            yield (
                f"By the known truth, {false['recommended']:.0%} of the list is false, far above "
                f"the rate asked for (limma: {false['limma']:.0%}). Genes that the truth calls "
                "unchanged differ between the groups too, as with a batch or uneven normalisation."
            )
    astray = samples[samples["lies_with"] != ""]
    if len(astray):
        names = [f"{row.sample} ({row.group}) with {row.lies_with}" for row in astray.itertuples()]
        yield f"Some samples lie with another group; check their labels: {listed(names)}."
    if len(outlying := samples[samples["outlying"]].sort_values("noise", ascending=False)):
        yield (
            f"Far noisier than the others, but kept: {listed(list(outlying['sample']), 12)}. "
            "To leave a sample out, take it off the sheet."
        )
    for finding, sentence in wording.COLUMN_NOTICES.items():
        if names := list(columns["column"][columns["finding"] == finding]):
            yield sentence.format(listed(list(map(repr, names))))
    for reason, cause in wording.SAMPLE_LOSSES.items():
        if lost := summary.get(f"samples_left_out_{reason}_names"):
            yield f"Left out, {cause}: {listed(lost.split(', '))}."
    is_guess = study.scale == "auto" and not plan.is_simulated(study)
    if is_guess and summary["values_read_as"] == "log2":
        yield "The values were read as logs to base 2. If they have another base, set `scale`."
    if int(summary["genes_named_like_dates"]):
        yield f"A spreadsheet has turned {summary['genes_named_like_dates']} gene names into dates."


def _listings(folder: Path, tables: Mapping[str, pd.DataFrame]) -> Iterator[Listing]:
    contrasts = tables["contrasts"]
    several = ["contrast"] * (len(contrasts) > 1)

    def listing(name: str, rows: pd.DataFrame) -> Listing:
        rows = rows if several else rows.drop(columns="contrast", errors="ignore")
        return Listing(*wording.LISTINGS[name], rows.head(_MOST_ROWS), f"{name}.tsv", len(rows))

    if len(selected := tables["selected"]):
        best_first = selected.sort_values("q_value", kind="stable")
        yield listing("selected", best_first.filter([*several, *_GENE_COLUMNS, "mean_expression"]))
    else:
        nearest = _read(folder, "genes").sort_values("p_value").filter([*_GENE_COLUMNS, "p_value"])
        yield Listing(
            *wording.LISTINGS["genes"], nearest[:_NEAREST_GENES], "genes.tsv", len(nearest)
        )
    if several or contrasts["method"].iloc[0] == Method.TREND:
        yield listing("contrasts", contrasts.drop(columns="contrast"))
    for name in ("on_off", "gene_sets", "metrics", "network", "sample_checks"):
        if len(rows := tables.get(name, pd.DataFrame())):
            yield listing(name, rows.filter(wording.SHOWN_COLUMNS[name]))


def _describe_grid(folder: Path, study: Study, summary: Mapping[str, str]) -> Page:
    wins, ties, losses = (summary[f"kernel_cca_{outcome}"] for outcome in ("wins", "ties", "loses"))
    contest = _read(folder, "simulated_contest")
    return Page(
        headline=f"Kernel CCA wins in {wins} of {summary['settings']} simulated settings",
        answer=[
            "Against the best of the t test, SAM and limma, kernel CCA's influence finds more of "
            f"the changed genes in {wins} settings, as many in {ties} and fewer in {losses}.",
            f"Each setting has {summary['simulated_data_sets_per_setting']} data sets.",
        ],
        notices=["All data is simulated, from four readings of the paper's description."],
        pictures=[Picture(stem, *wording.PICTURES[stem]) for stem in plan.figures(study)],
        listings=[
            Listing(*wording.LISTINGS["simulated_contest"], contest, "simulated_contest.tsv")
        ],
        methods=wording.GRID_METHODS,
        references=[wording.REFERENCES[key] for key in ("shaving", "limma", "sam")],
    )
