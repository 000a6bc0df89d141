"""The bank of cuboid features: every sub-block of a window's grid, in three layouts.

A feature is a row `layout, t0, t1, y0, y1, x0, x1`, in cells. Its value is the mean histogram of each of its parts.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from stdetect.features.integral import Windows
from stdetect.features.lanes import LANES, helper, kernel, load, splat, store

MAX_PARTS = 4


class Layout(IntEnum):
    WHOLE = 0
    HALVES_IN_TIME = 1
    QUARTERS_IN_SPACE = 2


_PIECES = np.array([(1, 1, 1), (2, 1, 1), (1, 2, 2)])  # along time, rows and columns, by layout


class Grid(NamedTuple):
    """A window's size in cells. A still window has one time cell."""

    times: int
    rows: int
    columns: int

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw features at random. Small blocks, the most telling ones, are drawn most often."""
        layouts = rng.choice([layout for layout in Layout if (_PIECES[layout] <= self).all()], count)
        pieces = _PIECES[layouts]
        sizes = pieces * (1 + (rng.random((count, 3)) ** 2 * (self // pieces)).astype(int))
        starts = rng.integers(0, self - sizes + 1)
        return np.column_stack([layouts, np.dstack([starts, starts + sizes]).reshape(count, 6)]).astype(np.int32)

    def holds(self, features: np.ndarray) -> bool:
        """Whether all are features of this grid. Kernels do not check bounds, so loaded models must pass this."""
        layouts, starts, ends = features[:, 0], features[:, 1::2], features[:, 2::2]
        if not np.isin(layouts, list(Layout)).all():
            return False
        inside = (starts >= 0) & (starts < ends) & (ends <= self)
        return bool((inside & ((ends - starts) % _PIECES[layouts] == 0)).all())


def part_counts(features: np.ndarray) -> np.ndarray:
    return _PIECES[features[:, 0]].prod(axis=1)


@helper
def geometry(feature: np.ndarray, integral: np.ndarray) -> tuple[int, ...]:
    """A feature in the terms of one integral: layout, t0, t1, then a part's offset, width, height and area."""
    in_space = 2 if feature[0] == Layout.QUARTERS_IN_SPACE else 1
    rows, columns = (feature[4] - feature[3]) // in_space, (feature[6] - feature[5]) // in_space
    row_step = integral.shape[2] * LANES
    offset = feature[3] * row_step + feature[5] * LANES
    return feature[0], feature[1], feature[2], offset, columns * LANES, rows * row_step, rows * columns


@helper
def _box_sum(integral: np.ndarray, at: int, width: int, height: int) -> Any:
    top = load(integral, at + width) - load(integral, at)
    return load(integral, at + height + width) - load(integral, at + height) - top


@helper
def _mean_sum(integral: np.ndarray, start: int, end: int, width: int, height: int, is_still: bool) -> Any:
    if is_still:
        return _box_sum(integral, end, width, height)
    frames = np.float32(max(end - start, 1)) / np.float32(integral.shape[1] * integral.shape[2] * LANES)
    summed = _box_sum(integral, end, width, height) - _box_sum(integral, start, width, height)
    return summed * splat(np.float32(1) / frames)


@helper
def part_sums(integral: np.ndarray, corners: np.ndarray, window: int, shape: Any) -> tuple[Any, ...]:
    """The histograms of a feature's parts, summed over area and averaged over frames. Parts it lacks are zero."""
    layout, t0, t1, offset, width, height, _ = shape
    still, zero = corners.shape[1] == 1, splat(0)
    start = corners[window, np.uintp(t0)] + offset
    end = start if still else corners[window, np.uintp(t1)] + offset
    if layout == Layout.QUARTERS_IN_SPACE:
        return (
            _mean_sum(integral, start, end, width, height, still),
            _mean_sum(integral, start + width, end + width, width, height, still),
            _mean_sum(integral, start + height, end + height, width, height, still),
            _mean_sum(integral, start + height + width, end + height + width, width, height, still),
        )
    if layout == Layout.HALVES_IN_TIME:
        middle = corners[window, np.uintp((t0 + t1) // 2)] + offset
        first = _mean_sum(integral, start, middle, width, height, still)
        return first, _mean_sum(integral, middle, end, width, height, still), zero, zero
    return _mean_sum(integral, start, end, width, height, still), zero, zero, zero


@kernel
def _histograms(integral: np.ndarray, corners: np.ndarray, features: np.ndarray, out: np.ndarray) -> None:
    _, windows, size = out.shape
    for window in range(windows):  # outermost, so that a window's part of the integral stays in cache
        for index in range(len(features)):
            shape = geometry(features[index], integral)
            sums, per_cell = part_sums(integral, corners, np.uintp(window), shape), splat(1 / shape[-1])
            for part in range(size // LANES):
                store(out, (index * windows + window) * size + part * LANES, sums[part] * per_cell)


def histograms(windows: Windows, features: np.ndarray) -> np.ndarray:
    """The values of features of one layout, as (features, windows, parts * LANES)."""
    out = np.empty((len(features), len(windows), part_counts(features[:1])[0] * LANES), np.float32)
    _histograms(windows.integral, windows.corners, features, out)
    return out
