"""The bank of cuboid features: every sub-block of a window's grid, in three layouts.

A feature is a row `layout, t0, t1, y0, y1, x0, x1`, in cells. Its value is the mean histogram of each of its parts.
"""

import math
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from stdetect.features.integral import Windows
from stdetect.features.lanes import LANES, inlined, kernel, load, splat, store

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

    def feature_count(self) -> int:
        return sum(math.prod(map(len, map(_spans, self, pieces))) for pieces in _PIECES)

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


def _spans(cells: int, pieces: int) -> list[tuple[int, int]]:
    return [(start, end) for start in range(cells) for end in range(start + pieces, cells + 1, pieces)]


def part_counts(features: np.ndarray) -> np.ndarray:
    return _PIECES[features[:, 0]].prod(axis=1)


@inlined
def fill_parts(feature: np.ndarray, row_step: int, parts: np.ndarray) -> int:
    """Describe a feature's parts as rows `t0, t1, offset, width, height, area` of `parts`, and count them."""
    in_time = 2 if feature[0] == Layout.HALVES_IN_TIME else 1
    in_space = 2 if feature[0] == Layout.QUARTERS_IN_SPACE else 1
    duration = (feature[2] - feature[1]) // in_time
    height, width = (feature[4] - feature[3]) // in_space, (feature[6] - feature[5]) // in_space
    count = in_time * in_space * in_space
    for part in range(count):
        parts[part, 0] = feature[1] + part % in_time * duration
        parts[part, 1] = parts[part, 0] + duration
        row, column = feature[3] + part // 2 * height, feature[5] + part % in_space * width
        parts[part, 2] = row * row_step + column * LANES
        parts[part, 3] = width * LANES
        parts[part, 4] = height * row_step
        parts[part, 5] = width * height
    return count


@inlined
def _box_sum(integral: np.ndarray, at: int, width: int, height: int) -> Any:
    top = load(integral, at + width) - load(integral, at)
    return load(integral, at + height + width) - load(integral, at + height) - top


@inlined
def part_sum(integral: np.ndarray, corners: np.ndarray, window: int, parts: np.ndarray, part: int) -> Any:
    """The histogram of one part of one window, summed over its area and averaged over its frames."""
    offset, width, height = parts[part, 2], parts[part, 3], parts[part, 4]
    if corners.shape[1] == 1:
        return _box_sum(integral, corners[window, 0] + offset, width, height)
    start, end = corners[window, parts[part, 0]], corners[window, parts[part, 1]]
    summed = _box_sum(integral, end + offset, width, height) - _box_sum(integral, start + offset, width, height)
    frame_step = integral.shape[1] * integral.shape[2] * LANES
    return summed * splat(np.float32(frame_step) / np.float32(max(end - start, 1)))


@kernel
def _histograms(integral: np.ndarray, corners: np.ndarray, features: np.ndarray, out: np.ndarray) -> None:
    parts = np.empty((len(features) * MAX_PARTS, 6), np.int64)
    for index in range(len(features)):
        fill_parts(features[index], integral.shape[2] * LANES, parts[index * MAX_PARTS :])
    _, windows, size = out.shape
    for window in range(windows):  # outermost, so that a window's part of the integral stays in cache
        for index in range(len(features)):
            for part in range(size // LANES):
                row = index * MAX_PARTS + part
                mean = part_sum(integral, corners, window, parts, row) * splat(1 / np.float32(parts[row, 5]))
                store(out, (index * windows + window) * size + part * LANES, mean)


def histograms(windows: Windows, features: np.ndarray) -> np.ndarray:
    """The values of features of one layout, as (features, windows, parts * LANES)."""
    out = np.empty((len(features), len(windows), part_counts(features[:1])[0] * LANES), np.float32)
    _histograms(windows.integral, windows.corners, features, out)
    return out
