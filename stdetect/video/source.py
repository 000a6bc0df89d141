"""Open a film, refuse what is past the limits, and read its video's packets."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import av

from stdetect.errors import InputError
from stdetect.video.listing import Lister, Listing

_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg shows text files as video
_INDEXED_FORMATS = ("mov", "matroska")
# Above 8K, any slow-motion camera and a day's recording. Past them a header is wrong, or memory would run out.
_MOST_PIXELS, _MOST_FPS, _LONGEST_H = 8192 * 4608, 1000, 48
_PIXEL_LIMIT = {"max_pixels": str(_MOST_PIXELS)}
PIXEL_LIMIT_TEXT = f"{_MOST_PIXELS / 1e6:.0f} megapixels"


class Source:
    """An open film. `listing` is there once all its packets have been read, with no seek."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.container = open_container(path)
        films = [
            stream
            for stream in self.container.streams.video
            if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic
        ]
        if not films:
            self.container.close()
            raise InputError(f"{path}: holds no video that can be decoded")
        best = self.container.streams.best("video")
        self.stream = next((stream for stream in films if stream is best), films[0])
        self.codec = self.stream.codec_context
        self.codec.thread_type = "AUTO"
        self.codec.options = dict(_PIXEL_LIMIT)  # for frames that grow later on
        self.fps = float(self.stream.guessed_rate or self.stream.average_rate or 25)
        self.tick_s = float(self.stream.time_base or 1 / self.fps)
        self.pixel_aspect = float(self.stream.sample_aspect_ratio or 1)
        # AVI stores no presentation times: with B-frames FFmpeg invents them, out of order.
        self.has_pts = self.container.format.name != "avi"
        self.listing: Listing | None = None
        self._lister: Lister | None = Lister(self.tick_s, self.fps, self.has_pts)
        self._file_end_s = 0.0
        if excess := self._excess():
            self.container.close()
            raise InputError(f"{path}: {excess}")

    def _excess(self) -> str | None:
        if max(self.pixel_aspect, 1) * self.codec.width * self.codec.height > _MOST_PIXELS:
            return f"its frames are over the limit of {PIXEL_LIMIT_TEXT}"
        if float(self.stream.average_rate or 0) > _MOST_FPS:
            return f"has over {_MOST_FPS} frames a second, the limit"
        if (self.promised_s or 0) > _LONGEST_H * 3600:
            return f"lasts over {_LONGEST_H} hours, the limit; split it"
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.container.close()

    @property
    def promised_s(self) -> float | None:
        """The length that the header claims, if any."""
        if self.stream.duration:
            return self.stream.duration * self.tick_s
        return self.container.duration / av.time_base if self.container.duration else None

    def stamp_s(self, item: av.VideoFrame | av.Packet) -> float | None:
        stamp = item.pts if self.has_pts else item.dts
        return None if stamp is None else stamp * self.tick_s

    def packets(self) -> Iterator[av.Packet | None]:
        """And last None, which drains a decoder."""
        try:
            for packet in self.container.demux():
                if packet.pts is not None and packet.time_base:
                    end_s = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                    self._file_end_s = max(self._file_end_s, end_s)
                if packet.stream_index != self.stream.index:
                    continue
                if packet.is_corrupt:
                    self._note_damage()
                if packet.size:
                    if self._lister:
                        self._lister.note(packet)
                    yield packet
        except av.FFmpegError:
            self._note_damage()
        self.listing = self._lister.listing() if self._lister else None
        yield None

    def seek(self, stamp: int) -> bool:
        """Whether it worked. Where it lands is up to the format."""
        self._lister = None
        with suppress(av.FFmpegError):
            self.container.seek(stamp, stream=self.stream)
            return True
        return False

    def jump_before(self, stamp_s: float) -> None:
        """To a keyframe before that timestamp, in formats that are sure to land there. Others stay where they are."""
        if is_indexed(self.container):
            self.seek(int(stamp_s / self.tick_s))

    def _note_damage(self) -> None:
        """For readers that report it."""


def read_listing(path: Path) -> Listing:
    """This reads the whole file, without decoding it."""
    with Source(path) as source:
        for _ in source.packets():
            pass
    if source.listing is None:
        raise InputError(f"{path}: its video has no frames")
    return source.listing


def is_indexed(container: av.container.InputContainer) -> bool:
    """Whether a seek lands before its target. In MPEG-TS and AVI it can land after."""
    return container.format.name.startswith(_INDEXED_FORMATS)


def open_container(path: Path) -> av.container.InputContainer:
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
