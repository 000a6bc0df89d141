"""Score spans along people's tubes, and grow the best ones into hits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stdetect.bodies.model import BodyModel
from stdetect.bodies.motion import describe
from stdetect.boxes import iou
from stdetect.detection.merging import Candidate
from stdetect.detection.tubes import Tube, to_ms
from stdetect.formats.hits import Hit

_PLATEAU = 1.5  # a hit runs on for as long as its log-odds stay within this of their peak
_SAME_PERSON = 0.4  # IoU
_MOST_SHARED = 0.3  # of its time, that a weaker hit may share with a better one


class Span(NamedTuple):
    log_odds: float
    shot: int
    boxes: np.ndarray  # rows of time and box
    end_s: float

    @property
    def start_s(self) -> float:
        return self.boxes[0, 0]


def spans_within(frames: range, length: int) -> list[range]:
    """Spans that cover those frames and overlap by at least half."""
    last = max(len(frames) - length, 0)
    starts = np.linspace(0, last, -(-2 * last // length) + 1).round().astype(int).tolist()
    return [frames[start : start + length] for start in starts]


def scored_spans(
    tube: Tube, models: Sequence[BodyModel], vectors: Mapping[bytes, np.ndarray] | None
) -> Iterator[tuple[str, Span]]:
    """By action. `vectors` are those of the crops, or None for motion alone."""
    rows = np.column_stack([tube.times_s[:, 0], tube.boxes])
    for length in {model.span for model in models}:
        spans = spans_within(range(tube.own.start, min(tube.own.stop + length // 2, len(rows))), length)
        motion = describe(tube.flow, tube.boxes, spans)
        confidence = np.array([tube.confidence[span.start : span.stop].mean() for span in spans])
        # A person who is in view for a moment shows too little of any action.
        confidence += 2 * np.log(np.minimum(np.array([len(span) for span in spans]) / (0.7 * length), 1))
        looks = None if vectors is None else _looks(tube, spans, vectors)
        for model in (model for model in models if model.span == length):
            verified = looks is not None and model.head
            scores = confidence + (verified.log_odds(motion, looks) if verified else model.alone.log_odds(motion, None))
            for span, score in zip(spans, scores.tolist(), strict=True):
                yield model.action, Span(score, tube.shot, rows[span.start : span.stop], tube.times_s[span[-1], 1])


def _looks(tube: Tube, spans: Sequence[range], vectors: Mapping[bytes, np.ndarray]) -> np.ndarray:
    """The mean vector of the crops in each span, or of the nearest."""
    distances = np.array([(tube.crop_frames - (span[0] + span[-1]) / 2) / (len(span) / 2 + 1) for span in spans])
    weights = (1 / (1 + distances**4)).astype(np.float32)
    return weights / weights.sum(axis=1, keepdims=True) @ np.array([vectors[crop].ravel() for crop in tube.crops])


@dataclass(eq=False)
class _Run:
    """Spans that make one hit, the best first."""

    spans: list[Span]
    joined: _Run | None = None

    def root(self) -> _Run:
        run = self
        while run.joined:
            run = run.joined
        return run


def grown(spans: Iterable[Span], action: str) -> list[Candidate]:
    """Best first, and scored in log-odds. A span joins the hits that it touches, unless it is much weaker."""
    runs: list[_Run] = []
    by_second: defaultdict[tuple[int, int], list[tuple[Span, _Run]]] = defaultdict(list)
    for span in sorted(spans, key=lambda span: (-span.log_odds, span.start_s)):
        seconds = [(span.shot, second) for second in range(int(span.start_s), int(span.end_s + 0.1) + 1)]
        near = {id(other): (other, run.root()) for second in seconds for other, run in by_second[second]}.values()
        touching = [(_shared(span, other), run) for other, run in near if _touch(span, other)]
        level = {run: None for _, run in touching if run.spans[0].log_odds - span.log_odds <= _PLATEAU}
        if any(shared > _MOST_SHARED and run not in level for shared, run in touching):
            continue
        if not level:
            runs.append(_Run([]))
        best, *others = sorted(level, key=lambda run: -run.spans[0].log_odds) or runs[-1:]
        for other in others:
            other.joined = best
            best.spans += other.spans
        best.spans.append(span)
        for second in seconds:
            by_second[second].append((span, best))
    return [Candidate(_hit(run.spans, action), run.spans[0].shot, b"") for run in runs if not run.joined]


def _shared(span: Span, other: Span) -> float:
    return (min(span.end_s, other.end_s) - max(span.start_s, other.start_s)) / max(span.end_s - span.start_s, 1e-3)


def _touch(a: Span, b: Span) -> bool:
    if (time_s := max(a.start_s, b.start_s)) > min(a.end_s, b.end_s) + 0.1:
        return False
    boxes = (span.boxes[np.abs(span.boxes[:, 0] - time_s).argmin(), 1:] for span in (a, b))
    return bool(iou(*boxes) > _SAME_PERSON)


def _hit(spans: list[Span], action: str) -> Hit:
    rows = np.concatenate([span.boxes for span in spans])
    rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
    keyframe_s, *box = spans[0].boxes[len(spans[0].boxes) // 2].tolist()
    x0, y0, x1, y1 = np.append(np.floor(box[:2]), np.ceil(box[2:])).astype(int).tolist()
    times = to_ms(rows[0, 0]), to_ms(keyframe_s), to_ms(max(span.end_s for span in spans) - 0.001)
    return Hit("", action, spans[0].log_odds, *times, (x0, y0, x1, y1), box_kind="body", boxes=rows)
