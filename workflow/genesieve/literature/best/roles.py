"""A gene's role in cancer, and what that means for each kind of variant, as features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.literature.linking.lexicon import lexicon
from genesieve.literature.linking.roles import CHANGES, ROLES, change_of


@dataclass(frozen=True)
class RoleFeatures:
    """`citations` (genes, roles) of the genes with these `symbols`. A saved model keeps them."""

    symbols: NDArray[np.object_]
    citations: NDArray[np.float32]

    @classmethod
    def of(cls, roles: pd.DataFrame) -> Self:
        """Take the table of `read_roles`."""
        return cls(roles.index.to_numpy(object), roles[list(ROLES)].to_numpy(np.float32))

    def encode(self, subjects: NDArray[np.object_]) -> NDArray[np.float32]:
        """Return (rows, features), each of about unit size, for (rows, 2) genes and variations."""
        # In a fusion, the second gene mostly gives the activity.
        symbols = [lexicon().symbol(gene.rpartition("::")[2]) for gene in subjects[:, 0]]
        known = np.vstack([self.citations, np.zeros(len(ROLES))])  # the last row is for no role
        oncogene, suppressor, driver = np.log1p(
            known[pd.Index(self.symbols).get_indexer(symbols)]
        ).T
        lean = np.tanh(oncogene - suppressor)
        kinds = np.eye(len(CHANGES))[[CHANGES.index(change_of(each)) for each in subjects[:, 1]]]
        fame = [
            (oncogene - suppressor) / 3,
            lean,
            driver / 3,
            np.logaddexp(oncogene, suppressor) / 3,
        ]
        return np.column_stack([*fame, kinds, kinds * lean[:, None]]).astype(np.float32)
