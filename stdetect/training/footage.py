"""Walk a labelled video stretch by stretch, with its events placed on each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from stdetect.detection.windows import LONGEST_EXTENT
from stdetect.formats.annotations import Event, LabelledVideo, check_on_picture
from stdetect.index.timing import EventTimes, listing_of
from stdetect.video.reader import RATE, Video
from stdetect.video.shots import Stretch, stretches

_FAR_S = 30  # between two events, past which the film is skipped and not decoded
_RUN_UP_S = 8  # decoded before an event, for its context and for tracks to settle


@dataclass(frozen=True)
class PlacedEvent:
    """An event in a stretch's frames and pixels. Its ends may lie outside the stretch; `end` is exclusive."""

    event: Event
    start: int
    keyframe: int
    end: int
    box: np.ndarray
    boxes: np.ndarray  # rows of frame and box; only that of the keyframe if the actor was not followed
    is_example: bool  # not difficult, and with its keyframe among this stretch's own frames


def labelled_stretches(
    labelled: LabelledVideo, times: EventTimes, on_problem: Callable[[str], object]
) -> Iterator[tuple[Stretch, list[PlacedEvent]]]:
    """All stretches of a completely labelled video; of any other, only those in which something is labelled."""
    problems: dict[str, None] = {}
    for from_s, to_s in _passages(labelled, times):
        with Video(labelled.path) as video:
            yield from _placed_between(video, from_s, to_s, labelled, times)
        problems |= dict.fromkeys(video.problems)
    for problem in problems:
        on_problem(f"{labelled.path}: {problem}")


def _passages(labelled: LabelledVideo, times: EventTimes) -> list[list[float]]:
    """From and to when the video must be decoded."""
    if labelled.complete:
        return [[0, np.inf]]
    passages: list[list[float]] = []
    for start_s, _, end_s in sorted(times):
        if start_s > (passages[-1][1] if passages else 0) + _FAR_S:
            passages.append([start_s - _RUN_UP_S, end_s])
        elif passages:
            passages[-1][1] = max(passages[-1][1], end_s)
        else:
            passages.append([0, end_s])
    if passages and passages[-1][0] and not listing_of(labelled.path).can_skip:
        return [[0, passages[-1][1]]]
    return passages


def _placed_between(
    video: Video, from_s: float, to_s: float, labelled: LabelledVideo, times: EventTimes
) -> Iterator[tuple[Stretch, list[PlacedEvent]]]:
    waiting = {index: its for index, its in enumerate(times) if from_s <= its[0] <= to_s}
    within = waiting.copy()
    for whole in stretches(video.frames(skip_to_s=from_s), *LONGEST_EXTENT):
        first_s, end_s = whole.frames[0].time_s, whole.frames[-1].end_s
        if first_s > to_s + 1 / RATE:
            return
        near = [i for i, (start, _, end) in within.items() if start < end_s + 1 / RATE and end > first_s - 1 / RATE]
        if not near and not labelled.complete:
            continue
        stretch, placed = whole.without_bars(), []
        for index in near:
            event = labelled.events[index]
            check_on_picture(event.box, video.converter.shown_size, event.where)
            # An event goes to the first frame sampled at or after it, so one that starts at a cut keeps its shot.
            frames = np.searchsorted([frame.time_s for frame in stretch.frames], np.subtract(times[index], 0.002))
            start, keyframe, end = frames.tolist()
            if keyframe == len(stretch.frames) and start < keyframe:
                keyframe -= 1
            owned = keyframe in stretch.own and waiting.pop(index, None) is not None
            box = np.multiply(event.box, video.converter.shrink) - stretch.offset * 2
            boxes = np.array(event.boxes or [(0, *event.box)], float)
            boxes[:, 1:] = boxes[:, 1:] * video.converter.shrink - stretch.offset * 2
            shown_s = np.interp(boxes[:, 0], (event.first_frame, event.last_frame + 1), times[index][::2])
            boxes[:, 0] = (shown_s - first_s) * RATE
            is_example = owned and not event.difficult
            placed.append(PlacedEvent(event, start, keyframe, max(end, keyframe + 1), box, boxes, is_example))
        yield stretch, placed
