"""Reduce overlapping candidates to one hit each."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from stdetect.boxes import containment
from stdetect.formats.hits import Hit

_CLOSEST_KEYFRAMES_S = 0.6
_SAME_TIME = 0.9  # shared time, as a share of the shorter hit
_SAME_PLACE = 0.4  # shared area, as a share of the smaller box


class Candidate(NamedTuple):
    hit: Hit
    shot: int
    crop: bytes  # for the verifier


def peaks(scores: np.ndarray) -> np.ndarray:
    """Where scores are higher than the one before and no lower than the one after."""
    padded = np.concatenate([[-np.inf], scores, [-np.inf]])
    return np.flatnonzero((scores > padded[:-2]) & (scores >= padded[2:]))


def merge_candidates(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Best first, and without any that repeats a better one in its shot. All are of one action and film."""
    kept = []
    by_second: defaultdict[tuple[int, int], list[Hit]] = defaultdict(list)  # keeps hour-long shots linear
    for candidate in sorted(candidates, key=lambda candidate: (-candidate.hit.score, candidate.hit.keyframe_s)):
        hit, shot, _ = candidate
        seconds = range(int(hit.start_s - _CLOSEST_KEYFRAMES_S), int(hit.end_s) + 1)
        if not any(_repeats(hit, other) for second in seconds for other in by_second[shot, second]):
            kept.append(candidate)
            for second in seconds:
                by_second[shot, second].append(hit)
    return kept


def same_place(a: Hit, b: Hit) -> bool:
    return bool(containment(np.array(a.box), np.array(b.box)) > _SAME_PLACE)


def _repeats(a: Hit, b: Hit) -> bool:
    shared_s = min(a.end_s, b.end_s) - max(a.start_s, b.start_s)
    same_time = shared_s > _SAME_TIME * min(a.end_s - a.start_s, b.end_s - b.start_s)
    close = abs(a.keyframe_s - b.keyframe_s) <= _CLOSEST_KEYFRAMES_S
    return (same_time or close) and same_place(a, b)
