"""Search along a track for an action: over keyframe, start, duration, position and scale."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stdetect.boxes import from_poses
from stdetect.detection.merging import Candidate, peaks
from stdetect.detection.model import Model
from stdetect.detection.tracks import SURE_CONFIDENCE
from stdetect.detection.tubes import Tube, to_ms
from stdetect.detection.windows import CUBOID, MARGIN, time_cells
from stdetect.features.hof import zoom_hof
from stdetect.features.integral import Windows, moving_integral, still_integral
from stdetect.formats.hits import Hit

_ZOOMS = (1.0, 2**-0.25, 2**0.25)
# Zoom, and shift in rows and columns: the track's own box and one step from it in each direction.
_PLACEMENTS = np.array([(0, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1), (1, 0, 0), (2, 0, 0)])
_SHIFTS = _PLACEMENTS[_PLACEMENTS[:, 0] == 0, 1:]

_OWN_LOOK = 0.3  # how much of a person's usual keyframe score is put down to their looks, not to the action
_DOUBT_WEIGHT = 3.0  # what a point of primer confidence is worth, up to SURE_CONFIDENCE
_HOLD = np.arange(2)  # keyframe steps


class _Cuboids(NamedTuple):
    """The best cuboid for each keyframe of a tube, in its frames. Ends are exclusive."""

    starts: np.ndarray
    keyframes: np.ndarray
    ends: np.ndarray
    poses: np.ndarray
    scores: np.ndarray


class TubeSearch:
    """The integral histograms along one tube. They are the same for every action."""

    def __init__(self, tube: Tube) -> None:
        self.tube, self.keyframes, self._poses = tube, tube.keyframes, tube.poses
        self._shape = still_integral(tube.shapes)
        zoomed = (zoom_hof(tube.flow, zoom) for zoom in _ZOOMS[1:])
        self._motion, self._zoom_starts = moving_integral([tube.flow, *zoomed])

    def candidates(self, model: Model) -> Iterator[Candidate]:
        """Scored by the engine alone, and not yet named after a video."""
        tube, best = self.tube, self._best_cuboids(model)
        boxes = np.clip(from_poses(best.poses, model.primer.aspect).round(), 0, tube.shown_size * 2).astype(int)
        followed = np.column_stack([tube.times_s[:, 0], from_poses(self._poses, model.primer.aspect)])
        for index in peaks(best.scores):
            x0, y0, x1, y1 = boxes[index].tolist()
            if (keyframe := int(best.keyframes[index])) in tube.own and x0 < x1 and y0 < y1:
                start_s, keyframe_s = map(to_ms, tube.times_s[[best.starts[index], keyframe], 0])
                end_s = to_ms(tube.times_s[best.ends[index] - 1, 1] - 0.001)
                score, box = float(best.scores[index]), (x0, y0, x1, y1)
                rows = followed[best.starts[index] : best.ends[index]].copy()
                rows[:, 1:] = np.clip(rows[:, 1:] + box - followed[keyframe, 1:], 0, tube.shown_size * 2)
                hit = Hit("", model.action, score, start_s, keyframe_s, end_s, box, "", model.box_kind, rows)
                yield Candidate(hit, tube.shot, tube.crop_near(keyframe))

    def _best_cuboids(self, model: Model) -> _Cuboids:
        # All extents are tried on the track's own box, then all placements of the best extent.
        by_extent = self._motion_scores(model, model.extents[:, None], _PLACEMENTS[:1])
        extents = model.extents[by_extent.argmax(axis=1)]
        by_placement = np.column_stack([by_extent.max(axis=1), self._motion_scores(model, extents, _PLACEMENTS[1:])])
        # A soft maximum, in which one lucky placement counts for less than several good ones.
        weights = np.exp(by_placement - by_placement.max(axis=1, keepdims=True))
        motion = by_placement.max(axis=1) + np.log(weights.mean(axis=1))

        doubt = np.maximum(SURE_CONFIDENCE - self.tube.confidence[self.keyframes], 0)
        # The pose of the keyframe is held for a while, so it is judged, and shown, over the frames that follow.
        held = np.minimum(np.arange(len(motion))[:, None] + _HOLD, len(motion) - 1)
        shape = self._shape_scores(model)[held]
        shown = np.take_along_axis(held, shape.argmax(axis=1, keepdims=True), axis=1)[:, 0]
        scores = shape.mean(axis=1) + _smoothed(motion) - _DOUBT_WEIGHT * doubt

        weights /= weights.sum(axis=1, keepdims=True)
        poses = self._poses[self.keyframes[shown]]
        poses[:, :2] += weights @ _PLACEMENTS[:, :0:-1] * poses[:, 2:] / CUBOID.cells_per_box
        poses[:, 2] *= weights @ np.take(_ZOOMS, _PLACEMENTS[:, 0])

        keyframes, (before, after) = self.keyframes, extents.T
        starts, ends = np.maximum(keyframes - before, 0), np.minimum(keyframes + after, len(self._poses))
        return _Cuboids(starts, keyframes[shown], np.maximum(ends, keyframes[shown] + 1), poses, scores)

    def _shape_scores(self, model: Model) -> np.ndarray:
        frames = np.repeat(np.arange(len(self.keyframes)), len(_SHIFTS))[:, None]
        rows, columns = (MARGIN + np.tile(_SHIFTS, (len(self.keyframes), 1))).T
        scores = model.keyframe.score(Windows.at(self._shape, frames, rows, columns), prune=False)
        scores = _smoothed(scores.reshape(-1, len(_SHIFTS)).mean(axis=1))
        return scores - _OWN_LOOK * np.quantile(scores, 0.3)

    def _motion_scores(self, model: Model, extents: np.ndarray, placements: np.ndarray) -> np.ndarray:
        """A row per keyframe. `extents` is (choices, 1, 2), or (keyframes, 2) for one each."""
        bounds = time_cells(self.keyframes, extents, len(self._poses))
        frames = bounds + self._zoom_starts[placements[:, :1, None]]
        rows, columns = (MARGIN + np.repeat(placements[:, 1:], len(bounds), axis=0)).T
        scores = model.cuboid.score(Windows.at(self._motion, frames.reshape(len(rows), -1), rows, columns))
        # A dropped cuboid only ranks low: a sip between two cuts may show no motion at all.
        return np.maximum(scores, model.cuboid.floors[-1]).reshape(-1, len(self.keyframes)).T


def _smoothed(scores: np.ndarray) -> np.ndarray:
    return np.convolve(np.concatenate([scores[:1], scores, scores[-1:]]), (0.25, 0.5, 0.25), "valid")
