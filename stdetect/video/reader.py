"""One forward pass over a film, giving upright frames at a fixed rate."""

import hashlib
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import av
import numpy as np

from stdetect.errors import InputError
from stdetect.video.pictures import Converter

RATE = 12  # frames analysed per second of film
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg shows text files as video
_HDR_TRANSFERS = {16, 18}
_EARLY_END_S = 0.5
_CLOCK_RESET_S = 2.0
_MOST_REORDERED = 32
_INDEXED_FORMATS = ("mov", "matroska")  # in which a seek lands before its target
# Above 8K, any slow-motion camera and a day's recording. Past them a header is wrong, or memory would run out.
_MOST_PIXELS, _MOST_FPS, _LONGEST_H = 8192 * 4608, 1000, 48
_PIXEL_LIMIT = {"max_pixels": str(_MOST_PIXELS)}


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


class Video:
    """An open film. `problems` says, after `frames()` ends, what could not be read."""

    converter: Converter  # from the first frame on

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problems: list[str] = []
        self.read_s = 0.0
        self._container = _open(path)
        films = [
            stream
            for stream in self._container.streams.video
            if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic
        ]
        if not films:
            self._container.close()
            raise InputError(f"{path}: holds no video that can be decoded")
        best = self._container.streams.best("video")
        self._stream = next((stream for stream in films if stream is best), films[0])
        self.fps = float(self._stream.guessed_rate or self._stream.average_rate or 25)
        self._tick_s = float(self._stream.time_base or 1 / self.fps)
        # AVI stores no presentation times: with B-frames FFmpeg invents them, out of order.
        self._has_pts = self._container.format.name != "avi"
        self._damage: list[list[float]] = []
        self._file_end_s = 0.0
        self._every_frame = False
        if excess := self._excess():
            self._container.close()
            raise InputError(f"{path}: {excess}")

    def _excess(self) -> str | None:
        codec = self._stream.codec_context
        codec.options = dict(_PIXEL_LIMIT)  # for frames that grow later on
        if max(float(self._stream.sample_aspect_ratio or 1), 1) * codec.width * codec.height > _MOST_PIXELS:
            return f"its frames are over the limit of {_MOST_PIXELS / 1e6:.0f} megapixels"
        if float(self._stream.average_rate or 0) > _MOST_FPS:
            return f"has over {_MOST_FPS} frames a second, the limit"
        if (self.promised_s or 0) > _LONGEST_H * 3600:
            return f"lasts over {_LONGEST_H} hours, the limit; split it"
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    @property
    def promised_s(self) -> float | None:
        """The length that the header claims, if any."""
        if self._stream.duration:
            return self._stream.duration * self._tick_s
        return self._container.duration / av.time_base if self._container.duration else None

    @property
    def can_skip(self) -> bool:
        """Whether `frames` can start late without decoding what comes before."""
        return self._has_pts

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

    def frame_times(self) -> np.ndarray:
        """When each stored frame is shown, and last when the film ends: what frame numbers in labels mean.

        This reads packets without decoding them, in place of `frames()`.
        """
        shown = (packet for packet in self._packets() if packet is not None and not packet.is_discard)
        stamps = np.array([packet.pts if self._has_pts else packet.dts for packet in shown], float)
        if not len(stamps):
            raise InputError(f"{self.path}: its video has no frames")
        steps = np.nan_to_num(np.diff(stamps) * self._tick_s, nan=1 / self.fps)
        steps[steps < -_CLOCK_RESET_S] = 1 / self.fps
        times = np.sort(np.cumsum([0, *steps]))  # packets come in decoding order
        return np.append(times, times[-1] + 1 / self.fps) - times[0]

    def _timed(self, skip_to_s: float) -> Iterator[tuple[av.VideoFrame, float, float]]:
        origin_s: float | None = None
        time_s = -1 / self.fps
        for picture in self._decoded(skip_to_s):
            stamp = picture.pts if self._has_pts else picture.dts
            if stamp is None:
                time_s += 1 / self.fps
            elif origin_s is None or stamp * self._tick_s - origin_s < time_s - _CLOCK_RESET_S:
                # The first frame, or a clock that starts again, as in files joined end to end.
                time_s += 1 / self.fps
                origin_s = stamp * self._tick_s - time_s
            elif stamp * self._tick_s - origin_s < time_s:
                continue  # out of order after damage; taking it for a new clock would shift every later time
            else:
                time_s = stamp * self._tick_s - origin_s
            if not self.read_s:
                self._note_first(picture)
            if picture.is_corrupt:
                self._note_damage()
            self.read_s = time_s + (picture.duration * self._tick_s or 1 / self.fps)
            yield picture, time_s, self.read_s
        if not self.read_s:
            hint = "" if self._stream.codec_context.width else f"; the limit is {_MOST_PIXELS / 1e6:.0f} megapixels"
            raise InputError(f"{self.path}: not one frame of its video can be decoded{hint}")
        self._report_damage()

    def _decoded(self, skip_to_s: float) -> Iterator[av.VideoFrame]:
        codec = self._stream.codec_context
        codec.thread_type = "AUTO"
        # More threads than a small machine has cores: skipped frames leave theirs idle. Each holds a frame, though.
        codec.thread_count = 8 if codec.width * codec.height <= 2048 * 1152 else 4
        first_pts: int | None = None
        filled: dict[int, None] = {}
        for packet in self._packets_from(skip_to_s) if skip_to_s > 0 and self._has_pts else self._packets():
            if self._has_pts and packet is not None and packet.pts is not None and not packet.is_discard:
                # One frame a slot is enough, so the rest are decoded only if other frames refer to them.
                first_pts = packet.pts if first_pts is None else first_pts
                slot = _slot((packet.pts - first_pts) * self._tick_s)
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
        packets = self._packets()
        first_pts = None
        for packet in packets:
            yield packet
            if first_pts is None and packet is not None and not packet.is_discard:
                first_pts = packet.pts
            if self.read_s:
                break
        if self._container.format.name.startswith(_INDEXED_FORMATS) and time_s > self.read_s + _CLOCK_RESET_S:
            with suppress(av.FFmpegError):  # then the packets are only passed over, as in other formats
                self._container.seek((first_pts or 0) + int(time_s / self._tick_s), stream=self._stream)
        held: list[av.Packet | None] = []
        key_pts = None
        for packet in packets:
            held.append(packet)
            if packet is None or packet.pts is None or (packet.pts - (first_pts or 0)) * self._tick_s > time_s:
                break
            if packet.is_keyframe:
                held, key_pts = [packet], packet.pts
        rest = chain(held, packets)
        if key_pts is None:
            yield from rest
            return
        self._stream.codec_context.flush_buffers()
        for number, packet in enumerate(rest):
            # Frames that follow a keyframe but are shown before it refer to what was skipped.
            if number > _MOST_REORDERED or packet is None or packet.pts is None or packet.pts >= key_pts:
                yield packet

    def _packets(self) -> Iterator[av.Packet | None]:
        try:
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:
                    end_s = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                    self._file_end_s = max(self._file_end_s, end_s)
                if packet.stream_index != self._stream.index:
                    continue
                if packet.is_corrupt:
                    self._note_damage()
                if packet.size:
                    yield packet
        except av.FFmpegError:
            self._note_damage()
        yield None  # drains the decoder

    def _note_first(self, picture: av.VideoFrame) -> None:
        self.converter = Converter(picture, float(self._stream.sample_aspect_ratio or 1))
        if picture.color_trc in _HDR_TRANSFERS:
            self.problems.append("HDR video is read without tone mapping, which may cost hits")

    def _note_damage(self) -> None:
        if self._damage and self.read_s - self._damage[-1][1] < 2:
            self._damage[-1][1] = self.read_s
        else:
            self._damage.append([self.read_s, self.read_s])

    def _report_damage(self) -> None:
        if self._damage:
            places = ", ".join(f"{start:.1f} s" for start, _ in self._damage[:5])
            more = f" and {len(self._damage) - 5} more places" if len(self._damage) > 5 else ""
            self.problems.append(f"damaged frames skipped near {places}{more}")
        # A length that is the whole file's may be that of its sound, which can outlast the picture.
        reached_s = self.read_s if self._stream.duration else max(self.read_s, self._file_end_s)
        if (promised_s := self.promised_s) and promised_s - reached_s > _EARLY_END_S:
            self.problems.append(f"the picture ends at {self.read_s:.1f} s of {promised_s:.1f} s; the rest was skipped")


def _open(path: Path) -> av.container.InputContainer:
    if not os.path.isfile(path):
        raise InputError(f"{path}: {'is a folder, not a video' if os.path.isdir(path) else 'no such file'}")
    if not path.stat().st_size:
        raise InputError(f"{path}: the file is empty")
    try:
        # An absolute path, or FFmpeg reads "take2: x.mp4" as a protocol.
        container = av.open(str(path.absolute()), options=_PIXEL_LIMIT)
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a video that can be read ({error.strerror})") from error
    name = container.format.name
    if name in _TEXT_FORMATS or name == "image2" or name.endswith("_pipe"):
        container.close()
        raise InputError(f"{path}: is {'text' if name in _TEXT_FORMATS else 'a still picture'}, not a video")
    return container


def fingerprint(path: Path) -> str:
    """Tells one video file from another, whatever its name, without reading all of it."""
    with path.open("rb") as file:
        return hashlib.sha256(file.read(2**20) + str(path.stat().st_size).encode()).hexdigest()[:16]
