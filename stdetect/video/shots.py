"""Split a film at its cuts, and long shots into stretches that are small enough to hold."""

import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, dropwhile
from typing import NamedTuple

import cv2
import numpy as np

from stdetect.video.pictures import CHROMA_STEP
from stdetect.video.reader import RATE, Frame, Video

_MOST_OWN = 12 * RATE
_LONGEST_GAP = RATE // 2  # slots without a frame that are still one shot
_BLACK = 6
_CUT_CHANGE = 0.45  # mean change of a thumbnail, in units of its contrast
_CUT_RATIO = 3.0  # and against the changes around it, which tells a cut from fast motion
RUN_UP_S = 2  # decoded before a bookmark, for finding cuts to settle


class Bookmark(NamedTuple):
    """Where a stretch starts, and enough of what came before to carry on from there."""

    slot: int
    shot: int
    first_own: int
    checksum: int  # of its first frame


@dataclass(frozen=True)
class Stretch:
    """Frames of one shot, one for every slot: where the film has none, the frame before is repeated.

    Stretches of a long shot overlap. `own` is the range of frames that no other stretch looks for keyframes in.
    """

    shot: int
    frames: list[Frame]
    own: range
    offset: tuple[int, int] = (0, 0)  # of the pixels within the whole picture, as x and y

    @property
    def start_s(self) -> float:
        return self.frames[self.own.start].time_s

    @property
    def starts_shot(self) -> bool:
        return not self.own.start

    def bookmark(self) -> Bookmark:
        return Bookmark(self.frames[0].slot, self.shot, self.own.start, _checksum(self.frames[0]))

    def without_bars(self) -> Stretch:
        rows, columns = _picture_area(np.maximum.reduce([frame.pixels for frame in self.frames[:: RATE // 2]]))
        coarse = tuple(
            slice(side.start // CHROMA_STEP, -(side.start // CHROMA_STEP) or None) for side in (rows, columns)
        )
        frames = [replace(f, pixels=f.pixels[rows, columns], chroma=f.chroma[coarse]) for f in self.frames]
        return replace(self, frames=frames, offset=(columns.start, rows.start))


def stretches(frames: Iterable[Frame], lead: int, tail: int, start: Bookmark | None = None) -> Iterator[Stretch]:
    """Where the shot has them, `lead` and `tail` frames come before and after a stretch's own."""
    held: list[Frame] = []
    first_slot, shot, first_own = start[:3] if start else (0, 0, 0)
    for frame, is_cut in dropwhile(lambda marked: marked[0].slot < first_slot, _filled(_marked_cuts(frames))):
        if held and is_cut:
            yield Stretch(shot, held, range(first_own, len(held)))
            held, shot, first_own = [], shot + 1, 0
        elif len(held) >= lead + _MOST_OWN + tail:
            yield Stretch(shot, held, range(first_own, len(held) - tail))
            held, first_own = held[-tail - lead :], lead
        held.append(frame)
    if held:
        yield Stretch(shot, held, range(first_own, len(held)))


def resumed_stretches(video: Video, lead: int, tail: int, start: Bookmark) -> Iterator[Stretch] | None:
    """The stretches from `start` on, with little decoded before it. None if that gives this film other pictures."""
    rest = stretches(video.frames(skip_to_s=start.slot / RATE - RUN_UP_S), lead, tail, start)
    first = next(rest, None)
    return chain([first], rest) if first and first.bookmark() == start else None


def _checksum(frame: Frame) -> int:
    return zlib.crc32(frame.pixels.data, round(frame.time_s * 1000))


def _filled(marked: Iterable[tuple[Frame, bool]]) -> Iterator[tuple[Frame, bool]]:
    """Repeat frames to fill short gaps, and take long ones for cuts."""
    before = None
    for frame, is_cut in marked:
        is_cut = is_cut or before is None or frame.slot - before.slot > _LONGEST_GAP
        if before and not is_cut:
            yield from ((replace(before, slot=slot), False) for slot in range(before.slot + 1, frame.slot))
        yield frame, is_cut
        before = frame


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
