"""Count a film's frames as an editing program does."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from timecode import Timecode

from stdetect.errors import InputError
from stdetect.exchange.job import Job
from stdetect.exchange.spans import Span, event_spans, joined
from stdetect.formats.hits import Hit
from stdetect.video.clip_film import Film

_RATES = (24000 / 1001, 24.0, 25.0, 30000 / 1001, 30.0, 48.0, 50.0, 60000 / 1001, 60.0)
DROPPING_RATES = (30000 / 1001, 60000 / 1001)
_SAME_RATE = 3e-4  # takes 23.98 for 24000/1001, and keeps that apart from 24


class Shot(NamedTuple):
    """Frames count at `rate` from time code zero, and `stop` is not included."""

    span: Span
    film: Film
    rate: float
    origin: int  # the film's first frame
    start: int
    stop: int


def time_code(frame: int, rate: float, drops: bool) -> str:
    return str(Timecode(_rate_name(rate, drops), frames=frame + 1))  # which counts from 1


def frame_of(code: str, rate: float) -> int:
    """Raises ValueError for a time code that does not occur at that rate."""
    if not re.fullmatch(r"(\d\d:){2}\d\d[:;]\d\d", code) or ((drops := ";" in code) and rate not in DROPPING_RATES):
        raise ValueError(code)
    frame = Timecode(_rate_name(rate, drops), code).frame_number
    if time_code(frame, rate, drops) != code:
        raise ValueError(code)
    return frame


def _rate_name(rate: float, drops: bool) -> str:
    """Without dropping, time code counts whole frames a second, whatever the clock does."""
    return f"{rate:.2f}" if drops else str(round(rate))


def standard_rate(rate: float) -> float | None:
    return next((standard for standard in _RATES if abs(rate / standard - 1) < _SAME_RATE), None)


def time_code_rate(film: Film) -> float:
    """The film's rate or, if that has no time code, the one nearest to a multiple or a fraction of it."""

    def misfit(standard: float) -> tuple[float, float]:
        ratio = max(standard, float(film.rate)) / min(standard, float(film.rate))
        return round(abs(ratio - round(ratio)), 4), ratio

    return standard_rate(float(film.rate)) or min(_RATES, key=misfit)


def asked_rate(job: Job) -> float | None:
    if job.rate is not None and not standard_rate(job.rate):
        rates = ", ".join(f"{rate:.5g}" for rate in _RATES)
        raise InputError(f"there is no time code at {job.rate:g} frames a second; the rates are {rates}")
    return job.rate and standard_rate(job.rate)


def shots(hits: Sequence[Hit], job: Job, rate: float | None) -> list[Shot]:
    """What a reel of these hits shows. Without `rate`, each film counts at its own."""
    counts: dict[str, tuple[float, int]] = {}
    found = []
    for span in joined(event_spans(hits, job.handles_s)):
        film = job.film(span.video)
        if span.video not in counts:
            counts[span.video] = _count(film, rate, job)
        its_rate, origin = counts[span.video]
        start, stop = (round(time_s * its_rate) for time_s in film.seconds(film.frames(span.start_s, span.end_s)))
        found.append(Shot(span, film, its_rate, origin, origin + start, origin + max(stop, start + 1)))
    return found


def _count(film: Film, rate: float | None, job: Job) -> tuple[float, int]:
    own = standard_rate(float(film.rate)) or float(film.rate)
    rate = rate or (own if film.is_steady else time_code_rate(film))
    if rate != own or not film.is_steady:
        has = f"{own:.5g} frames a second" if film.is_steady else "a variable frame rate"
        job.warnings.append(f"{film.path} has {has}; its times are counted at {rate:.5g}")
    try:
        start_s = frame_of(film.start_time_code or "00:00:00:00", time_code_rate(film)) / time_code_rate(film)
    except ValueError:
        job.warnings.append(
            f"{film.path}: its time code {film.start_time_code!r} does not fit its rate, and is ignored"
        )
        return rate, 0
    return rate, round(start_s * rate)
