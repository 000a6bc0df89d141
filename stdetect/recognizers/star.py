"""Gait from star skeletons: how the body leans, and how the legs cycle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stdetect.recognizers.base import Arrays, Recognizer, setting
from stdetect.recognizers.figure import find_figure
from stdetect.recognizers.star_skeleton import star_skeleton
from stdetect.recognizers.svm import linear_svm, margins, stacked

_SPECTRUM = 512


@dataclass(eq=False, repr=False, kw_only=True)
class Star(Recognizer):
    """A linear SVM on the posture angle, and on the size and frequency of the legs' swing."""

    takes = "silhouettes"
    cost: float = setting(3.0, 1e-3, 1e4)
    mirror: bool = setting(True)

    def describe(self, clip: ArrayLike) -> np.ndarray:
        patches = find_figure(clip, mirror=self.mirror).patches
        angles = np.array([star_angles(star_skeleton(patch)) for patch in patches])
        levels = np.percentile(angles, (10, 50, 90), axis=0).ravel()
        return np.array([[*levels, 10 * cycle_frequency(angles[:, 2] - angles[:, 1])]], np.float32)

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        return {"weights": linear_svm(*stacked(descriptions, labels), self.cost, standardise=True)}

    def _scores(self, description: np.ndarray) -> np.ndarray:
        return margins(description[0], self.arrays_["weights"])


def star_angles(tips: np.ndarray) -> tuple[float, float, float]:
    """Radians from the vertical, rightwards: of the highest tip (the posture), and of the left and the right leg."""
    if not len(tips):
        return 0, 0, 0
    x, y = tips[tips[:, 1].argmin()]
    is_leg = tips[:, 1] >= min(0.4 * tips[:, 1].max(), tips[:, 1].max())
    legs = np.arctan2(*tips[is_leg].T)
    return np.arctan2(x, -y), legs.min(), legs.max()


def cycle_frequency(signal: np.ndarray) -> float:
    """Cycles per frame, at the peak of the power spectrum, which is the transform of the autocorrelation."""
    size = max(_SPECTRUM, len(signal))
    power = np.abs(np.fft.rfft(signal - signal.mean(), size))
    return float(power.argmax() / size) if np.ptp(signal) else 0.0
