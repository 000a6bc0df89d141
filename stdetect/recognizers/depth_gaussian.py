"""A hierarchical Gaussian descriptor of depth clips: a Gaussian over pixels per frame, and one over those frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stdetect.recognizers.base import Arrays, Recognizer, setting
from stdetect.recognizers.depth_pixels import pixel_features
from stdetect.recognizers.svm import linear_svm, margins

_STILL_PIXEL, _STILL_FRAME = 0.03, 0.1  # their weights, against 1 for moving ones
_PIXEL_RIDGE, _FRAME_RIDGE = 1e-3, 3e-3
_CENTRING = 0.7  # the share of the clip's mean frame that is removed: much of it is the actor's build
_CHEST = -0.5  # where upper and lower body part, in standard deviations of the rows


@dataclass(eq=False, repr=False, kw_only=True)
class DepthGaussian(Recognizer):
    """A linear SVM on the Gaussians of a pyramid of cells in space and time. Moving pixels and frames weigh most."""

    takes = "depth"
    cost: float = setting(10.0, 1e-3, 1e4)

    def describe(self, clip: ArrayLike) -> np.ndarray:
        """A vector for each cell of the pyramid: the whole clip, and its halves in height, width and time."""
        moments, activity = [], []
        for features, motion in pixel_features(clip):
            weights = motion + _STILL_PIXEL
            is_upper, is_left = features[:, 1] < _CHEST, features[:, 0] < 0
            regions = (slice(None), is_upper, ~is_upper, is_left, ~is_left)
            moments.append([second_moments(features[region], weights[region]) for region in regions])
            activity.append(motion.sum())
        frames = gaussian_vectors(np.array(moments), _PIXEL_RIDGE).swapaxes(0, 1)
        frames -= _CENTRING * frames.mean(axis=1, keepdims=True)
        weights = np.array(activity) / (np.mean(activity) or 1) + _STILL_FRAME
        halves = np.array_split(np.arange(len(weights)), 2)
        cells = [second_moments(region, weights) for region in frames]
        cells += [second_moments(frames[0, half], weights[half]) for half in halves]
        return gaussian_vectors(np.array(cells), _FRAME_RIDGE)[None]

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        mean = np.mean(descriptions, axis=(0, 1))
        rows = np.array([_normalised(description[0], mean) for description in descriptions])
        return {"mean": mean, "weights": linear_svm(rows, labels, self.cost)}

    def _scores(self, description: np.ndarray) -> np.ndarray:
        return margins(_normalised(description[0], self.arrays_["mean"]), self.arrays_["weights"])


def _normalised(cells: np.ndarray, mean: np.ndarray) -> np.ndarray:
    cells = cells - mean
    return (cells / (np.linalg.norm(cells, axis=1, keepdims=True) + np.float32(1e-9))).ravel()


def second_moments(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A Gaussian as one matrix, [[covariance + mean mean', mean], [mean', 1]]. No rows give a point at 0."""
    rows = np.column_stack([rows, np.ones(len(rows), rows.dtype)])
    moments = (rows.T * weights) @ rows / (weights.sum() or 1)
    moments[-1, -1] = 1
    return moments


def gaussian_vectors(moments: np.ndarray, ridge: float) -> np.ndarray:
    """The matrix logarithms, at determinant 1, as vectors that keep their distances. `ridge` widens each Gaussian."""
    size = moments.shape[-1]
    values, vectors = np.linalg.eigh(moments + np.diag([ridge] * (size - 1) + [0]))
    logs = np.log(np.maximum(values, 1e-9))
    logarithms = (vectors * (logs - logs.mean(axis=-1, keepdims=True))[..., None, :]) @ vectors.swapaxes(-1, -2)
    rows, columns = np.triu_indices(size)
    return (logarithms[..., rows, columns] * np.where(rows == columns, 1, np.sqrt(2))).astype(np.float32)
