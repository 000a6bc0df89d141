"""Any frame of a film by its number, in colour, for people to look at."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from stdetect.errors import InputError
from stdetect.video.listing import Listing
from stdetect.video.pictures import Converter
from stdetect.video.source import Source

_ROUNDING_S = 0.002  # hits and containers both round times to a millisecond
_Tagged = tuple[int, av.VideoFrame]


class SeekableFilm:
    """Frame numbers are indices of `times`, the listing's. Several threads may read at once.

    Seeking by time cannot be trusted to land anywhere in particular. So a seek is checked by recognising the
    keyframe that it reaches, and packets go into the decoder stamped with their numbers.
    """

    def __init__(self, path: Path, listing: Listing) -> None:
        self.path, self.times, self._listing = path, listing.times, listing
        self._keyframes = listing.shown_keyframes
        self._by_pts = listing.tells_order
        self._tags = listing.ranks()
        self._key_tags = self._tags[self._keyframes[:, 0].astype(int)]
        with Source(path) as source:
            first = next(self._tagged(source, enumerate(source.packets()), None), None)
            if first is None:
                raise InputError(f"{path}: not one frame of its video can be decoded")
            # A scan's clock starts at the first frame that decodes, so frame numbers do too.
            self._first_tag, picture = first
            self.size = Converter(picture, source.pixel_aspect).shown_size
            self._turns = round(picture.rotation / 90) % 4

    @property
    def frame_count(self) -> int:
        return len(self.times) - 1

    @property
    def duration_s(self) -> float:
        return float(self.times[-1])

    def frame_at(self, time_s: float) -> int:
        """The frame on screen at that time, or the nearest end of the film."""
        number = int(self.times.searchsorted(time_s + _ROUNDING_S, "right")) - 1
        return min(max(number, 0), self.frame_count - 1)

    def span(self, start_s: float, keyframe_s: float, end_s: float) -> tuple[int, int, int]:
        """First frame, keyframe and last frame."""
        keyframe = self.frame_at(keyframe_s)
        return min(self.frame_at(start_s), keyframe), keyframe, max(self.frame_at(end_s - 2 * _ROUNDING_S), keyframe)

    def decoding_starts(self, number: int) -> int:
        """The frame from which that one is decoded."""
        key = self._key_before(number)
        return int(self._key_tags[key]) - self._first_tag if key >= 0 else 0

    def _key_before(self, number: int) -> int:
        return int(self._key_tags.searchsorted(number + self._first_tag, "right")) - 1

    def pictures(self, numbers: Sequence[int], most_pixels: int) -> Iterator[np.ndarray]:
        """Upright BGR pictures for rising frame numbers. As in a player, a lost frame shows the one before it."""
        tags = [number + self._first_tag for number in numbers]
        reformatter = VideoReformatter()
        key, back = self._key_before(numbers[0]), 1
        while True:
            with Source(self.path) as source:
                decoded = self._tagged(source, self._packets_from(source, key), set(tags))
                held = next(decoded, None)
                if held and (held[0] <= tags[0] or key < 0):
                    for picture in _on_screen(tags, held, decoded):
                        yield self._upright(picture, most_pixels, reformatter)
                    return
            if key < 0:
                raise InputError(f"{self.path}: frame {numbers[0]} cannot be decoded")
            key, back = key - back, 2 * back

    def _packets_from(self, source: Source, key: int) -> Iterator[tuple[int, av.Packet | None]]:
        """Packets and their places from that keyframe on, or none if the seek went past it."""
        packets = source.packets()
        if key < 0:
            yield from enumerate(packets)
            return
        wanted, _, _, seek_to = self._keyframes[key].tolist()
        if key > 0 and not math.isnan(seek_to) and not source.seek(int(seek_to)):
            return
        for packet in packets:
            if packet is not None and (place := self._listing.place_of(packet)) is not None:
                if place <= wanted:
                    yield from (pair for pair in enumerate(chain([packet], packets), place) if pair[0] >= wanted)
                return

    def _tagged(
        self, source: Source, packets: Iterator[tuple[int, av.Packet | None]], wanted: Collection[int] | None
    ) -> Iterator[_Tagged]:
        """Without presentation times, as in AVI, a picture bears the tag of the packet that released it."""
        codec = source.codec
        tag = None
        for place, packet in packets:
            if packet is not None and place < len(self._tags):
                packet.pts = packet.dts = int(self._tags[place])
                needless = self._by_pts and wanted is not None and packet.pts not in wanted
                codec.skip_frame = "NONREF" if needless else "DEFAULT"
            try:
                pictures = codec.decode(packet)
            except av.FFmpegError:
                continue
            for picture in pictures:
                stamp = picture.pts if self._by_pts else picture.dts
                if stamp is None and tag is None and wanted is not None:
                    return  # so near the end that there is nothing to count from
                tag = stamp if stamp is not None else 0 if tag is None else tag + 1
                yield tag, picture

    def _upright(self, picture: av.VideoFrame, most_pixels: int, reformatter: VideoReformatter) -> np.ndarray:
        shrink = min(1.0, math.sqrt(most_pixels / math.prod(self.size)))
        width, height = (max(1, round(side * shrink)) for side in self.size[:: -1 if self._turns % 2 else 1])
        if picture.interlaced_frame:
            pixels = cv2.resize(reformatter.reformat(picture, width, format="bgr24").to_ndarray()[::2], (width, height))
        else:
            pixels = reformatter.reformat(picture, width, height, "bgr24", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(pixels, self._turns))


def _on_screen(tags: Sequence[int], held: _Tagged, decoded: Iterator[_Tagged]) -> Iterator[av.VideoFrame]:
    """For each tag, the last picture that is not later."""
    following = None
    for tag in tags:
        while held[0] < tag and (following := following or next(decoded, None)) and following[0] <= tag:
            held, following = following, None
        yield held[1]
