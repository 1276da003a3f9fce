"""The classifier that reads nothing, and what every classifier does about classes it never saw."""

import numpy as np
from numpy.typing import NDArray


def class_prior(labels: NDArray[np.intp], n_classes: int) -> NDArray[np.float64]:
    """Class frequencies by Laplace's rule, so that no class is impossible."""
    return (np.bincount(labels, minlength=n_classes) + 1) / (len(labels) + n_classes)


def with_unseen_classes(
    probabilities: NDArray[np.float64], labels: NDArray[np.intp], n_classes: int
) -> NDArray[np.float64]:
    """Widen (rows, classes in `labels`) to (rows, n_classes): unseen classes get their prior."""
    prior = class_prior(labels, n_classes)
    seen = np.unique(labels)
    widened = np.tile(prior, (len(probabilities), 1))
    widened[:, seen] = probabilities * prior[seen].sum()
    return widened
