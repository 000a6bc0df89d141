"""Marks for a player: WebVTT cues, and chapters for mkvmerge or FFmpeg."""

from collections.abc import Sequence

from stdetect.exchange.job import Job
from stdetect.exchange.spans import event_spans, joined, milliseconds
from stdetect.formats.hits import Hit


def write_webvtt(hits: Sequence[Hit], job: Job) -> str:
    job.only_video(hits)
    cues = ["WEBVTT\n"]
    for number, span in enumerate(event_spans(hits, job.handles_s), 1):
        start, end = map(_clock, milliseconds(span))
        cues.append(f"{number}\n{start} --> {end}\n{span.title}\n")
    return "\n".join(cues)


def write_chapters(hits: Sequence[Hit], job: Job) -> str:
    """The simple format, first used by OGM."""
    return "".join(
        f"CHAPTER{number:02}={_clock(start)}\nCHAPTER{number:02}NAME={title}\n"
        for number, (start, _, title) in enumerate(_chapters(hits, job), 1)
    )


def write_ffmetadata(hits: Sequence[Hit], job: Job) -> str:
    return ";FFMETADATA1\n" + "".join(
        f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={title}\n"
        for start, end, title in _chapters(hits, job)
    )


def _chapters(hits: Sequence[Hit], job: Job) -> list[tuple[int, int, str]]:
    """Each runs up to the next. MP4 needs the first to start at zero."""
    job.only_video(hits)
    spans = joined(event_spans(hits, job.handles_s))
    titles = {0: "Start"} | {milliseconds(span)[0]: span.title for span in spans}
    ends = [*titles, milliseconds(spans[-1])[1]][1:]
    return [(start, end, title) for (start, title), end in zip(titles.items(), ends, strict=True)]


def _clock(time_ms: int) -> str:
    seconds, thousandths = divmod(time_ms, 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{thousandths:03}"
