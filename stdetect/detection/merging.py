"""Reduce overlapping candidates to one hit each."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from stdetect.boxes import containment
from stdetect.formats.hits import Hit

_CLOSEST_KEYFRAMES_S = 0.6
_SAME_TIME = 0.9  # shared time, as a share of the shorter hit
_SAME_PLACE = 0.4  # shared area, as a share of the smaller box


def peaks(scores: np.ndarray) -> np.ndarray:
    """Where scores are higher than the one before and no lower than the one after."""
    padded = np.concatenate([[-np.inf], scores, [-np.inf]])
    return np.flatnonzero((scores > padded[:-2]) & (scores >= padded[2:]))


def merge_hits(hits: Iterable[Hit]) -> list[Hit]:
    """Drop each hit of a shot that repeats a better one of the same action."""
    kept = []
    by_second: defaultdict[tuple[str, int], list[Hit]] = defaultdict(list)  # keeps hour-long shots linear
    for hit in sorted(hits, key=Hit.rank):
        seconds = range(int(hit.start_s - _CLOSEST_KEYFRAMES_S), int(hit.end_s) + 1)
        if not any(_repeats(hit, other) for second in seconds for other in by_second[hit.action, second]):
            kept.append(hit)
            for second in seconds:
                by_second[hit.action, second].append(hit)
    return kept


def _repeats(a: Hit, b: Hit) -> bool:
    shared_s = min(a.end_s, b.end_s) - max(a.start_s, b.start_s)
    same_time = shared_s > _SAME_TIME * min(a.end_s - a.start_s, b.end_s - b.start_s)
    close = abs(a.keyframe_s - b.keyframe_s) <= _CLOSEST_KEYFRAMES_S
    return (same_time or close) and bool(containment(np.array(a.box), np.array(b.box)) > _SAME_PLACE)
