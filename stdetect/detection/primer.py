"""The primer: a boosted HOG detector of heads, run over all positions and scales of a frame."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from stdetect.boosting.cascade import Cascade
from stdetect.boxes import containment, from_poses, iou
from stdetect.features.bank import Grid
from stdetect.features.hog import CELL, hog
from stdetect.features.integral import Windows, blank_integral, integrate
from stdetect.features.lanes import LANES
from stdetect.features.patches import Framing, Pyramid
from stdetect.formats.archive import digest

FRAMING = Framing(cells=12, cells_per_box=8, drop=0.15)
GRID = Grid(1, FRAMING.cells, FRAMING.cells)
SCALE_STEP = 2 ** (1 / 4)
SMALLEST = 0.1  # the least box height, as a share of the picture's shorter side
_FEWEST_PIXELS = 20
_MOST_WINDOWS = 120  # per frame, before merging


def box_heights(shape: tuple[int, ...], step: float) -> np.ndarray:
    """The heights at which boxes are looked for in a picture of that shape."""
    smallest = max(SMALLEST * min(shape), _FEWEST_PIXELS)
    return smallest * step ** np.arange(max(1, int(np.log(1.05 * shape[0] / smallest) / np.log(step)) + 1))


class _Level(NamedTuple):
    patch: tuple[float, float, float, int, int]
    first_row: int


class Canvas:
    """Every window of a picture, at every scale, on one integral: the scales lie one below the other."""

    def __init__(self, picture: Pyramid) -> None:
        levels, shape, corners, self.poses, self.places = _plan(picture.shape)
        self.cells = [hog(picture.patch(*level.patch), brightness=True) for level in levels]
        integral = blank_integral(*shape)
        for level, cells in zip(levels, self.cells, strict=True):
            integrate(cells[None], integral[:, level.first_row : level.first_row + len(cells) + 1], False)
        self.windows = Windows(integral, corners)

    def cells_of(self, window: int) -> np.ndarray:
        level, row, column = self.places[window]
        return self.cells[level][row : row + GRID.rows, column : column + GRID.columns].copy()


@lru_cache(maxsize=4)
def _plan(shape: tuple[int, int]) -> tuple[list[_Level], tuple[int, ...], np.ndarray, np.ndarray, np.ndarray]:
    levels: list[_Level] = []
    poses, places = [], []
    first_row = widest = 0
    overhang = (FRAMING.cells - FRAMING.cells_per_box) // 2 + 1  # close-ups push the window off the frame
    for height in box_heights(shape, SCALE_STEP).tolist():
        cell = height / FRAMING.cells_per_box
        rows, columns = (max(round(side / cell) + 2 * overhang, FRAMING.cells) for side in shape)
        left, top = (shape[1] - columns * cell) / 2, (shape[0] - rows * cell) / 2 + FRAMING.drop * height
        step = cell / CELL
        row, column = np.mgrid[: rows - FRAMING.cells + 1, : columns - FRAMING.cells + 1].reshape(2, -1)
        x, y = left + (column + FRAMING.cells / 2) * cell, top + (row + FRAMING.cells / 2) * cell
        poses.append(np.column_stack([x, y - FRAMING.drop * height, np.full(len(x), height)]))
        places.append(np.column_stack([np.full(len(x), len(levels)), row, column]))
        levels.append(_Level((left - step, top - step, step, columns * CELL + 2, rows * CELL + 2), first_row))
        first_row, widest = first_row + rows + 1, max(widest, columns + 1)
    level, row, column = np.concatenate(places).T
    row = row + np.array([level.first_row for level in levels])[level]
    corners = ((row * widest + column) * LANES).astype(np.int64)[:, None]
    return levels, (1, first_row, widest), corners, np.concatenate(poses), np.concatenate(places)


class Sightings(NamedTuple):
    """What the primer found in one picture, best first. A pose is centre x, centre y and height."""

    poses: np.ndarray
    scores: np.ndarray
    windows: np.ndarray


@dataclass(frozen=True)
class Primer:
    """Scores are scaled so that 0 is a likely false alarm and 1 a typical training example."""

    cascade: Cascade
    aspect: float  # the boxes' width / height

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.aspect, *self.cascade.arrays().values())

    def find(self, canvas: Canvas, most: int) -> Sightings:
        return merge_windows(canvas.poses, self.cascade.score(canvas.windows), self.aspect, most)


def merge_windows(poses: np.ndarray, scores: np.ndarray, aspect: float, most: int) -> Sightings:
    """Keep the best of overlapping windows, each moved to the weighted mean of those that agree with it."""
    passed = np.flatnonzero(scores > -np.inf)
    windows = passed[np.argsort(-scores[passed], kind="stable")[:_MOST_WINDOWS]]
    poses, scores = poses[windows], scores[windows]
    boxes = from_poses(poses, aspect)
    free = np.ones(len(windows), bool)
    kept: list[np.intp] = []
    while free.any() and len(kept) < most:
        kept.append(best := free.argmax())
        free &= containment(boxes[best], boxes) < 0.5
    weights = (iou(boxes[kept, None], boxes) > 0.45) * np.exp(5 * np.minimum(scores - scores[kept, None], 0))
    return Sightings(weights @ poses / weights.sum(axis=1, keepdims=True), scores[kept], windows[kept])
