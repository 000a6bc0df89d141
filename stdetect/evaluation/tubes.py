"""Frame AP and video AP, for events that have a box in every frame."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from stdetect.boxes import interpolated, iou
from stdetect.evaluation.scoring import Curve, Truth
from stdetect.formats.hits import FrameTimes, Hit, frames_within

FRAME_IOU = 0.5
VIDEO_IOUS = (0.2, 0.5)


def by_frame(hits: Sequence[Hit], truths: Sequence[Truth], frame_times: FrameTimes) -> Curve:
    """A hit is a detection in each of its frames, right if its box fits a true one there that is not yet taken."""
    frames = [_frames(truth, frame_times) for truth in truths]
    taken = [np.zeros(len(its), bool) for its in frames]
    verdicts: list[bool] = []
    for own, overlaps in _overlaps(hits, truths, frame_times):
        right, counts = np.zeros(len(own), bool), np.ones(len(own), bool)
        best = np.max([np.full(len(own), FRAME_IOU), *overlaps.values()], axis=0)
        for index, overlap in overlaps.items():
            fitting = np.flatnonzero((overlap == best) & ~right)
            if truths[index].difficult:
                counts[fitting] = False
            else:
                places = fitting + own.start - frames[index].start
                right[fitting], taken[index][places] = ~taken[index][places], True
        verdicts += right[counts | right].tolist()
    return Curve(tuple(verdicts), sum(len(its) for its, t in zip(frames, truths, strict=True) if not t.difficult))


def by_tube(hits: Sequence[Hit], truths: Sequence[Truth], frame_times: FrameTimes, least: float) -> Curve:
    """A hit is right if its IoU in time with an event, times the mean IoU of their boxes then, is at least `least`."""
    found: set[int] = set()
    verdicts = []
    for own, overlaps in _overlaps(hits, truths, frame_times):
        fits = {}
        for index in overlaps.keys() - found:
            its = _frames(truths[index], frame_times)
            fits[index] = overlaps[index].sum() / (max(own.stop, its.stop) - min(own.start, its.start))
        best = max(sorted(fits), key=fits.__getitem__, default=None)
        if best is None or fits[best] < least:
            verdicts.append(False)
        elif not truths[best].difficult:
            found.add(best)
            verdicts.append(True)
    return Curve(tuple(verdicts), sum(not truth.difficult for truth in truths))


def _frames(span: Hit | Truth, frame_times: FrameTimes) -> range:
    return frames_within(span.start_s, span.end_s, frame_times[span.video])


def _overlaps(
    hits: Sequence[Hit], truths: Sequence[Truth], frame_times: FrameTimes
) -> Iterator[tuple[range, dict[int, np.ndarray]]]:
    """For each hit, best first: its frames, and its IoU in each of them with every event that it meets."""
    by_video = defaultdict(list)
    for index, truth in enumerate(truths):
        by_video[truth.video].append((index, _frames(truth, frame_times)))
    for hit in sorted(hits, key=Hit.rank):
        own, overlaps = _frames(hit, frame_times), {}
        for index, its in by_video[hit.video]:
            if (shared := np.arange(max(own.start, its.start), min(own.stop, its.stop))).size:
                true = interpolated(np.array(truths[index].boxes), shared)
                overlaps[index] = np.zeros(len(own))
                overlaps[index][shared - own.start] = iou(hit.boxes_at(frame_times[hit.video][shared]), true)
        yield own, overlaps
