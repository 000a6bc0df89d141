"""What the two classifiers see around a box. Training and scanning both take their cells from here."""

from collections.abc import Sequence

import numpy as np

from stdetect.detection.tracks import Track
from stdetect.features.bank import Grid
from stdetect.features.hof import hof
from stdetect.features.hog import ORIENTATIONS, hog
from stdetect.features.patches import Framing, Pyramid
from stdetect.video.reader import RATE

# The keyframe classifier sees head and hand finely; the cuboid reaches down to the chest, where the hand comes from.
KEYFRAME = Framing(cells=20, cells_per_box=12, drop=0.35)
CUBOID = Framing(cells=16, cells_per_box=8, drop=0.45)
MARGIN = 1  # cells around each window, for it to be moved by

BEFORE_CELLS, _AFTER_CELLS = 4, 8  # the keyframe is always at the same boundary of time cells
KEYFRAME_GRID = Grid(1, KEYFRAME.cells, KEYFRAME.cells)
CUBOID_GRID = Grid(BEFORE_CELLS + _AFTER_CELLS, CUBOID.cells, CUBOID.cells)
LONGEST_EXTENT = (3 * RATE, 8 * RATE)  # frames before the keyframe, and from it on

_TYPICAL_LEVEL = 3


def keyframe_cells(picture: Pyramid, pose: np.ndarray) -> np.ndarray:
    cells = hog(KEYFRAME.cut(picture, pose, MARGIN, rim=1))
    # Off the frame, a repeated border makes streaks that look like a cup's sides: put neutral cells there.
    inside = KEYFRAME.inside(picture.shape, pose, MARGIN)
    padded = np.zeros_like(cells)
    padded[..., :ORIENTATIONS] = _TYPICAL_LEVEL
    padded[inside] = cells[inside]
    return padded


def cuboid_cells(pictures: Sequence[Pyramid], times_s: Sequence[float], track: Track) -> np.ndarray:
    """Flow in a window that follows the track, for each of its frames."""
    patches = (CUBOID.cut(pictures[i], pose, MARGIN) for i, pose in zip(track.frames, track.poses, strict=True))
    return hof(patches, times_s[track.first : track.frames.stop])


def time_cells(keyframes: np.ndarray, extents: np.ndarray, frame_count: int) -> np.ndarray:
    """The frames that bound each cuboid's time cells. `extents` ends in frames before and from the keyframe.

    Cells beyond the ends of the shot are empty, so an event may lack its rise or its fall.
    """
    before = np.minimum(np.arange(-BEFORE_CELLS, _AFTER_CELLS + 1), 0) / BEFORE_CELLS
    after = np.maximum(np.arange(-BEFORE_CELLS, _AFTER_CELLS + 1), 0) / _AFTER_CELLS
    bounds = keyframes[..., None] + extents[..., :1] * before + extents[..., 1:] * after
    return np.clip(np.floor(bounds + 0.5), 0, frame_count).astype(np.int64).reshape(-1, CUBOID_GRID.times + 1)
