"""A film's sound by timestamp, as stereo at one rate, with silence where the file has none."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby
from typing import NamedTuple, Self

import av
import numpy as np

from stdetect.video.clip_film import Film
from stdetect.video.listing import CLOCK_RESET_S
from stdetect.video.source import is_indexed, open_container

SAMPLE_RATE = 48_000
_WARM_UP_S = 0.5  # a decoder's first frames lack the overlap of those before
_INTERLEAVED_S = 10  # sound is stored at most this far from its pictures
_JITTER_S = 0.01  # following timestamps more closely than this would click


class _Chunk(NamedTuple):
    restarts: int
    position: int  # its timestamp, in samples
    samples: np.ndarray


def silence(count: int) -> np.ndarray:
    return np.zeros((count, 2), np.int16)


class SoundReader:
    """Goes forward only."""

    def __init__(self, film: Film) -> None:
        self._container = open_container(film.path)
        self._may_jump = is_indexed(self._container) and not film.clock_restarts
        self._wanted = (0, 0.0)
        self._chunks = self._resampled()
        self._next: _Chunk | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def read(self, restarts: int, position: int, count: int) -> np.ndarray:
        """`count` samples from that timestamp on, after the file's clock has started again so many times."""
        self._wanted = restarts, position / SAMPLE_RATE - _WARM_UP_S
        sound = silence(count)
        self._next = self._next or next(self._chunks, None)
        while (chunk := self._next) and (chunk.restarts, chunk.position) < (restarts, position + count):
            if chunk.restarts == restarts:
                offset = chunk.position - position
                part = chunk.samples[max(-offset, 0) : count - offset]
                sound[max(offset, 0) :][: len(part)] = part
                if offset + len(chunk.samples) > count:
                    break
            self._next = next(self._chunks, None)
        return sound

    def _resampled(self) -> Iterator[_Chunk]:
        for (restarts, start_s, *_), run in groupby(self._unbroken(), lambda item: item[0]):
            resampler, position = av.AudioResampler("s16", "stereo", SAMPLE_RATE), round(start_s * SAMPLE_RATE)
            for frame in chain((frame for _, frame in run), [None]):
                for piece in resampler.resample(frame):
                    yield _Chunk(restarts, position, piece.to_ndarray().reshape(-1, 2))
                    position += piece.samples

    def _unbroken(self) -> Iterator[tuple[tuple[int, float, str, str, int], av.AudioFrame]]:
        """Each frame, after a key that stays the same for as long as the sound runs on in one format."""
        kind, start_s, expected_s = None, 0.0, 0.0
        for restarts, frame in self._decoded():
            stamp_s = expected_s if frame.time is None else frame.time
            last_kind, kind = kind, (frame.format.name, frame.layout.name, frame.sample_rate)
            if kind != last_kind or abs(stamp_s - expected_s) > _JITTER_S:
                start_s = expected_s = stamp_s
            expected_s += frame.samples / frame.sample_rate
            yield (restarts, start_s, *kind), frame

    def _decoded(self) -> Iterator[tuple[int, av.AudioFrame]]:
        tracks = [track for track in self._container.streams.audio if track.codec_context]
        best = self._container.streams.best("audio")
        restarts, last_s = 0, float("-inf")
        if self._may_jump and (target_s := self._wanted[1] - _INTERLEAVED_S) > _INTERLEAVED_S:
            with suppress(av.FFmpegError):  # then the packets are only passed over, as in other formats
                self._container.seek(int(target_s * av.time_base))
        with suppress(av.FFmpegError):  # a file that is cut off
            for packet in self._container.demux(next((track for track in tracks if track is best), tracks[0])):
                if packet.pts is not None and packet.time_base:
                    stamp_s = packet.pts * float(packet.time_base)
                    restarts, last_s = restarts + (stamp_s < last_s - CLOCK_RESET_S), stamp_s
                    if (restarts, stamp_s + (packet.duration or 0) * float(packet.time_base)) < self._wanted:
                        continue
                with suppress(av.FFmpegError):  # damage becomes silence
                    yield from ((restarts, frame) for frame in packet.decode())
