"""What the paper says, beside what a study measured."""

from collections.abc import Sequence

import pandas as pd

from genesieve.results import Claim, verdict

_PAPER_LISTS = {"pcout_shaved": 31, "linear_shaved": 133, "shaved": 210}
# Genes in exactly these lists, keyed by membership of PCOut's, linear CCA's and kernel CCA's.
_PAPER_VENN = {"100": 19, "010": 61, "001": 144, "110": 7, "101": 1, "011": 61, "111": 4}
PAPER_COMMON_GENES = {
    "J00231": ["g0306"],
    "T57780": ["g0167", "g0357"],
    "M94132": ["g0807"],
    "M87789": ["g0878"],
}
_PAPER_AUC = {
    3: {"kernel CCA": 0.469, "t": 0.316, "SAM": 0.326, "limma": 0.411},
    15: {"kernel CCA": 0.887, "t": 0.830, "SAM": 0.832, "limma": 0.880},
}
_RIVALS = ["t", "SAM", "limma"]


def _near(ours: Sequence[float], theirs: Sequence[float]) -> bool:
    return all(abs(a - b) <= 0.1 * b for a, b in zip(ours, theirs, strict=True))


def _joined(values: Sequence[object]) -> str:
    return ", ".join(f"{value:.3f}" if isinstance(value, float) else str(value) for value in values)


def comparison_claims(
    genes: pd.DataFrame,
    *,
    metrics: pd.DataFrame | None = None,
    network: pd.DataFrame | None = None,
    is_colon: bool = False,
    is_simulated: bool = False,
) -> list[Claim]:
    """Return the claims that one comparison can test: those on colon, or those that need a truth.

    The paper ranks the methods on simulated data, but its outliers are genes of real tissue.
    """
    if "shaved" not in genes:
        return []
    claims: list[Claim | None] = []
    if is_colon or (metrics is not None and not is_simulated):
        claims.append(_outlier_claim(genes, metrics))
    if metrics is not None:
        claims.append(_ranking_claim(metrics))
    if is_colon:
        claims += _colon_claims(genes)
    if is_colon and network is not None:
        claims += _colon_network_claims(network)
    return list(filter(None, claims))


def _outlier_claim(genes: pd.DataFrame, metrics: pd.DataFrame | None) -> Claim | None:
    """Whether the paper's list holds changed genes: by the truth if known, or else by limma."""
    claim = "The outliers of kernel CCA's influence are the differentially expressed genes."
    shaved = genes[genes["shaved"]]
    if shaved.empty or (metrics is None and not genes["limma_selected"].any()):
        return None
    if metrics is None:
        judge, share = "according to limma", shaved["limma_selected"].mean()
    else:
        judge, share = "in truth", 1 - metrics.set_index("method").loc["kernel CCA", "listed_fdr"]
    bright = shaved.index.isin(genes["mean_expression"].nlargest(len(shaved)).index).mean()
    return Claim(
        claim,
        f"Of {len(shaved)} outliers, {share:.0%} changed {judge}; {bright:.0%} are among the "
        f"{len(shaved)} most expressed genes.",
        verdict(share > 0.5),
        "Counted as reproduced if most of the list changed.",
    )


def _colon_claims(genes: pd.DataFrame) -> list[Claim]:
    """Compare the three lists with the paper's."""
    lists = genes.set_index("gene")[list(_PAPER_LISTS)]
    regions = lists.astype(int).astype(str).sum(axis=1).value_counts()
    venn = [int(regions.get(region, 0)) for region in _PAPER_VENN]
    found = {name: lists.reindex(rows).eq(True) for name, rows in PAPER_COMMON_GENES.items()}
    common = [name for name, flags in found.items() if flags.all(axis=1).any()]
    by_method = [sum(flags[column].any() for flags in found.values()) for column in lists]
    unstated = (
        "Counted as reproduced within 10%. The paper states neither its scaling, its ridge nor its "
        "outlier rule, and nothing here is tuned to its counts."
    )
    return [
        Claim(
            "PCOut, linear CCA and kernel CCA select 31, 133 and 210 colon genes.",
            _joined(list(lists.sum())),
            verdict(_near(list(lists.sum()), list(_PAPER_LISTS.values()))),
            unstated,
        ),
        Claim(
            "19, 61 and 144 genes are in one list only; 7, 1 and 61 in two; 4 in all three.",
            f"{_joined(venn[:3])}; {_joined(venn[3:6])}; {venn[6]}",
            verdict(_near(venn, list(_PAPER_VENN.values()))),
            unstated,
        ),
        Claim(
            f"All three methods select {_joined(list(PAPER_COMMON_GENES))}.",
            f"In all three lists: {_joined(common) or 'none'}. Each method finds "
            f"{_joined(by_method)} of the four.",
            verdict(len(common) == len(found)),
        ),
    ]


def _colon_network_claims(network: pd.DataFrame) -> list[Claim]:
    """Compare the STRING network of the paper's list with the paper's."""
    shape = "Their STRING network has 75 nodes, 214 edges, mean degree 5.71 and clustering 0.473."
    dense = "That network has more interactions than expected (p ≤ 8.22e-15)."
    row = network.set_index("list").loc["shaved"]
    ours = [int(row["nodes"]), int(row["edges"]), row["mean_degree"], row["string_clustering"]]
    return [
        Claim(
            shape,
            _joined(ours),
            verdict(_near(ours, [75, 214, 5.71, 0.473])),
            "The paper gives neither STRING's version nor its score cut-off.",
        ),
        Claim(
            dense,
            f"p = {row['p_genome']:.2g} against the genome, {row['p_array']:.2g} against the "
            "array's own genes",
            verdict(row["p_genome"] <= 8.22e-15),
            "Judged against the genome, as in the paper; the array's genes are the fairer null.",
        ),
    ]


def _ranking_claim(metrics: pd.DataFrame) -> Claim | None:
    """Whether kernel CCA ranks the truly changed genes best."""
    claim = "Kernel CCA's influence ranks changed genes better than the t test, SAM and limma."
    if "auc" not in metrics:
        return None
    auc = metrics.set_index("method")["auc"]
    measured = ", ".join(f"{method} {auc[method]:.3f}" for method in ["kernel CCA", *_RIVALS])
    return Claim(claim, f"AUC: {measured}", verdict(auc["kernel CCA"] > auc[_RIVALS].max()))


def simulation_claims(metrics: pd.DataFrame, contest: pd.DataFrame) -> list[Claim]:
    """Return verdicts on the paper's conclusions, over every reading of its simulation."""
    normal = contest["noise"] == "normal"
    small, large = (contest[normal & (contest["samples"] == size)] for size in (3, 15))
    heavy = contest[~normal]
    claims = [
        _contest_claim(
            "With normal noise and 3 + 3 samples, kernel CCA beats the t test, SAM and limma.",
            small,
            small["outcome"] == "wins",
            "a lead in TPR of two standard errors",
        ),
        _contest_claim(
            "With normal noise and 15 + 15 samples, it does about as well as they do.",
            large,
            large["lead"] > -0.05,
            "a TPR within 0.05 of the best",
        ),
        _contest_claim(
            "With t noise, it beats all three.",
            heavy,
            heavy["outcome"] == "wins",
            "a lead in TPR of two standard errors",
        ),
        *(_auc_claim(metrics, samples) for samples in _PAPER_AUC),
    ]
    return list(filter(None, claims))


def _contest_claim(claim: str, contest: pd.DataFrame, holds: pd.Series, rule: str) -> Claim | None:
    if contest.empty:
        return None
    everywhere = holds.groupby([contest["reading"], contest["noise"]], sort=False).all()
    readings = [f"{reading} with {noise} noise" for reading, noise in everywhere.index[everywhere]]
    return Claim(
        claim,
        f"Holds in {holds.sum()} of {len(holds)} settings; throughout only for: "
        f"{_joined(readings) or 'none'}. Lead in TPR: {contest['lead'].min():+.2f} to "
        f"{contest['lead'].max():+.2f}.",
        verdict(holds.mean() > 0.5),
        f"Counted as reproduced if most settings show {rule}.",
    )


def _auc_claim(metrics: pd.DataFrame, samples: int) -> Claim | None:
    paper = pd.Series(_PAPER_AUC[samples])
    claim = (
        f"With t noise and {samples} + {samples} samples, the AUC of {_joined(list(paper.index))} "
        f"is {_joined(list(paper))}."
    )
    rows = metrics.query("noise != 'normal' and samples == @samples and changed == 0.02")
    if rows.empty:
        return None
    areas = rows.pivot(index=["reading", "noise"], columns="method", values=["auc", "auc_called"])
    reading, noise = nearest = (areas["auc_called"][paper.index] - paper).abs().max(axis=1).idxmin()
    called, whole = (list(areas[area].loc[nearest, paper.index]) for area in ("auc_called", "auc"))
    return Claim(
        claim,
        f"Nearest is reading {reading} with {noise} noise: {_joined(called)} over the 20 called "
        f"genes, and {_joined(whole)} under the whole curve.",
        verdict(_near(called, list(paper))),
        "Counted as reproduced within 10%, taking the paper's AUC to cover the called genes only.",
    )
