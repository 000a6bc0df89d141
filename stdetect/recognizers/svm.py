"""Support vector machines, one class against the rest, whose results are plain arrays."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from stdetect.recognizers.base import Arrays

_MOST_SPANNING_ROWS = 1500  # finding their span takes cubic time


def stacked(descriptions: Sequence[np.ndarray], labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All clips' rows, each with its clip's label."""
    return np.concatenate(descriptions), np.repeat(labels, [len(rows) for rows in descriptions])


def linear_svm(rows: np.ndarray, labels: np.ndarray, cost: float, *, standardise: bool = False) -> np.ndarray:
    """Weights (features + 1, classes), the last row being the bias.

    The rows are brought to unit mean length first, so that `cost` means the same for all features.
    """
    mean = rows.mean(axis=0)
    scale = spread(rows) if standardise else np.ones(len(mean), np.float32)
    centred = (rows - mean) / scale
    length = float(np.sqrt(np.einsum("ij,ij->", centred, centred) / len(rows))) or 1
    centred /= length
    if len(rows) < min(len(mean), _MOST_SPANNING_ROWS):
        # The same answer, quicker: in the space that the rows span.
        values, vectors = np.linalg.eigh((centred @ centred.T).astype(np.float64))
        kept = values >= values[-1] * 1e-6
        roots = np.sqrt(np.maximum(values[kept], 1e-12))
        weights, bias = _solved(vectors[:, kept] * roots, labels, cost)
        weights = centred.T @ (vectors[:, kept] / roots @ weights).astype(centred.dtype)
    else:
        weights, bias = _solved(centred, labels, cost)
    weights = weights / (scale * length)[:, None]
    return np.vstack([weights, bias - mean @ weights]).astype(np.float32)


def _solved(rows: np.ndarray, labels: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early costs nothing that a user could mend
        svm = LinearSVC(C=cost, dual=True, tol=0.03, class_weight="balanced", random_state=0).fit(rows, labels)
    if len(svm.classes_) == 2:
        return svm.coef_.T * [-1, 1], svm.intercept_ * [-1, 1]
    return svm.coef_.T, svm.intercept_


def margins(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return rows @ weights[:-1] + weights[-1]


def spread(rows: np.ndarray) -> np.ndarray:
    """Each feature's standard deviation, kept from nothing so that rare features are not blown up."""
    deviations = rows.std(axis=0)
    return deviations + 0.05 * deviations.mean() + 1e-9


def kernel_map(rows: np.ndarray, count: int, width: float) -> tuple[Arrays, np.ndarray]:
    """Nyström's approximation of a Gaussian kernel, with which a linear SVM acts as a kernel SVM in linear time."""
    scale = spread(rows) * np.float32(width * np.sqrt(rows.shape[1]))
    landmarks = np.random.default_rng(0).choice(rows, min(count, len(rows)), replace=False)
    arrays = {"scale": scale, "landmarks": landmarks / scale}
    values, vectors = np.linalg.eigh(likeness(landmarks, arrays).astype(np.float64))
    return arrays, (vectors / np.sqrt(np.maximum(values, 1e-4))).astype(np.float32)


def likeness(rows: np.ndarray, arrays: Arrays) -> np.ndarray:
    """The kernel between the rows and the landmarks."""
    return np.exp(-squared_distances(rows / arrays["scale"], arrays["landmarks"]))


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.maximum((rows**2).sum(axis=1)[:, None] - 2 * rows @ others.T + (others**2).sum(axis=1), 0)
