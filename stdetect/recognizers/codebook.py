"""Vector quantisation."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

_ROWS_PER_CODE = 40  # more would only slow k-means


def learn_codebook(rows: np.ndarray, size: int) -> np.ndarray:
    """Up to `size` typical rows, by k-means."""
    sample = np.random.default_rng(0).choice(rows, min(len(rows), size * _ROWS_PER_CODE), replace=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # about fewer distinct rows than codes, which does no harm
        # k-means++ would take several times as long as all the rounds.
        means = KMeans(min(size, len(sample)), init="random", n_init=1, max_iter=15, random_state=0)
        return means.fit(sample).cluster_centers_


def nearest_codes(rows: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    return ((codebook**2).sum(axis=1) / 2 - rows @ codebook.T).argmin(axis=1)
