"""The pose of one silhouette, from its Hu moments."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from stdetect.recognizers.base import Arrays, ClipError, Recognizer
from stdetect.recognizers.svm import spread, stacked


@dataclass(eq=False, repr=False, kw_only=True)
class HuPose(Recognizer):
    """Names a mask, or the newest of several, by the pose whose mean moments are nearest by Mahalanobis distance."""

    takes = "silhouettes"

    def describe(self, clip: ArrayLike) -> np.ndarray:
        masks = np.asarray(clip)
        if masks.ndim not in (2, 3) or not masks.size or not (newest := masks[-1] if masks.ndim == 3 else masks).any():
            raise ClipError("is no silhouette of height x width, nor frames that end in one")
        return hu_moments(newest)[None]

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        rows, labels = stacked(descriptions, labels)
        means = np.array([rows[labels == label].mean(axis=0) for label in range(len(self.classes_))])
        covariance = np.cov((rows - means[labels]).T) + np.diag((0.05 * spread(rows)) ** 2)
        return {"means": means, "precision": np.linalg.inv(covariance)}

    def _scores(self, description: np.ndarray) -> np.ndarray:
        offsets = description - self.arrays_["means"]
        return -(offsets @ self.arrays_["precision"] * offsets).sum(axis=1)


def hu_moments(mask: np.ndarray) -> np.ndarray:
    """The same for a pose at any place, size and angle. Roots bring the seven to one order of magnitude."""
    moments = cv2.HuMoments(cv2.moments((mask > 0).view(np.uint8), binaryImage=True))[:, 0]
    return np.abs(moments) ** (1 / np.array([1, 2, 2, 2, 4, 3, 4]))
