"""The `best` classifier: linear models of text and variant, stacked inside the training rows."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from genesieve.errors import InputError
from genesieve.literature.best.design import Block, Encoder
from genesieve.literature.best.evidence import EvidenceFinder
from genesieve.literature.best.logistic import PRIOR_ROWS_PER_CLASS
from genesieve.literature.best.matrices import Features, hash_genes
from genesieve.literature.best.members import Member, MemberFitter
from genesieve.literature.best.roles import RoleFeatures
from genesieve.literature.best.stacking import fit_stack
from genesieve.storage import Store

GROUP_WEIGHT_POWER = 0.3
"""A group of n rows counts as n ** (1 - this) rows: one screen of 50 variants is not 50 papers."""

# The version also stands for the features that the arrays weigh. Version 1 ignores negation.
MODEL = Store("a model", "train it again", 2, "genesieve_best_format", compressed=True)


class BestClassifier:
    """Class probabilities for variants, from their papers, genes, types and positions.

    Parameters
    ----------
    seed
        Chooses the inner folds.
    roles
        The table of `read_roles`. It helps most with genes that no training row has.

    Attributes
    ----------
    classes_
        The sorted labels seen in `fit`.
    members_, shares_, offsets_
        The log odds are the sum of each member's scores times its share, plus the offsets.
    """

    def __init__(self, *, seed: int = 0, roles: pd.DataFrame | None = None) -> None:
        self.seed = seed
        self.roles = None if roles is None else RoleFeatures.of(roles)
        self.version_ = MODEL.version

    def fit(self, features: Features, labels: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from labelled rows.

        `groups` says what new rows will not share with these (a paper, or a gene). The inner folds
        keep groups whole, so that the probabilities are calibrated for such rows. The result is
        reproducible to the bit when BLAS runs on one thread, as it does in Spark's executors.
        """
        self.classes_, codes = np.unique(np.asarray(labels).tolist(), return_inverse=True)
        units = np.arange(len(codes)) if groups is None else np.asarray(groups)
        if not len(features) == len(codes) == len(units) > 0:
            raise ValueError("features, labels and groups need the same rows, and at least one")
        _, units, sizes = np.unique(units, return_inverse=True, return_counts=True)
        row_weights = (sizes[units] ** -GROUP_WEIGHT_POWER).astype(np.float32)
        targets = np.eye(len(self.classes_), dtype=np.float32)[codes]

        self.n_rows_ = len(codes)
        self.encoder_ = Encoder.fit(features)
        fitter = MemberFitter(self._blocks(features), targets)
        shares, self.offsets_ = fit_stack(fitter, targets, row_weights, units, self.seed)
        self.members_, _ = fitter.fit(row_weights)
        self.shares_ = dict(zip(self.members_, shares.tolist(), strict=True))
        return self

    def predict_proba(
        self, features: Features, *, classes: Sequence[Hashable] | None = None
    ) -> NDArray[np.float64]:
        """(rows, classes) probabilities, none of them zero.

        `classes` orders the columns (default `classes_`) and may add labels that `fit` never saw.
        """
        blocks = self._blocks(features)
        parts = (self.shares_[name] * each.scores(blocks) for name, each in self.members_.items())
        seen = self.classes_.tolist()
        wanted = seen if classes is None else list(classes)
        # No row is ever quite certain, and a class unseen in n rows is not impossible.
        unseen = [label not in seen for label in wanted]
        probabilities = np.tile(np.where(unseen, 1, 1 / len(seen)), (len(features), 1))
        probabilities *= PRIOR_ROWS_PER_CLASS / self.n_rows_
        probabilities[:, [wanted.index(label) for label in seen]] += softmax(
            sum(parts, self.offsets_), axis=1
        )
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, features: Features) -> NDArray:
        """The most probable class of each row."""
        return self.classes_[self.predict_proba(features).argmax(axis=1)]

    def has_seen(self, gene: str) -> bool:
        """Return whether a training row had this gene."""
        return hash_genes([gene])[0] in self.encoder_.genes

    def evidence_finder(self) -> EvidenceFinder:
        """The small part of the model that picks supporting sentences, to send to executors."""
        vocabularies = {block: self.encoder_.terms[block] for block in ("words", "context")}
        terms = np.union1d(*vocabularies.values())
        support = np.zeros((len(terms), len(self.classes_)), np.float32)
        for name, member in self.members_.items():
            for block, vocabulary in vocabularies.items():
                if len(vocabulary) and block in member.weights:
                    emphasis = member.emphasis[block] / member.emphasis[block].mean()
                    weights = emphasis[:, None] * member.weights[block]
                    support[np.searchsorted(terms, vocabulary)] += self.shares_[name] * weights
        support -= support.mean(axis=1, keepdims=True)
        return EvidenceFinder(self.classes_.tolist(), terms, support)

    def save(self, path: str | Path) -> None:
        """Write the fitted model as versioned plain arrays."""
        tree = {
            "seed": self.seed,
            "classes": self.classes_,
            "n_rows": self.n_rows_,
            "encoder": vars(self.encoder_),
            "members": {name: vars(member) for name, member in self.members_.items()},
            "shares": self.shares_,
            "offsets": self.offsets_,
        }
        roles = {"roles": vars(self.roles)} if self.roles else {}
        replace(MODEL, version=self.version_).save(path, tree | roles)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` wrote; any other file raises `InputError`."""
        tree, version = MODEL.load(path)
        try:
            model = cls(seed=int(tree["seed"]))
            model.version_ = version
            model.roles = RoleFeatures(**tree["roles"]) if "roles" in tree else None
            model.classes_, model.n_rows_ = tree["classes"], int(tree["n_rows"])
            model.encoder_ = Encoder(**tree["encoder"])
            model.members_ = {
                name: Member(
                    float(each["count_power"]),
                    each.get("emphasis", {}),
                    each["weights"],
                    each["intercepts"],
                )
                for name, each in tree["members"].items()
            }
            model.shares_ = {name: float(share) for name, share in tree["shares"].items()}
            model.offsets_ = tree["offsets"]
        except (KeyError, TypeError) as error:
            raise InputError(f"{path}: the saved model is incomplete ({error})") from error
        return model

    def _blocks(self, features: Features) -> dict[str, Block]:
        blocks = self.encoder_.transform(features)
        if self.roles:
            encoded = csr_array(self.roles.encode(features.subjects))
            blocks["roles"] = Block(encoded, np.arange(len(features)))
        return blocks
