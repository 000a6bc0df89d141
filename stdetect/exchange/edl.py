"""CMX 3600 edit decision lists.

OpenTimelineIO's adapter is not used: it cannot write the FCM line, sound, or non-drop time code at 29.97.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from stdetect.errors import InputError
from stdetect.exchange.job import Job
from stdetect.exchange.timecode import DROPPING_RATES, asked_rate, frame_of, shots, time_code, time_code_rate
from stdetect.formats.documents import one_line
from stdetect.formats.hits import Hit

_MOST_EVENTS = 999


def write(hits: Sequence[Hit], job: Job) -> str:
    films = [job.film(video) for video in sorted({hit.video for hit in hits})]
    rates = {asked_rate(job) or time_code_rate(film) for film in films}
    if len(rates) > 1:
        raise InputError(f"{job.output}: has one frame rate, and the films have {len(rates)}; give --rate or --video")
    (rate,) = rates
    if job.drop_frame and rate not in DROPPING_RATES:
        raise InputError(f"{job.output}: drop-frame time code is for 29.97 and 59.94 frames a second, not {rate:.5g}")
    codes = [film.start_time_code for film in films if film.start_time_code]
    usual = rate in DROPPING_RATES and (not codes or ";" in codes[0])
    drops = usual if job.drop_frame is None else job.drop_frame
    if len(events := shots(hits, job, rate)) > _MOST_EVENTS:
        raise InputError(f"{job.output}: holds {_MOST_EVENTS} events at most, not {len(events)}; use --top, or .otio")

    reels = _reel_names(film.path for film in films)
    record = frame_of("01:00:00;00" if drops else "01:00:00:00", rate)
    lines = [f"TITLE: {one_line(job.output.stem)[:70]}", f"FCM: {'DROP' if drops else 'NON-DROP'} FRAME"]
    for number, shot in enumerate(events, 1):
        frames = shot.start, shot.stop, record, (record := record + shot.stop - shot.start)
        times = " ".join(time_code(frame, rate, drops) for frame in frames)
        channels = "AA/V" if shot.film.has_sound else "V"
        lines += [
            "",
            f"{number:03}  {reels[shot.film.path]:8} {channels:5} C        {times}",
            f"* FROM CLIP NAME: {one_line(shot.film.path.name)}",
            f"* COMMENT: {shot.span.title}",
        ]
    return "".join(f"{line}\r\n" for line in lines)


def _reel_names(paths: Iterable[Path]) -> dict[Path, str]:
    """Up to eight letters and digits, and different for each film."""
    taken = {"BL", "BLK", "BLACK", "AX", "BARS", ""}  # these mean a generator, not a film
    names: dict[Path, str] = {}
    for path in paths:
        name = stem = re.sub("[^A-Z0-9]", "", path.stem.upper())[:8]
        number = len(names)
        while name in taken:
            number += 1
            name = f"{stem[:5]}{number:03}"
        taken.add(name)
        names[path] = name
    return names
