"""The linear models that `best` combines, each with its own belief about where the signal is."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from genesieve.literature.best.design import Block, Design, Floats
from genesieve.literature.best.logistic import fit_logistic

PILOT_STEPS = 8
STEPS = 24
COUPLING_POWER = 0.25
"""Of the classes' covariance: 0 treats them as unrelated, 0.5 trusts the pilot fit in full."""


@dataclass(frozen=True)
class Belief:
    """The prior of one member.

    Attributes
    ----------
    variances
        Of the weights of each block that the member uses.
    share
        Its weight in the ensemble before any held-out row has been seen.
    rarity_powers
        Of the inverse document frequency, by text block.
    count_power
        Of a term's logarithmic count; at 0 only its presence matters.
    relevance_power
        Of the size of a term's weights in the pilot fit.
    """

    variances: dict[str, float]
    share: float
    rarity_powers: dict[str, float] = field(default_factory=dict)
    count_power: float = 0.0
    relevance_power: float = 0.0


_TABLE = {"gene": 0.3, "kind": 1.0, "site": 0.15, "residues": 0.05, "measures": 0.05, "roles": 0.3}
_THEMES = {"themes": 0.08, "gene_themes": 0.15}

BELIEFS = {
    # Many words each say a little: full papers, and small studies.
    "broad": Belief(
        {"words": 7.0, "phrases": 3.0, "context": 2.0, **_THEMES, **_TABLE},
        share=0.8,
        rarity_powers={"words": 0.0, "phrases": 1.0, "context": 1.0},
        count_power=0.5,
    ),
    # A few words say nearly all: summaries that state their finding.
    "keyword": Belief(
        {"words": 20.0, "phrases": 20.0, "context": 3.0, **_THEMES, **_TABLE},
        share=0.2,
        rarity_powers={"words": 1.25, "phrases": 1.25, "context": 1.25},
        relevance_power=0.4,
    ),
    # The text says nothing.
    "table": Belief(_TABLE | {"gene": 0.35, "site": 0.5}, share=0.0),
}


@dataclass(frozen=True)
class Member:
    """A fitted linear model.

    Attributes
    ----------
    emphasis
        (terms,) by text block: the columns' weights before rows are brought to unit length.
    weights
        (columns, classes) by block.
    """

    count_power: float
    emphasis: dict[str, Floats]
    weights: dict[str, Floats]
    intercepts: Floats

    def scores(self, blocks: Mapping[str, Block]) -> Floats:
        """(rows, classes) log odds, up to a constant in each row."""
        blocks = _emphasise(blocks, self.emphasis, self.count_power)
        parts = (
            (blocks[name].matrix @ each)[blocks[name].index] for name, each in self.weights.items()
        )
        return sum(parts, self.intercepts)


class MemberFitter:
    """Fits all members to the same rows many times over, with different rows held out."""

    def __init__(self, blocks: Mapping[str, Block], targets: Floats) -> None:
        self._blocks, self._targets = blocks, targets
        rarity = {name: blocks[name].rarity() for name in BELIEFS["broad"].rarity_powers}
        self._emphasis = {
            member: {name: rarity[name] ** power for name, power in belief.rarity_powers.items()}
            for member, belief in BELIEFS.items()
        }
        self._fixed_designs = {
            member: self._design(belief, self._emphasis[member])
            for member, belief in BELIEFS.items()
            if not belief.relevance_power
        }

    def fit(self, row_weights: Floats) -> tuple[dict[str, Member], Floats]:
        """The members, and their scores (members, rows, classes). Weight 0 holds a row out.

        A short pilot fit shows which classes resemble each other, so that a rare class can borrow
        from its neighbours, and which terms matter (as in the adaptive lasso of Zou 2006).
        """
        design = self._fixed_designs["broad"]
        weights, _, scores = fit_logistic(design, self._targets, row_weights, steps=PILOT_STEPS)
        coupling = _class_coupling(scores[row_weights > 0])
        relevance = design.by_block(np.linalg.norm(weights, axis=1) + 1e-4)

        members, all_scores = {}, []
        for member, belief in BELIEFS.items():
            emphasis = {
                name: each * relevance[name] ** belief.relevance_power
                for name, each in self._emphasis[member].items()
            }
            design = self._fixed_designs.get(member) or self._design(belief, emphasis)
            weights, intercepts, scores = fit_logistic(
                design, self._targets, row_weights, steps=STEPS, coupling=coupling
            )
            members[member] = Member(
                belief.count_power, emphasis, design.by_block(weights), intercepts
            )
            all_scores.append(scores)
        return members, np.stack(all_scores)

    def _design(self, belief: Belief, emphasis: Mapping[str, Floats]) -> Design:
        return Design(_emphasise(self._blocks, emphasis, belief.count_power), belief.variances)


def _emphasise(
    blocks: Mapping[str, Block], emphasis: Mapping[str, Floats], power: float
) -> dict[str, Block]:
    changed = {name: blocks[name].reweighted(each, power=power) for name, each in emphasis.items()}
    return {**blocks, **changed}


def _class_coupling(scores: Floats) -> Floats:
    """A root of the covariance of the classes' scores, shrunk towards the identity."""
    centred = scores - scores.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    roots = (variances.clip(0) + 1e-3) ** COUPLING_POWER
    return (axes * (roots / np.sqrt(np.mean(roots**2)))) @ axes.T
