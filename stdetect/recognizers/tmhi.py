"""Actions from the timed motion history and the newest silhouette's Hu moments."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from stdetect.recognizers.base import Arrays, Recognizer, setting
from stdetect.recognizers.clips import spaced
from stdetect.recognizers.figure import HEIGHT, SIDE, Figure, find_figure
from stdetect.recognizers.history import motion_gradient, moving_parts, timed_history
from stdetect.recognizers.hu_pose import hu_moments
from stdetect.recognizers.svm import kernel_map, likeness, linear_svm, margins, stacked

_DIRECTIONS = 8
_BANDS = (0, SIDE // 2 - HEIGHT // 5, SIDE // 2 + HEIGHT // 5)  # where head and arms, trunk, and legs begin
_TRAINING_FRAMES = 30  # of a clip


@dataclass(eq=False, repr=False, kw_only=True)
class TMHI(Recognizer):
    """An SVM scores each frame, and their mean names the clip."""

    takes = "silhouettes"
    duration: int = setting(5, 2, 100)
    cost: float = setting(1.0, 1e-3, 1e4)
    mirror: bool = setting(True)

    def describe(self, clip: ArrayLike) -> np.ndarray:
        """A row for each frame that has a whole figure and a history."""
        figure = find_figure(clip, mirror=self.mirror)
        length = min(self.duration, len(figure.patches))
        rows = []
        for newest in range(length - 1, len(figure.patches)):
            history = timed_history(_as_seen(figure, newest, length))
            rows.append([*hu_moments(figure.patches[newest]), *_orientations(history), *_part_motions(history)])
        return np.array(rows, np.float32)

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        rows, row_labels = stacked([rows[spaced(len(rows), _TRAINING_FRAMES)] for rows in descriptions], labels)
        arrays, whitening = kernel_map(rows, count=400, width=1.5)
        weights = linear_svm(likeness(rows, arrays) @ whitening, row_labels, self.cost)
        return {**arrays, "weights": np.vstack([whitening @ weights[:-1], weights[-1]])}

    def _scores(self, description: np.ndarray) -> np.ndarray:
        return margins(likeness(description, self.arrays_), self.arrays_["weights"]).mean(axis=0)


def _as_seen(figure: Figure, newest: int, length: int) -> np.ndarray:
    """The last few silhouettes, each where it stood in the newest one's patch."""
    masks = []
    for frame in range(newest - length + 1, newest + 1):
        shift = np.column_stack([np.eye(2), figure.centres[frame] - figure.centres[newest]])
        masks.append(cv2.warpAffine(figure.patches[frame].view(np.uint8), shift, (SIDE, SIDE), flags=cv2.INTER_NEAREST))
    return np.array(masks)


def _orientations(history: np.ndarray) -> np.ndarray:
    gradient = motion_gradient(history)
    rows, columns = np.nonzero(gradient)
    return _by_place_and_direction(columns, rows, np.angle(gradient[rows, columns], deg=True), np.ones(len(rows)))


def _part_motions(history: np.ndarray) -> np.ndarray:
    parts = np.array([(part.x, part.y, part.direction, part.area) for part in moving_parts(history)])
    return _by_place_and_direction(*parts.reshape(-1, 4).T)


def _by_place_and_direction(x: np.ndarray, y: np.ndarray, degrees: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """A histogram of directions for the left and the right of each band of the body."""
    places = (np.searchsorted(_BANDS, y, side="right") - 1) * 2 + (x >= SIDE / 2)
    turns = degrees / 360 * _DIRECTIONS
    histogram = np.zeros((len(_BANDS) * 2, _DIRECTIONS))
    for bins, shares in ((np.floor(turns), 1 - turns % 1), (np.floor(turns) + 1, turns % 1)):
        np.add.at(histogram, (places, bins.astype(int) % _DIRECTIONS), amounts * shares)
    return np.sqrt(histogram.ravel()) / HEIGHT
