"""Cut stretches of films, to the frame, into H.264 and AAC in MP4."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, chain, pairwise
from typing import BinaryIO, Self

import av
import numpy as np
from av.video.reformatter import ColorRange

from stdetect.errors import InputError
from stdetect.formats.annotations import Box
from stdetect.video.clip_canvas import Canvas
from stdetect.video.clip_film import Film
from stdetect.video.clip_pictures import FAR_S, Clock, Picture, PictureReader, deinterlaced
from stdetect.video.clip_sound import SAMPLE_RATE, SoundReader, silence

_TICKS = 120_000  # a second; the frames of every usual rate, 23.976 too, last a whole number of them


@dataclass(frozen=True)
class Piece:
    film: Film
    frames: range
    title: str
    boxes: Callable[[float], Iterable[Box]]  # to draw on the frame at that time of the film

    def ticks(self, time_s: float) -> int:
        """From the piece's start. A steady film gets exact times, whatever its container rounded them to."""
        since_s = time_s - self.film.seconds(self.frames)[0]
        rate = self.film.rate
        return round((round(since_s * rate) / rate if self.film.is_steady else since_s) * _TICKS)

    @property
    def length(self) -> int:
        return self.ticks(self.film.seconds(self.frames)[1])


class Cutter:
    """Keeps its place in a film, so pieces that are asked for in order cost at most one pass over it."""

    def __init__(self, on_frame: Callable[[], object]) -> None:
        self.problems: list[str] = []
        self._on_frame = on_frame
        self._readers = ExitStack()
        self._pictures: PictureReader
        self._place: tuple[Film | None, int] = None, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._readers.close()

    def cut(self, pieces: Sequence[Piece], file: BinaryIO) -> None:
        """Write the pieces one after another. Several get a chapter each."""
        try:
            self._write(pieces, file)
        except av.FFmpegError as error:
            raise InputError(f"{pieces[0].film.path}: cannot be cut ({error.strerror})") from error

    def _write(self, pieces: Sequence[Piece], file: BinaryIO) -> None:
        starts = [0, *accumulate(piece.length for piece in pieces)]
        with av.open(file, "w", format="mp4") as container:
            encoder = _Encoder(container, pieces[0].film, any(piece.film.has_sound for piece in pieces))
            if len(pieces) > 1:
                _set_chapters(container, [piece.title for piece in pieces], starts)
            for piece, offset in zip(pieces, starts, strict=False):
                first_sample = encoder.samples
                for picture, start, end in self._shown(piece):
                    encoder.show(picture.frame, piece.film, piece.boxes(picture.time_s), offset + start, end - start)
                    count = round((offset + end) * SAMPLE_RATE / _TICKS) - encoder.samples
                    encoder.play(self._sound(piece, picture.clock, encoder.samples - first_sample, count))
                    self._on_frame()
            encoder.finish()

    def _shown(self, piece: Piece) -> Iterator[tuple[Picture, int, int]]:
        """Each picture with its start and end. Neighbours stay on screen in place of lost frames."""
        self._go_to(piece)
        start_s, end_s = piece.film.seconds(piece.frames)
        start = intact = 0
        for picture, following in pairwise(chain(deinterlaced(self._pictures.between(start_s, end_s)), [None])):
            end = piece.ticks(following.time_s) if following else piece.length
            if picture and end > start:
                intact += not picture.frame.is_corrupt
                yield picture, start, end
                start = end
        where = f"from {start_s:.2f} s to {end_s:.2f} s"
        if not start:
            raise InputError(f"{piece.film.path}: no frame {where} can be decoded")
        if intact < len(piece.frames) and not piece.film.clock_restarts:
            self.problems.append(f"{piece.film.path}: {len(piece.frames) - intact} frames {where} are damaged or lost")

    def _go_to(self, piece: Piece) -> None:
        film = piece.film
        last_film, reached = self._place
        ahead_s = film.times[piece.frames.start] - film.times[reached] if last_film is film else -1
        if ahead_s < 0 or (ahead_s > FAR_S and self._pictures.can_jump):
            self._readers.close()
            self._pictures = self._readers.enter_context(PictureReader(film))
            self._sounds = self._readers.enter_context(SoundReader(film)) if film.has_sound else None
        self._place = film, piece.frames.stop

    def _sound(self, piece: Piece, clock: Clock, done: int, count: int) -> np.ndarray:
        if not self._sounds:
            return silence(count)
        start = round((clock.origin_s + piece.film.seconds(piece.frames)[0]) * SAMPLE_RATE)
        return self._sounds.read(clock.restarts, start + done, count)


class _Encoder:
    def __init__(self, container: av.container.OutputContainer, film: Film, with_sound: bool) -> None:
        self.samples = 0
        self._container = container
        self._canvas = Canvas(film)
        self._durations: dict[int | None, int] = {}
        # Without B-frames, packets are stored in the order shown, so each keeps its own duration at a variable rate.
        self._video = container.add_stream("libx264", film.rate, {"preset": "veryfast", "crf": "18", "bf": "0"})
        codec = self._video.codec_context
        codec.width, codec.height = self._canvas.size
        codec.pix_fmt, codec.color_range = "yuv420p", ColorRange.MPEG
        codec.colorspace, codec.color_primaries, codec.color_trc = self._canvas.colour
        codec.time_base = self._video.time_base = Fraction(1, _TICKS)
        codec.thread_type = "AUTO"
        self._audio = container.add_stream("aac", SAMPLE_RATE, {"b": "192k"}, layout="stereo") if with_sound else None

    def show(self, frame: av.VideoFrame, film: Film, boxes: Iterable[Box], start: int, duration: int) -> None:
        picture = self._canvas.paint(frame, film, boxes)
        picture.pts, picture.time_base = start, Fraction(1, _TICKS)
        self._durations[start] = duration
        self._encode(picture)

    def play(self, samples: np.ndarray) -> None:
        if self._audio and len(samples):
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE, self.samples, Fraction(1, SAMPLE_RATE)
            self._container.mux(self._audio.encode(frame))
        self.samples += len(samples)

    def finish(self) -> None:
        self._encode(None)
        if self._audio:
            self._container.mux(self._audio.encode(None))

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._video.encode(picture):
            packet.duration = self._durations.pop(packet.pts)
            self._container.mux(packet)


def _set_chapters(container: av.container.OutputContainer, titles: list[str], starts: list[int]) -> None:
    container.set_chapters(
        [
            {"id": number, "start": start, "end": end, "time_base": Fraction(1, _TICKS), "metadata": {"title": title}}
            for number, (title, (start, end)) in enumerate(zip(titles, pairwise(starts), strict=True))
        ]
    )
