"""Match the hits of one action to its events, and measure precision and recall."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from stdetect.boxes import area, intersection
from stdetect.formats.annotations import Box
from stdetect.formats.hits import Hit

SLACK_S = 0.25
LEAST_VOLUME_IOU = 0.2


@dataclass(frozen=True)
class Truth:
    """An event in seconds. `video` is spelled as in the hits, and `end_s` is exclusive."""

    video: str
    action: str
    start_s: float
    keyframe_s: float
    end_s: float
    box: Box
    difficult: bool
    boxes: tuple[tuple[float, ...], ...] = ()  # rows of frame and box, if the actor was followed


@dataclass(frozen=True)
class Curve:
    """The verdicts on the hits that count, best hit first, and how many events there were to find."""

    right: tuple[bool, ...]
    events: int
    # The hits that `right` judges, each with the event that it found.
    judged: tuple[tuple[Hit, Truth | None], ...] = field(default=(), compare=False, repr=False)

    @property
    def precision(self) -> np.ndarray:
        return np.cumsum(self.right) / np.arange(1, len(self.right) + 1)

    @property
    def recall(self) -> np.ndarray:
        return np.cumsum(self.right) / self.events

    @property
    def average_precision(self) -> float:
        """Not interpolated. An event that is never found adds a precision of 0."""
        return float(self.precision @ np.array(self.right, float)) / self.events

    def at(self, top: int) -> tuple[float, float]:
        """Precision and recall of the best `top` hits."""
        right = self.right[:top]
        return sum(right) / max(len(right), 1), sum(right) / self.events


def by_moment(hits: Sequence[Hit], truths: Sequence[Truth]) -> Curve:
    """A hit is right if its keyframe is within an event, give or take SLACK_S. Repeats are passed over."""
    return _curve(hits, truths, _moment_fit, repeats_are_false=False)


def by_cuboid(hits: Sequence[Hit], truths: Sequence[Truth]) -> Curve:
    """A hit is right if its volume in space and time overlaps an event's. Repeats are false alarms."""
    return _curve(hits, truths, _cuboid_fit, repeats_are_false=True)


def _moment_fit(hit: Hit, truth: Truth) -> float:
    last_s = truth.end_s - 1e-3
    return SLACK_S - max(truth.start_s - hit.keyframe_s, hit.keyframe_s - last_s, 0)


def _cuboid_fit(hit: Hit, truth: Truth) -> float:
    shared_s = min(hit.end_s, truth.end_s) - max(hit.start_s, truth.start_s)
    if hit.box is None or shared_s <= 0:
        return 0
    found, true = np.array(hit.box), np.array(truth.box)
    shared = intersection(found, true) * shared_s
    both = area(found) * (hit.end_s - hit.start_s) + area(true) * (truth.end_s - truth.start_s)
    return float(shared / (both - shared)) - LEAST_VOLUME_IOU


def _curve(
    hits: Sequence[Hit], truths: Sequence[Truth], fit: Callable[[Hit, Truth], float], *, repeats_are_false: bool
) -> Curve:
    nearby = defaultdict(list)  # by video and minute, so that a long film does not cost hits times events
    for index, truth in enumerate(truths):
        for minute in _minutes(truth.start_s - SLACK_S, truth.end_s + SLACK_S):
            nearby[truth.video, minute].append(index)
    last_s = max(truth.end_s for truth in truths) + SLACK_S
    found: set[int] = set()
    judged: list[tuple[Hit, Truth | None]] = []
    for hit in sorted(hits, key=Hit.rank):
        minutes = _minutes(max(min(hit.start_s, hit.keyframe_s), -60), min(max(hit.end_s, hit.keyframe_s), last_s))
        fits = {index: fit(hit, truths[index]) for minute in minutes for index in nearby.get((hit.video, minute), ())}
        best = max(fits.values(), default=0)
        matches = sorted(index for index, value in fits.items() if value == best > 0)
        fresh = [index for index in matches if index not in found and not truths[index].difficult]
        if fresh:
            found.add(fresh[0])
            judged.append((hit, truths[fresh[0]]))
        elif not matches or (repeats_are_false and not any(truths[index].difficult for index in matches)):
            judged.append((hit, None))
    right = tuple(truth is not None for _, truth in judged)
    return Curve(right, sum(not truth.difficult for truth in truths), tuple(judged))


def _minutes(start_s: float, end_s: float) -> range:
    return range(int(start_s // 60), int(end_s // 60) + 1)
