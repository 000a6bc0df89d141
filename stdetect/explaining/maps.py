"""Accumulate a model's features into maps over its windows."""

from dataclasses import dataclass

import numpy as np

from stdetect.bodies.model import BodyModel
from stdetect.bodies.motion import GRIDS, SIDED_SIZES
from stdetect.bodies.tracks import FRAMING
from stdetect.boosting.cascade import Cascade
from stdetect.detection.windows import BEFORE_CELLS, CUBOID, CUBOID_GRID, KEYFRAME, KEYFRAME_GRID
from stdetect.features.bank import Grid
from stdetect.features.patches import Framing
from stdetect.models import AnyModel

_BODY_ASPECT = 0.45  # of the outline that stands for a person


@dataclass(frozen=True)
class FeatureMap:
    """`weights` has time, rows and columns, and sums to 1. `box` is the head or body, in shares of the window."""

    title: str
    weights: np.ndarray
    box: tuple[float, float, float, float]
    keyframe: float | None = None  # as a share of the window's time


def feature_maps(model: AnyModel) -> list[FeatureMap]:
    if isinstance(model, BodyModel):
        return [FeatureMap("Motion", _body_weights(model), _box(FRAMING, _BODY_ASPECT))]
    aspect, keyframe = model.primer.aspect, BEFORE_CELLS / CUBOID_GRID.times
    return [
        FeatureMap("Keyframe", accumulated(model.keyframe, KEYFRAME_GRID), _box(KEYFRAME, aspect)),
        FeatureMap("Cuboid", accumulated(model.cuboid, CUBOID_GRID), _box(CUBOID, aspect), keyframe),
    ]


def accumulated(cascade: Cascade, grid: Grid) -> np.ndarray:
    """Each learner spreads the difference between its two votes evenly over its block."""
    weights = np.zeros(grid)
    for (_, t0, t1, y0, y1, x0, x1), (low, high) in zip(cascade.features, cascade.votes, strict=True):
        block = weights[t0:t1, y0:y1, x0:x1]
        block += abs(high - low) / block.size
    return weights / (weights.sum() or 1)


def _body_weights(model: BodyModel) -> np.ndarray:
    """The size of the weights on flow. The right half is the mirror of the left, as the model takes both views."""
    scorer, (times, across, channels) = model.head or model.alone, GRIDS["flow"]
    sizes = np.abs([scorer.steady[0, : SIDED_SIZES[0]], scorer.sided[0, : SIDED_SIZES[0]]]).sum(axis=0)
    left = sizes.reshape(times, across, across // 2, channels).sum(axis=3)
    return np.concatenate([left, left[..., ::-1]], axis=2) / (2 * left.sum() or 1)


def _box(framing: Framing, aspect: float) -> tuple[float, float, float, float]:
    height = framing.cells_per_box / framing.cells
    top = 0.5 - (framing.drop + 0.5) * height
    return 0.5 - aspect * height / 2, top, 0.5 + aspect * height / 2, top + height
