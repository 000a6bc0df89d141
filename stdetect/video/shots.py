"""Split a film at its cuts, and long shots into stretches that are small enough to hold."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from stdetect.video.reader import RATE, Frame

_MOST_OWN = 12 * RATE
_LONGEST_GAP = RATE // 2  # slots without a frame that are still one shot
_BLACK = 6
_CUT_CHANGE = 0.45  # mean change of a thumbnail, in units of its contrast
_CUT_RATIO = 3.0  # and against the changes around it, which tells a cut from fast motion


@dataclass(frozen=True)
class Stretch:
    """Frames of one shot, one for every slot: where the film has none, the frame before is repeated.

    Stretches of a long shot overlap. `own` is the range of frames that no other stretch looks for keyframes in.
    """

    shot: int
    frames: list[Frame]
    own: range
    offset: tuple[int, int] = (0, 0)  # of the pixels within the whole picture, as x and y

    def without_bars(self) -> "Stretch":
        rows, columns = _picture_area(np.maximum.reduce([frame.pixels for frame in self.frames[:: RATE // 2]]))
        frames = [replace(frame, pixels=frame.pixels[rows, columns]) for frame in self.frames]
        return replace(self, frames=frames, offset=(columns.start, rows.start))


def stretches(frames: Iterable[Frame], lead: int, tail: int) -> Iterator[Stretch]:
    """Where the shot has them, `lead` and `tail` frames come before and after a stretch's own."""
    held: list[Frame] = []
    shot = first_own = 0
    for frame, is_cut in _marked_cuts(frames):
        if held and (is_cut or frame.slot - held[-1].slot > _LONGEST_GAP):
            yield Stretch(shot, held, range(first_own, len(held)))
            held, shot, first_own = [], shot + 1, 0
        elif len(held) >= lead + _MOST_OWN + tail:
            yield Stretch(shot, held, range(first_own, len(held) - tail))
            held, first_own = held[-tail - lead :], lead
        if held:
            held += [held[-1]] * (frame.slot - held[-1].slot - 1)
        held.append(frame)
    if held:
        yield Stretch(shot, held, range(first_own, len(held)))


def _marked_cuts(frames: Iterable[Frame]) -> Iterator[tuple[Frame, bool]]:
    """Each frame, and whether a shot begins with it. The verdict waits for the next two frames."""
    waiting: deque[Frame] = deque()
    changes = deque([0.0] * 5, maxlen=5)

    def judge() -> tuple[Frame, bool]:
        # The second largest of the neighbours, so that one other cut close by does not hide this one.
        usual = sorted(changes[i] for i in (0, 1, 3, 4))[2]
        return waiting.popleft(), changes[2] > max(_CUT_CHANGE, _CUT_RATIO * usual)

    before = None
    for frame in frames:
        thumbnail = cv2.resize(cv2.resize(frame.pixels, (128, 72)), (32, 18), interpolation=cv2.INTER_AREA)
        changes.append(0.0 if before is None else _change(before, thumbnail))
        before = thumbnail
        waiting.append(frame)
        if len(waiting) == 3:
            yield judge()
    changes.extend([0.0] * (2 - len(waiting)))
    while waiting:
        changes.append(0.0)
        yield judge()


def _change(before: np.ndarray, after: np.ndarray) -> float:
    area = _picture_area(np.maximum(before, after))
    before, after = (np.sqrt(thumbnail[area], dtype=np.float32) for thumbnail in (before, after))
    contrast = (cv2.meanStdDev(before)[1].item() + cv2.meanStdDev(after)[1].item()) / 2
    return cv2.norm(before, after, cv2.NORM_L1) / before.size / (contrast + 0.3)


def _picture_area(brightest: np.ndarray) -> tuple[slice, slice]:
    """Rows and columns between black bars. Bars come in pairs; one dark side is part of the picture."""
    if max(brightest[0, 0], brightest[-1, -1]) > _BLACK:
        return slice(0, None), slice(0, None)
    bars = []
    for axis in (1, 0):
        lit = brightest.mean(axis=axis) > _BLACK / 2
        bar = min(int(lit.argmax()), int(lit[::-1].argmax()))
        bars.append(bar if bar < 0.36 * len(lit) else 0)  # any wider, and it is a title or a lamp in the dark
    return slice(bars[0], -bars[0] or None), slice(bars[1], -bars[1] or None)
