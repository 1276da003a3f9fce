"""IHT against MendelIHT's reference runs and the paper's simulation tables."""

import pandas as pd

from genesieve.gwas.paper.simulation_study import (
    compare_grouping,
    compare_methods,
    matches_paper,
    summarise,
)
from tests.benchmarks.harness import Measurement, publish
from tests.gwas.references import References
from tests.runs import REFERENCE_DATA

PUBLISHED_LOGLIK = -1397.88074
SEED = 1


def reference_runs():
    references = References(REFERENCE_DATA)
    fits = {name: (loglik, fit) for name, loglik, fit in references.fits()}
    table = pd.DataFrame(
        [
            (name, f"{fit.loglik_:.3f} against {loglik:.3f}", round(fit.loglik_ - loglik, 3) + 0)
            for name, (loglik, fit) in fits.items()
        ],
        columns=["Run", "genesieve against MendelIHT", "Difference"],
    )
    fit = fits["docs_k7"][1]
    same_snps = (fit.support_ + 1).tolist() == references.runs["docs_k7"]["snp"]
    differences = table.Difference
    measurements = [
        Measurement(
            "The published fit of k = 7",
            f"{fit.loglik_:.5f}, {'the same' if same_snps else 'other'} SNPs",
            f"{PUBLISHED_LOGLIK}",
            target="equal",
            met=same_snps and round(fit.loglik_, 5) == PUBLISHED_LOGLIK,
        ),
        Measurement(
            f"Log-likelihood on {len(table)} reference runs",
            f"higher on {sum(differences > 0.01)}, lower on {sum(differences < -0.01)}",
            "MendelIHT",
            target="none lower by 0.01",
            met=differences.min() >= -0.01,
        ),
    ]
    return measurements, table


def against_paper(row):
    return Measurement(
        f"True and false positives, {row.family}",
        f"{row.true_positives:.2f} ± {row.true_positives_se:.2f}, "
        f"{row.false_positives:.2f} ± {row.false_positives_se:.2f}",
        f"paper: {row.paper_true_positives:.2f}, {row.paper_false_positives:.2f}",
        target="no worse, within 2 standard errors",
        met=matches_paper(row),
    )


def readable(summary):
    table = summary.drop(columns="runs").round(2).astype(object).where(summary.notna(), None)
    return table.rename(columns=lambda name: name.replace("_", " "))


def main():
    measurements, runs = reference_runs()
    methods = summarise(compare_methods(seed=SEED))
    measurements += [against_paper(row) for row in methods[methods.method == "iht"].itertuples()]
    publish(
        "gwas_accuracy",
        "GWAS: accuracy of IHT",
        measurements,
        method="""
The reference runs were made with MendelIHT 1.4.11 on its example data, on simulated traits of
each family, and on two traits of the heterogeneous stock mice; those that abort or show one of its
defects are left out. The tables of selections are means of 50 simulated cohorts of 1,000 samples
and 10,000 SNPs, with standard errors, beside the means behind Chu et al. 2020. In the first, ten
SNPs have effects 0.1 to 1, and k is chosen from 0 to 50 by 3-fold cross-validation. In the second,
five blocks of linked SNPs hold 15 effects of 0.2, and k is given.
""",
        tables={
            "IHT, the lasso and marginal tests (simulated)": readable(methods),
            "With and without groups (simulated)": readable(summarise(compare_grouping(seed=SEED))),
            "Log-likelihoods of the reference runs": runs,
        },
    )


if __name__ == "__main__":
    main()
