"""A boosted classifier, evaluated as a soft cascade."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from stdetect.features.bank import MAX_PARTS, Grid, geometry, part_sums
from stdetect.features.integral import Windows
from stdetect.features.lanes import LANES, kernel, load, total

MAX_DEPTH = 5
_BATCH = 512  # windows taken through the cascade together: few enough for their cells to stay in cache


@dataclass(frozen=True)
class Cascade:
    """Weak learners, one per row.

    Learner i projects `features[i]` on `directions[i]` and subtracts `thresholds[i]`. It votes `votes[i, 0]` at
    -1 or less and `votes[i, 1]` at 1 or more, with a ramp between. A window is dropped as soon as its running
    score falls below `floors[i]`.

    Learners form small soft trees, listed breadth first. `nodes[i]` is 0 at a root. The children 2n + 1 and
    2n + 2 of node n vote only as far as the window is below and above its threshold.
    """

    nodes: np.ndarray
    features: np.ndarray
    directions: np.ndarray
    thresholds: np.ndarray
    votes: np.ndarray
    floors: np.ndarray

    @classmethod
    def joined(cls, cascades: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(cascade, field.name) for cascade in cascades]) for field in fields(cls)))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> Self:
        return cls(*(np.ascontiguousarray(arrays[prefix + field.name]) for field in fields(cls)))

    def arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        return {prefix + field.name: getattr(self, field.name) for field in fields(self)}

    def rescaled(self, zero: float, one: float) -> Self:
        """The same classifier, with those two scores mapped to 0 and 1. Set floors afterwards."""
        votes = self.votes.copy()
        votes[self.nodes == 0] -= zero / np.count_nonzero(self.nodes == 0)
        return replace(self, votes=votes / np.float32(max(one - zero, 1e-3)))

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, learners: slice) -> Cascade:
        return Cascade(*(array[learners] for array in self.arrays().values()))

    def score(self, windows: Windows, *, prune: bool = True) -> np.ndarray:
        """The sum of the votes for each window; minus infinity for those that the cascade drops."""
        floors = self.floors if prune else np.full_like(self.floors, -np.inf)
        learners = (self.nodes, self.features, self.directions, self.thresholds, self.votes, floors)
        return _score(windows.integral, windows.corners, *learners)

    def fits(self, grid: Grid) -> bool:
        """Whether this is safe to run on windows of that grid."""
        count = len(self.features) if self.features.ndim else 0
        numbers = {(MAX_PARTS * LANES,): [self.directions], (2,): [self.votes], (): [self.thresholds, self.floors]}
        return (
            count > 0
            and (self.features.shape, self.features.dtype) == ((count, 7), np.int32)
            and (self.nodes.shape, self.nodes.dtype) == ((count,), np.int32)
            and bool(((self.nodes == 0) | (np.diff(self.nodes, prepend=-1) == 1)).all())
            and self.nodes.max() < 2**MAX_DEPTH - 1
            and all(
                (array.shape, array.dtype) == ((count, *shape), np.float32) and np.isfinite(array).all()
                for shape, arrays in numbers.items()
                for array in arrays
            )
            and grid.holds(self.features)
        )


@kernel
def _score(
    integral: np.ndarray,
    corners: np.ndarray,
    nodes: np.ndarray,
    features: np.ndarray,
    directions: np.ndarray,
    thresholds: np.ndarray,
    votes: np.ndarray,
    floors: np.ndarray,
) -> np.ndarray:
    scores = np.full(len(corners), -np.inf, np.float32)
    alive, running = np.empty(_BATCH, np.uintp), np.empty(_BATCH, np.float32)
    reach = np.ones((2 ** (MAX_DEPTH + 1), _BATCH), np.float32)
    half, zero, one = np.float32(0.5), np.float32(0), np.float32(1)
    for first in range(0, len(corners), _BATCH):
        batch = corners[first : first + _BATCH]
        count = np.intp(len(batch))
        for index in range(count):
            alive[index], running[index] = index, 0
        # Learner by learner rather than window by window, which leaves the processor no branch to mispredict.
        for learner in range(len(features)):
            shape, at = geometry(features[learner], integral), learner * MAX_PARTS * LANES
            wa, wb = load(directions, at), load(directions, at + LANES)
            wc, wd = load(directions, at + 2 * LANES), load(directions, at + 3 * LANES)
            slope, shift = half / np.float32(shape[-1]), half - half * thresholds[learner]
            low, high, floor, node = votes[learner, 0], votes[learner, 1], floors[learner], np.uintp(nodes[learner])
            reaching, below, above = reach[node], reach[2 * nodes[learner] + 1], reach[2 * nodes[learner] + 2]
            kept = np.uintp(0)
            for index in range(count):
                window = alive[index]
                a, b, c, d = part_sums(integral, batch, window, shape)
                projection = total((a * wa + b * wb) + (c * wc + d * wd))
                up = reaching[window] * min(max(projection * slope + shift, zero), one)
                down = reaching[window] - up
                below[window], above[window] = down, up
                score = running[index] + low * down + high * up
                alive[kept], running[kept] = window, score
                kept += np.uintp(score >= floor)
            count = np.intp(kept)
            if count == 0:
                break
        for index in range(count):
            scores[first + np.intp(alive[index])] = running[index]
    return scores
