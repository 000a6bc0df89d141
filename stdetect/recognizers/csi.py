"""Cumulative skeletonised images: the strokes of a figure over one period of its motion, in a polar histogram."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedKFold

from stdetect.recognizers.base import Arrays, Recognizer, setting
from stdetect.recognizers.clips import spaced
from stdetect.recognizers.figure import HEIGHT, SIDE, find_figure
from stdetect.recognizers.svm import linear_svm, margins, stacked

_SHORTEST_PERIOD, _LONGEST_PERIOD = 8, 100  # frames
_STARTS = 8
_MOST_STROKES = 3  # on a pixel, or the trunk would drown the limbs
_CLOSE_CALL = 0.5  # of a margin
_REACH = 0.65  # of the outermost ring, in heights


@dataclass(eq=False, repr=False, kw_only=True)
class CSI(Recognizer):
    """A linear SVM names the action. Among actions that it mistakes for each other, a second one has its say too."""

    takes = "silhouettes"
    rings: int = setting(6, 1, 16)
    sectors: int = setting(24, 4, 72)
    cost: float = setting(1.0, 1e-3, 1e4)
    telling_share: float = setting(0.5, 0.01, 1)
    mirror: bool = setting(True)

    def describe(self, clip: ArrayLike) -> np.ndarray:
        """A histogram for each of several first frames."""
        patches = find_figure(clip, mirror=self.mirror).patches
        strokes = np.array([skeletonised(patch) for patch in patches])
        starts = spaced(max(len(patches) - 2 * _SHORTEST_PERIOD, 1), _STARTS)
        images = np.array([strokes[start : start + period(patches[start:])].sum(axis=0) for start in starts])
        images = np.minimum(images, _MOST_STROKES)
        counts = images.reshape(len(starts), -1).astype(np.float32) @ _polar_bins(self.rings, self.sectors)
        return np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        rows, row_labels = stacked(descriptions, labels)
        first = linear_svm(rows, row_labels, self.cost)
        groups = self._confused_groups(descriptions, labels)
        second = np.zeros_like(first)
        for group in np.flatnonzero(np.bincount(groups) > 1):
            actions = np.flatnonzero(groups == group)
            among = np.isin(row_labels, actions)
            bins = _most_telling(rows[among], row_labels[among], self.telling_share)
            second[np.ix_(np.append(bins, -1), actions)] = linear_svm(
                rows[among][:, bins], row_labels[among], self.cost
            )
        return {"first": first, "second": second, "groups": groups}

    def _confused_groups(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> np.ndarray:
        """A number per action, the same for those that cross-validation on the training clips nearly confuses."""
        counts = np.bincount(labels)
        confused = np.zeros((len(counts), len(counts)), bool)
        if counts.min() > 1:
            for taught, tried in StratifiedKFold(min(4, counts.min())).split(labels, labels):
                weights = linear_svm(*stacked([descriptions[i] for i in taught], labels[taught]), self.cost)
                for index in tried:
                    scores = margins(descriptions[index].mean(axis=0), weights)
                    confused[labels[index]] |= scores > scores[labels[index]] - _CLOSE_CALL
        return connected_components(confused, directed=False)[1]

    def _scores(self, description: np.ndarray) -> np.ndarray:
        first, second = (margins(description.mean(axis=0), self.arrays_[stage]) for stage in ("first", "second"))
        rivals = self.arrays_["groups"] == self.arrays_["groups"][first.argmax()]
        return np.where(rivals, first + second, (first + second).min() - 1)


def skeletonised(mask: np.ndarray) -> np.ndarray:
    """The medial axis, as the ridges of the distance to the outline. Unlike thinning, it keeps a trace of the width."""
    depths = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return mask & (depths >= cv2.dilate(depths, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) - 0.5)


def period(patches: np.ndarray) -> int:
    """How many frames on the figure is closest to the first again, having moved away. All frames, if it never is."""
    distances = (patches[1 : _LONGEST_PERIOD + 1] != patches[0]).sum(axis=(1, 2))
    farthest = np.maximum.accumulate(distances)
    is_back = (distances < 0.75 * farthest) & (farthest > 0.5 * distances.max(initial=0))
    is_back[: _SHORTEST_PERIOD - 1] = False
    return int(np.where(is_back, distances, np.inf).argmin()) + 1 if is_back.any() else len(patches)


@cache
def _polar_bins(rings: int, sectors: int) -> np.ndarray:
    """Each pixel's share in each bin. Neighbouring bins share a pixel, so that a slight shift changes little."""
    y, x = np.indices((SIDE, SIDE)).reshape(2, -1, 1) - (SIDE - 1) / 2
    ring = np.clip(np.hypot(x, y) / (_REACH * HEIGHT) * rings - 0.5, 0, rings - 1)
    turns = (np.arctan2(y, x) / (2 * np.pi) - np.arange(sectors) / sectors + 0.5) % 1 - 0.5
    in_ring, in_sector = np.maximum(1 - np.abs(ring - np.arange(rings)), 0), np.maximum(1 - np.abs(turns) * sectors, 0)
    return (in_ring[:, :, None] * in_sector[:, None]).reshape(SIDE * SIDE, -1).astype(np.float32)


def _most_telling(rows: np.ndarray, labels: np.ndarray, share: float) -> np.ndarray:
    """The bins that vary most between the actions, against how much they vary within each."""
    actions = [rows[labels == label] for label in np.unique(labels)]
    between = np.var([own.mean(axis=0) for own in actions], axis=0)
    within = np.mean([own.var(axis=0) for own in actions], axis=0)
    return np.argsort(-between / (within + 0.1 * within.mean() + 1e-12))[: max(1, round(share * len(between)))]
