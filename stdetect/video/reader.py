"""One forward pass over a film, giving upright frames at a fixed rate."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import av
import numpy as np

from stdetect.errors import InputError
from stdetect.video.listing import CLOCK_RESET_S
from stdetect.video.pictures import Converter
from stdetect.video.source import PIXEL_LIMIT_TEXT, Source

RATE = 12  # frames analysed per second of film
_HDR_TRANSFERS = {16, 18}
_EARLY_END_S = 0.5
_MOST_REORDERED = 32


@dataclass(frozen=True, slots=True)
class Frame:
    """The picture that stands for the 1/RATE s numbered `slot`. It is shown from `time_s` to `end_s`."""

    pixels: np.ndarray  # grey
    chroma: np.ndarray
    slot: int
    time_s: float
    end_s: float


def _slot(seconds: float) -> int:
    # Containers round times to a millisecond, which must not push a frame into the slot before.
    return math.floor((seconds + 0.002) * RATE)


class Video(Source):
    """A film that is decoded once, from its start."""

    converter: Converter  # from the first frame on

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.read_s = 0.0
        self.is_hdr = False
        self._damage: list[list[float]] = []
        self._early_end: list[str] = []
        self._every_frame = False

    @property
    def can_skip(self) -> bool:
        """Whether `frames` can start late without decoding what comes before."""
        return self.has_pts

    @property
    def is_damaged(self) -> bool:
        """As far as it has been read."""
        return bool(self._damage)

    def frames(self, skip_to_s: float = 0) -> Iterator[Frame]:
        """Yield at most one frame per slot, in order. Slow or damaged video leaves slots out.

        Frames before `skip_to_s` may be left out too, undecoded.
        """
        last_slot = -1
        for picture, time_s, end_s in self._timed(skip_to_s):
            if (slot := _slot(time_s)) > last_slot:
                last_slot = slot
                yield Frame(self.converter.grey(picture), self.converter.chroma(picture), slot, time_s, end_s)

    def pictures(self, *, colour: bool = False) -> Iterator[tuple[np.ndarray, float]]:
        """Every frame, grey or RGB, and its time, in place of `frames()`."""
        self._every_frame = True
        for picture, time_s, _ in self._timed(0):
            yield (self.converter.rgb if colour else self.converter.grey)(picture), time_s

    def first_frame(self) -> av.VideoFrame:
        """As decoded, in place of `frames()`."""
        return next(self._timed(0))[0]

    def _timed(self, skip_to_s: float) -> Iterator[tuple[av.VideoFrame, float, float]]:
        origin_s: float | None = None
        time_s = -1 / self.fps
        for picture in self._decoded(skip_to_s):
            if (stamp_s := self.stamp_s(picture)) is None:
                time_s += 1 / self.fps
            elif origin_s is None or stamp_s - origin_s < time_s - CLOCK_RESET_S:
                # The first frame, or a clock that starts again, as in files joined end to end.
                time_s += 1 / self.fps
                origin_s = stamp_s - time_s
            elif stamp_s - origin_s < time_s:
                continue  # out of order after damage; taking it for a new clock would shift every later time
            else:
                time_s = stamp_s - origin_s
            if not self.read_s:
                self.converter = Converter(picture, self.pixel_aspect)
                self.is_hdr = picture.color_trc in _HDR_TRANSFERS
            if picture.is_corrupt:
                self._note_damage()
            self.read_s = time_s + (picture.duration * self.tick_s or 1 / self.fps)
            yield picture, time_s, self.read_s
        if not self.read_s:
            hint = "" if self.codec.width else f"; the limit is {PIXEL_LIMIT_TEXT}"
            raise InputError(f"{self.path}: not one frame of its video can be decoded{hint}")
        self._note_end()

    def _decoded(self, skip_to_s: float) -> Iterator[av.VideoFrame]:
        codec = self.codec
        # More threads than a small machine has cores: skipped frames leave theirs idle. Each holds a frame, though.
        codec.thread_count = 8 if codec.width * codec.height <= 2048 * 1152 else 4
        first_pts: int | None = None
        filled: dict[int, None] = {}
        for packet in self._packets_from(skip_to_s) if skip_to_s > 0 and self.has_pts else self.packets():
            if self.has_pts and packet is not None and packet.pts is not None and not packet.is_discard:
                # One frame a slot is enough, so the rest are decoded only if other frames refer to them.
                first_pts = packet.pts if first_pts is None else first_pts
                slot = _slot((packet.pts - first_pts) * self.tick_s)
                codec.skip_frame = "NONREF" if slot in filled and not self._every_frame else "DEFAULT"
                filled[slot] = None
                if len(filled) > RATE:
                    del filled[next(iter(filled))]
            try:
                yield from codec.decode(packet)
            except av.FFmpegError:
                self._note_damage()

    def _packets_from(self, time_s: float) -> Iterator[av.Packet | None]:
        """The first few, which fix the clock and the size, then those from the last keyframe before `time_s`."""
        packets = self.packets()
        first_pts = None
        for packet in packets:
            yield packet
            if first_pts is None and packet is not None and not packet.is_discard:
                first_pts = packet.pts
            if self.read_s:
                break
        if time_s > self.read_s + CLOCK_RESET_S:
            self.jump_before((first_pts or 0) * self.tick_s + time_s)
        held: list[av.Packet | None] = []
        key_pts = None
        for packet in packets:
            held.append(packet)
            if packet is None or packet.pts is None or (packet.pts - (first_pts or 0)) * self.tick_s > time_s:
                break
            if packet.is_keyframe:
                held, key_pts = [packet], packet.pts
        rest = chain(held, packets)
        if key_pts is None:
            yield from rest
            return
        self.codec.flush_buffers()
        for number, packet in enumerate(rest):
            # Frames that follow a keyframe but are shown before it refer to what was skipped.
            if number > _MOST_REORDERED or packet is None or packet.pts is None or packet.pts >= key_pts:
                yield packet

    def _note_damage(self) -> None:
        if self._damage and self.read_s - self._damage[-1][1] < 2:
            self._damage[-1][1] = self.read_s
        else:
            self._damage.append([self.read_s, self.read_s])

    @property
    def problems(self) -> list[str]:
        """What could not be read, so far."""
        problems = ["HDR video is read without tone mapping, which may cost hits"] * self.is_hdr
        if self._damage:
            places = ", ".join(f"{start:.1f} s" for start, _ in self._damage[:5])
            more = f" and {len(self._damage) - 5} more places" if len(self._damage) > 5 else ""
            problems.append(f"damaged frames skipped near {places}{more}")
        return problems + self._early_end

    def _note_end(self) -> None:
        # A length that is the whole file's may be that of its sound, which can outlast the picture.
        reached_s = self.read_s if self.stream.duration else max(self.read_s, self._file_end_s)
        if (promised_s := self.promised_s) and promised_s - reached_s > _EARLY_END_S:
            self._early_end = [f"the picture ends at {self.read_s:.1f} s of {promised_s:.1f} s; the rest was skipped"]


def fingerprint(path: Path) -> str:
    """Tells one video file from another, whatever its name, without reading all of it."""
    with path.open("rb") as file:
        return hashlib.sha256(file.read(2**20) + str(path.stat().st_size).encode()).hexdigest()[:16]
