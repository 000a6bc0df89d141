"""Motion history images (Bobick and Davis) from frame differences, described by the engine's HOG."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from stdetect.features.hog import CELL, ORIENTATIONS, TOP_LEVEL, hog
from stdetect.recognizers.base import Arrays, Recognizer, setting
from stdetect.recognizers.clips import spaced
from stdetect.recognizers.motion import Motion, find_motion
from stdetect.recognizers.svm import linear_svm, margins, stacked

_MOST_HISTORIES = 12
_POOLED = 2  # HOG cells to a side of one of ours


@dataclass(eq=False, repr=False, kw_only=True)
class MHIHOG(Recognizer):
    """A linear SVM on the mean over a clip of short histories, which show gait, and long ones, which show gestures."""

    takes = "pictures"
    short_frames: int = setting(6, 2, 250)
    long_frames: int = setting(20, 2, 250)
    cells: int = setting(8, 2, 24)
    cost: float = setting(5.0, 1e-3, 1e4)
    mirror: bool = setting(True)

    def describe(self, clip: ArrayLike) -> np.ndarray:
        views = find_motion(clip, mirror=self.mirror)
        means = []
        for duration in (self.short_frames, self.long_frames):
            length = min(duration, frames := len(views[0].frames))
            starts = spaced(frames - length + 1, _MOST_HISTORIES)
            means.append(np.mean([self._features(view, start, length) for view in views for start in starts], axis=0))
        return np.concatenate(means)[None]

    def _features(self, motion: Motion, start: int, length: int) -> np.ndarray:
        changed = np.ascontiguousarray(motion.changed[start : start + length])
        features = []
        # New motion hides old, so the history is also taken backwards.
        for history in (motion_history(changed), motion_history(changed[::-1])):
            patch = motion.patch(history, start + length // 2, self.cells * _POOLED * CELL + 2)
            slopes = hog(patch)[..., :ORIENTATIONS] / np.float32(TOP_LEVEL)
            # HOG has no sign, so it takes the history's own level to tell rising from sinking.
            for layer in (slopes, patch / np.float32(255)):
                features.append(cv2.resize(layer, (self.cells, self.cells), interpolation=cv2.INTER_AREA).ravel())
        return np.concatenate(features)

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        return {"weights": linear_svm(*stacked(descriptions, labels), self.cost)}

    def _scores(self, description: np.ndarray) -> np.ndarray:
        return margins(description[0], self.arrays_["weights"])


def motion_history(changed: np.ndarray) -> np.ndarray:
    """From masks of 0 and 255: brightest where the last changed, fading evenly to the first, and 0 where none did."""
    levels = np.rint(np.linspace(0, 255, len(changed) + 1)[1:]).astype(np.uint8)
    return (changed & levels[:, None, None]).max(axis=0)
