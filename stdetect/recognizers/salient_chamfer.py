"""Clips as sets of salient points (Oikonomopoulos, Patras and Pantic), compared by their Chamfer distance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stdetect.features.lanes import kernel
from stdetect.recognizers.base import Arrays, Recognizer, setting
from stdetect.recognizers.motion import find_motion
from stdetect.recognizers.salient_points import salient_moments

_PER_FRAME = 10


@dataclass(eq=False, repr=False, kw_only=True)
class SalientChamfer(Recognizer):
    """The nearest training clip names the action. `time_weight` is a clip's length, in sides of the actor's patch."""

    takes = "pictures"
    points: int = setting(150, 1, 2000)
    time_weight: float = setting(0.25, 0, 100)
    mirror: bool = setting(True)

    def describe(self, clip: ArrayLike) -> np.ndarray:
        """Points (x, y, time), once for each way round. Where there are too few, they repeat."""
        views = []
        for motion in find_motion(clip, mirror=self.mirror):
            places = np.concatenate([moment.places for moment in salient_moments(motion, _PER_FRAME)])
            views.append(places[np.linspace(0, len(places) - 1, self.points).round().astype(int)])
        return np.multiply(views, [1, 1, self.time_weight]).astype(np.float32)

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        return {"points": np.array([views[0] for views in descriptions]), "labels": labels}

    def _scores(self, description: np.ndarray) -> np.ndarray:
        distances = np.min([chamfer_distances(view, self.arrays_["points"]) for view in description], axis=0)
        return np.array([-distances[self.arrays_["labels"] == label].min() for label in range(len(self.classes_))])


def chamfer_distances(points: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """To each of the sets: the mean distance from a point to the nearest of the other set, summed over both ways."""
    if points.shape[1:] != (3,) or sets.shape[2:] != (3,):  # the kernel checks no bounds
        raise ValueError("points must be x, y and time")
    return _chamfer(np.ascontiguousarray(points, np.float32), np.ascontiguousarray(sets.swapaxes(1, 2), np.float32))


@kernel
def _chamfer(points: np.ndarray, sets: np.ndarray) -> np.ndarray:
    distances = np.zeros(len(sets))
    count = sets.shape[2]
    squares, nearest = np.empty(count, np.float32), np.empty(count, np.float32)
    for index in range(len(sets)):
        xs, ys, times = sets[index, 0], sets[index, 1], sets[index, 2]
        nearest[:] = np.inf
        for point in range(len(points)):
            x, y, time = points[point, 0], points[point, 1], points[point, 2]
            for other in range(count):
                squares[other] = (xs[other] - x) ** 2 + (ys[other] - y) ** 2 + (times[other] - time) ** 2
                nearest[other] = min(nearest[other], squares[other])
            # Floats that are not negative sort like their bits, and the least integer is found with SIMD.
            distances[index] += np.sqrt(np.int32(squares.view(np.int32).min()).view(np.float32)) / len(points)
        distances[index] += np.sqrt(nearest).mean()
    return distances
