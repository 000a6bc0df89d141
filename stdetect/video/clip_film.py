"""What cutting and exporting need to know of a film: its frames, size, colour, sound and time code."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from stdetect.errors import InputError
from stdetect.video.listing import Listing
from stdetect.video.reader import Video

SLACK_S = 0.002  # containers and hits round times to a millisecond, which must not change the frame
_BT709, _BT601 = 1, 6  # FFmpeg's numbers for colour matrices
_KNOWN_MATRICES = {_BT709, 4, 5, _BT601, 7, 9}


class Colour(NamedTuple):
    matrix: int
    primaries: int
    transfer: int


class Film:
    def __init__(self, path: Path, listing_of: Callable[[Path], Listing]) -> None:
        self.path, self._listing_of = path, listing_of
        with Video(path) as video:
            first, container, stream = video.first_frame(), video.container, video.stream
            self.rate = Fraction(video.fps).limit_denominator(1001)
            self.shown_size = video.converter.shown_size
            self.turns = round(first.rotation / 90) % 4
            self.upright_size = (first.height, first.width) if self.turns % 2 else (first.width, first.height)
            self.colour = _colour(first)
            self.is_hdr = video.is_hdr
            self.has_sound = any(sound.codec_context for sound in container.streams.audio)
            tags = [stream.metadata, container.metadata]
            self.start_time_code = next((text for tag in tags for key, text in tag.items() if _is_time_code(key)), "")

    @cached_property
    def _index(self) -> tuple[np.ndarray, bool]:
        listing = self._listing_of(self.path)
        return listing.times, listing.clock_restarts

    @property
    def times(self) -> np.ndarray:
        """When each frame is shown, and last when the film ends."""
        return self._index[0]

    @property
    def clock_restarts(self) -> bool:
        """As in files joined end to end."""
        return self._index[1]

    @cached_property
    def is_steady(self) -> bool:
        """Whether every frame is where the frame rate says."""
        return bool(np.abs(self.times * float(self.rate) - np.arange(len(self.times))).max() < 0.25)

    def frame_at(self, time_s: float) -> int:
        """The frame on screen at that time, or the nearest one."""
        return min(max(int(self.times.searchsorted(time_s + SLACK_S, "right")) - 1, 0), len(self.times) - 2)

    def frames(self, start_s: float, end_s: float) -> range:
        """The frames on screen from the one time up to the other, and at least one."""
        if start_s >= self.times[-1]:
            raise InputError(f"{self.path}: ends at {self.times[-1]:.2f} s, so it has nothing at {start_s:.2f} s")
        first = self.frame_at(start_s)
        return range(first, max(first, self.frame_at(end_s - 2 * SLACK_S)) + 1)

    def seconds(self, frames: range) -> tuple[float, float]:
        return round(float(self.times[frames.start]), 6), round(float(self.times[frames.stop]), 6)


def _is_time_code(key: str) -> bool:
    return key.lower() == "timecode"


def _colour(frame: av.VideoFrame) -> Colour:
    # Players take an untagged film's matrix from its size.
    usual = _BT709 if frame.width >= 1280 or frame.height > 576 else _BT601
    return Colour(
        frame.colorspace if frame.colorspace in _KNOWN_MATRICES else usual, frame.color_primaries, frame.color_trc
    )
