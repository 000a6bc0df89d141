"""Link the primer's sightings in a shot into smooth tracks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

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


class _Spanning(Protocol):
    @property
    def frames(self) -> range: ...


@dataclass(frozen=True)
class Track:
    """A pose (centre x, centre y, height) and the primer's confidence for each frame from `first` on."""

    first: int
    poses: np.ndarray
    confidence: np.ndarray

    @classmethod
    def fixed(cls, frames: range, pose: np.ndarray) -> Track:
        return cls(frames.start, np.tile(pose, (len(frames), 1)), np.full(len(frames), SURE_CONFIDENCE))

    @property
    def frames(self) -> range:
        return range(self.first, self.first + len(self.poses))


def find_tracks(pictures: Sequence[Pyramid], primer: Primer) -> list[Track]:
    frames = looked_at(len(pictures), PRIMER_STEP)
    found = [primer.find(Canvas(pictures[frame]), _MOST_SIGHTINGS) for frame in frames]
    look = np.concatenate([np.full(len(sightings.scores), index) for index, sightings in enumerate(found)])
    poses = np.concatenate([sightings.poses for sightings in found])
    scores = np.concatenate([sightings.scores for sightings in found])

    def track(chain: np.ndarray) -> Track:
        return _smoothed(frames[look[chain]], poses[chain], scores[chain], len(pictures))

    boxes = from_poses(poses, primer.aspect)
    return linked(frames, look, boxes, scores - _WEAKEST, track, lambda track: from_poses(track.poses, primer.aspect))


def looked_at(frame_count: int, step: int) -> np.ndarray:
    """Frames about `step` apart, and at least two."""
    looks = max(round(frame_count / step), 2)
    return np.unique(((np.arange(looks) + 0.5) * frame_count / looks).astype(int))


def linked[Followed: _Spanning](
    frames: np.ndarray,
    look: np.ndarray,
    boxes: np.ndarray,
    evidence: np.ndarray,
    make: Callable[[np.ndarray], Followed],
    boxes_of: Callable[[Followed], np.ndarray],
    overlap: Callable[[np.ndarray, np.ndarray], np.ndarray] = containment,
    reach: np.ndarray | None = None,
) -> list[Followed]:
    """Make a track of each chain of sightings, best first. Sighting i is in frame `frames[look[i]]`.

    Sightings in consecutive looks may also be linked by the overlap of their `reach`, which are larger boxes.
    """
    tracks, reach = [], boxes if reach is None else reach
    crowd = np.zeros(len(frames), int)
    free = np.arange(len(look))
    while len(chain := _best_chain(look[free], boxes[free], reach[free], evidence[free])):
        chain = free[chain]
        tracks.append(track := make(chain))
        covered = np.isin(frames, track.frames)
        crowd += covered
        during = covered[look[free]]
        on_track = overlap(boxes[free], boxes_of(track)[(frames[look[free]] - track.frames.start) * during]) > 0.5
        free = free[~(during & on_track) & ~np.isin(free, chain) & (crowd[look[free]] < _MOST_TRACKS)]
    return tracks


def without_doubtful(tracks: list[Track]) -> list[Track]:
    """Where the primer is sure of some head, what it always doubts is furniture, and a third of a scan's work."""
    best = [track.confidence.max() for track in tracks]
    least = _DOUBTFUL if max(best, default=0) >= SURE_CONFIDENCE else -np.inf
    return [track for track, confidence in zip(tracks, best, strict=True) if confidence >= least]


def _best_chain(look: np.ndarray, boxes: np.ndarray, reach: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """The run of overlapping sightings with the most evidence, by dynamic programming; empty if none has any."""
    gaps = look[:, None] - look
    overlaps = iou(boxes[:, None], boxes)
    linkable = (gaps > 0) & (gaps <= _LONGEST_GAP) & (overlaps > 0.2)
    linkable |= (gaps == 1) & (iou(reach[:, None], reach) > 0.2)
    costs = np.where(linkable, 0.3 * (1 - overlaps) + 0.03 * (gaps - 1), np.inf)
    totals, previous = evidence.copy(), np.full(len(evidence), -1)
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
