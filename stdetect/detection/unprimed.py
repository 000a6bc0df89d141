"""Without a primer: slide the cuboid classifier over every position, scale, start and duration."""

from collections.abc import Iterator, Sequence

import numpy as np

from stdetect.boxes import containment, from_poses
from stdetect.detection.model import Model
from stdetect.detection.primer import box_heights
from stdetect.detection.tracks import Track
from stdetect.detection.tubes import KEYFRAME_STEP
from stdetect.detection.windows import CUBOID, MARGIN, time_cells
from stdetect.features.hof import hof
from stdetect.features.hog import CELL
from stdetect.features.integral import Windows, moving_integral
from stdetect.features.patches import Pyramid
from stdetect.video.reader import RATE

# The search along a track tries a step either way in place and scale, so every second one is enough here.
_SCALE_STEP = 2**0.5
_STRIDE = 2 * MARGIN
_BAND = 8  # rows of windows integrated at once, which bounds memory
_TRACKS_PER_S = 3


def find_motion(pictures: Sequence[Pyramid], times_s: Sequence[float], model: Model) -> list[Track]:
    """Motionless tracks around the best cuboids, for the same search that follows the primer."""
    keyframes = np.arange(0, len(pictures), 2 * KEYFRAME_STEP)
    heights = box_heights(pictures[0].shape, _SCALE_STEP).tolist()
    found = np.concatenate([band for h in heights for band in _slide(pictures, times_s, model, keyframes, h)])
    found = found[np.argsort(-found[:, 4], kind="stable")]
    before, after = model.extents.max(axis=0)
    tracks: list[Track] = []
    while len(found) and len(tracks) < _TRACKS_PER_S * len(pictures) / RATE:
        pose, keyframe = found[0, :3], int(found[0, 3])
        frames = range(max(keyframe - before - RATE, 0), min(keyframe + after + RATE, len(pictures)))
        tracks.append(Track.fixed(frames, pose))
        near = containment(from_poses(found[:, :3], 1), from_poses(pose, 1)) > 0.6
        alike = np.abs(np.log2(found[:, 2] / pose[2])) < 0.75
        found = found[~(near & alike & (np.abs(found[:, 3] - keyframe) <= RATE))]
    return tracks


def _slide(
    pictures: Sequence[Pyramid], times_s: Sequence[float], model: Model, keyframes: np.ndarray, height: float
) -> Iterator[np.ndarray]:
    """Rows of x, y, height, keyframe and score, for boxes of one height whose centres cover the picture."""
    cell = height / CUBOID.cells_per_box
    rows, columns = (int(side / cell) + 1 for side in pictures[0].shape)
    corner = -CUBOID.cells / 2 * cell
    size = ((columns + CUBOID.cells) * CELL, (rows + CUBOID.cells) * CELL)
    patches = (picture.patch(corner, corner + CUBOID.drop * height, cell / CELL, *size) for picture in pictures)
    cells = hof(patches, times_s)
    bounds = time_cells(keyframes[:, None], model.extents, len(pictures)).reshape(
        len(keyframes), len(model.extents), -1
    )
    for top in range(0, rows, _BAND):
        integral, _ = moving_integral([cells[:, top : top + _BAND + CUBOID.cells]])
        row, column = np.mgrid[: min(_BAND, rows - top) : _STRIDE, :columns:_STRIDE].reshape(2, -1)
        poses = np.column_stack([column * cell, (top + row) * cell, np.full(len(row), height)])
        for keyframe, extents in zip(keyframes, bounds, strict=True):
            frames = np.repeat(extents, len(row), axis=0)
            windows = Windows.at(integral, frames, np.tile(row, len(extents)), np.tile(column, len(extents)))
            scores = model.cuboid.score(windows).reshape(len(extents), -1).max(axis=0)
            yield np.column_stack([poses, np.full(len(row), keyframe), scores])[scores > -np.inf]
