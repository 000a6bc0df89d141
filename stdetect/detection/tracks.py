"""Link the primer's sightings in a shot into smooth tracks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stdetect.boxes import containment, from_poses, iou
from stdetect.detection.primer import Canvas, Primer
from stdetect.features.patches import Pyramid
from stdetect.video.reader import RATE

PRIMER_STEP = RATE // 2  # frames between looks
_MOST_SIGHTINGS = 6
_MOST_TRACKS = 4  # at any one time
_LONGEST_GAP = 5  # looks; a hand or a turn of the head hides it for a while
_WEAKEST = 0.6  # a sighting below this is evidence against a track
_DOUBTFUL = 0.95
SURE_CONFIDENCE = 1.5


@dataclass(frozen=True)
class Track:
    """A pose (centre x, centre y, height) and the primer's confidence for each frame from `first` on."""

    first: int
    poses: np.ndarray
    confidence: np.ndarray

    @classmethod
    def fixed(cls, frames: range, pose: np.ndarray) -> "Track":
        return cls(frames.start, np.tile(pose, (len(frames), 1)), np.full(len(frames), SURE_CONFIDENCE))

    @property
    def frames(self) -> range:
        return range(self.first, self.first + len(self.poses))


def find_tracks(pictures: Sequence[Pyramid], primer: Primer) -> list[Track]:
    looks = max(round(len(pictures) / PRIMER_STEP), 2)
    frames = np.unique(((np.arange(looks) + 0.5) * len(pictures) / looks).astype(int))
    found = [primer.find(Canvas(pictures[frame]), _MOST_SIGHTINGS) for frame in frames]
    look = np.concatenate([np.full(len(sightings.scores), index) for index, sightings in enumerate(found)])
    poses = np.concatenate([sightings.poses for sightings in found])
    scores = np.concatenate([sightings.scores for sightings in found])
    boxes = from_poses(poses, primer.aspect)

    tracks: list[Track] = []
    crowd = np.zeros(len(pictures), int)
    free = np.arange(len(scores))
    while len(chain := _best_chain(look[free], boxes[free], scores[free])):
        chain = free[chain]
        track = _smoothed(frames[look[chain]], poses[chain], scores[chain], len(pictures))
        tracks.append(track)
        crowd[track.frames] += 1
        step = frames[look[free]] - track.first
        during = (step >= 0) & (step < len(track.poses))
        on_track = containment(boxes[free], from_poses(track.poses[step * during], primer.aspect)) > 0.5
        free = free[~(during & on_track) & ~np.isin(free, chain) & (crowd[frames[look[free]]] < _MOST_TRACKS)]
    return tracks


def without_doubtful(tracks: list[Track]) -> list[Track]:
    """Where the primer is sure of some head, what it always doubts is furniture, and a third of a scan's work."""
    best = [track.confidence.max() for track in tracks]
    least = _DOUBTFUL if max(best, default=0) >= SURE_CONFIDENCE else -np.inf
    return [track for track, confidence in zip(tracks, best, strict=True) if confidence >= least]


def _best_chain(look: np.ndarray, boxes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The run of overlapping sightings with the most evidence, by dynamic programming; empty if none has any."""
    gaps = look[:, None] - look
    overlaps = iou(boxes[:, None], boxes)
    linkable = (gaps > 0) & (gaps <= _LONGEST_GAP) & (overlaps > 0.2)
    costs = np.where(linkable, 0.3 * (1 - overlaps) + 0.03 * (gaps - 1), np.inf)
    totals, previous = scores - _WEAKEST, np.full(len(scores), -1)
    for current in np.unique(look):
        rows = np.flatnonzero(look == current)
        gains = totals - costs[rows]
        previous[rows] = np.where(gains.max(axis=1) > 0, gains.argmax(axis=1), -1)
        totals[rows] += np.maximum(gains.max(axis=1), 0)
    chain = []
    at = totals.argmax() if len(totals) and totals.max() > 0.1 else -1
    while at >= 0:
        chain.append(at)
        at = previous[at]
    return np.array(chain[::-1], int)


def _smoothed(seen: np.ndarray, poses: np.ndarray, scores: np.ndarray, frame_count: int) -> Track:
    frames = np.arange(max(seen[0] - 3 * RATE // 2, 0), min(seen[-1] + 3 * RATE // 2 + 1, frame_count))
    distance_s = np.abs(frames[:, None] - seen) / RATE

    def averaged(values: np.ndarray, width_s: float) -> np.ndarray:
        weights = np.exp(2 * scores) / (1 + (distance_s / width_s) ** 2) ** 2
        return weights @ values / weights.sum(axis=1)

    # Heads move sooner than they grow, and the primer is less sure of size than of place.
    smooth = np.column_stack([averaged(poses[:, 0], 0.4), averaged(poses[:, 1], 0.4), averaged(poses[:, 2], 1.5)])
    return Track(int(frames[0]), smooth, averaged(scores, 1.5))
