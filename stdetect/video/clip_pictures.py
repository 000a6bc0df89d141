"""Every picture of chosen stretches of a film, at full size, on the clock that scans use."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, groupby
from typing import NamedTuple

import av
from av.filter import Graph

from stdetect.video.clip_film import SLACK_S, Film
from stdetect.video.reader import Video
from stdetect.video.source import is_indexed

_LEAD_FRAMES = 16  # a keyframe may be stored this far ahead of where it is shown
FAR_S = 30  # from here on, a jump is quicker than reading the packets


class Clock(NamedTuple):
    """Turns the film's seconds into the file's timestamps, which the sound shares."""

    restarts: int  # how often the timestamps have started again so far
    origin_s: float


class Picture(NamedTuple):
    frame: av.VideoFrame
    time_s: float
    clock: Clock


class PictureReader(Video):
    """Goes forward only. It may jump to the first stretch; after that it passes over packets, undecoded."""

    def __init__(self, film: Film) -> None:
        super().__init__(film.path)
        self._may_skip = not film.clock_restarts
        self.can_jump = self._may_skip and is_indexed(self.container)
        self._wanted_s = 0.0
        self._origin_s: float | None = None
        self._pictures = self._clocked()
        self._next: Picture | None = None

    def between(self, start_s: float, end_s: float) -> Iterator[Picture]:
        self._wanted_s = start_s
        self._next = self._next or next(self._pictures, None)
        while (picture := self._next) and picture.time_s < end_s - SLACK_S:
            if picture.time_s >= start_s - SLACK_S:
                yield picture
            self._next = next(self._pictures, None)

    def _clocked(self) -> Iterator[Picture]:
        restarts = 0
        for frame, time_s, _ in self._timed(0):
            if (stamp_s := self.stamp_s(frame)) is not None:
                if self._origin_s is None:
                    self._origin_s = stamp_s - time_s
                elif stamp_s - time_s < self._origin_s - 1:
                    restarts, self._origin_s = restarts + 1, stamp_s - time_s
            # AVI's tracks all start at zero; a picture's stamp there also counts the decoder's delay.
            yield Picture(frame, time_s, Clock(restarts, (self.has_pts and self._origin_s) or 0))

    def _decoded(self, skip_to_s: float) -> Iterator[av.VideoFrame]:
        codec = self.codec
        held: list[av.Packet] = []  # since the last keyframe
        skipped, may_jump = False, self._wanted_s > FAR_S
        for packet in self.packets():
            if packet is not None and self._is_early(packet):
                if packet.is_keyframe and held:
                    held, skipped = [], True
                held.append(packet)
                # Later on, a jump could land behind what was shown, which would pass for a clock that starts again.
                if may_jump and self._origin_s is not None:
                    may_jump = False
                    self.jump_before(self._origin_s + self._wanted_s - _LEAD_FRAMES / self.fps)
                continue
            if skipped:
                codec.flush_buffers()
            for needed in (*held, packet):
                codec.skip_frame = "NONREF" if self.can_jump and needed is not packet else "DEFAULT"
                with suppress(av.FFmpegError):  # frames lost to damage are missed, and reported, by count
                    yield from codec.decode(needed)
            held, skipped = [], False

    def _is_early(self, packet: av.Packet) -> bool:
        if not self._may_skip or self._origin_s is None or (stamp_s := self.stamp_s(packet)) is None:
            return False
        return stamp_s - self._origin_s < self._wanted_s - _LEAD_FRAMES / self.fps


def deinterlaced(pictures: Iterable[Picture]) -> Iterator[Picture]:
    """Combing would survive as part of the picture once that is scaled or encoded as progressive."""

    def kind(picture: Picture) -> tuple[bool, int, int, str]:
        return picture.frame.interlaced_frame, picture.frame.width, picture.frame.height, picture.frame.format.name

    for (interlaced, width, height, pixels), run in groupby(pictures, kind):
        if not interlaced:
            yield from run
            continue
        graph = Graph()
        source = graph.add_buffer(width=width, height=height, format=av.VideoFormat(pixels), time_base=Fraction(1, 25))
        graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")).configure()
        waiting: deque[Picture] = deque()
        for picture in chain(run, [None]):
            if picture:
                waiting.append(picture)
            graph.vpush(picture.frame if picture else None)
            with suppress(av.BlockingIOError, av.EOFError):
                while waiting:
                    frame = graph.vpull()
                    yield waiting.popleft()._replace(frame=frame)
