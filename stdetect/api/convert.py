"""Convert hits and labels to and from other tools' formats."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

from stdetect.api import AnyPath, optional_path
from stdetect.errors import InputError
from stdetect.exchange import ava, cvat, edl, elan, events, marks
from stdetect.exchange.job import Job
from stdetect.exchange.sources import chosen_hits
from stdetect.formats import hits as hit_files
from stdetect.formats.annotations import BOX_KINDS, action_names
from stdetect.formats.files import atomic_write, check_writable
from stdetect.formats.hits import Hit


def _write_otio(hits: Sequence[Hit], job: Job) -> str:
    if not find_spec("opentimelineio"):
        raise InputError(f'{job.output}: needs the otio extra, as in pip install ".[otio]"; an .edl file does not')
    from stdetect.exchange import otio

    return otio.write(hits, job)


_WRITERS = {
    "otio": (".otio", _write_otio),
    "edl": (".edl", edl.write),
    "vtt": (".vtt", marks.write_webvtt),
    "chapters": (".txt", marks.write_chapters),
    "ffmetadata": (".ffmeta", marks.write_ffmetadata),
    "cvat": (".xml", cvat.write),
    "elan": (".eaf", elan.write),
    "ava": (".csv", ava.write),
    "events": (".csv", events.write),
}
_SUFFIXES = {name: (suffix,) for name, (suffix, _) in _WRITERS.items()} | {"hits": hit_files.SUFFIXES}
_WITH_HANDLES = ("otio", "edl", "vtt", "chapters", "ffmetadata")


@dataclass(frozen=True)
class ConvertResult:
    path: Path
    format: str
    events: dict[str, int]  # how many were chosen, by action
    left_out: int  # hits that scored too low, or came after the top ones
    warnings: list[str]


def convert(
    source: AnyPath | Iterable[Hit],
    output: AnyPath,
    *,
    to: str | None = None,
    actions: str | Iterable[str] = (),
    top: int | None = None,
    min_score: float | None = None,
    video: AnyPath | None = None,
    videos: AnyPath | None = None,
    handles_s: float = 0,
    rate: float | None = None,
    drop_frame: bool | None = None,
    box_kind: str | None = None,
    ava_labels: AnyPath | None = None,
    overwrite: bool = False,
) -> ConvertResult:
    """Write hits, annotations, or a CVAT, AVA or ELAN file in the format `to`, by default that of `output`'s name.

    `top` keeps that many events of each action and `min_score` those with at least that probability; with neither,
    the likely hits and all labels are kept. `video` picks one film, or says which the source is about, and `videos`
    is the folder that holds the films. `handles_s` adds seconds before and after each event. `rate` and `drop_frame`
    set the time code, which otherwise follows the film. `box_kind` says what imported boxes are around, and
    `ava_labels` is an AVA label map. An existing file is replaced only with `overwrite`.
    """
    output = Path(output)
    name = _format(output, to)
    check_writable(output, *_SUFFIXES[name])
    if box_kind not in (None, *BOX_KINDS):
        raise InputError(f"the kind of box is {' or '.join(BOX_KINDS)}, not {box_kind!r}")
    for option, is_given, formats in (
        ("--handles", handles_s != 0, _WITH_HANDLES),
        ("--rate", rate is not None, ("otio", "edl")),
        ("--drop-frame", drop_frame is not None, ("edl",)),
    ):
        if is_given and name not in formats:
            raise InputError(f"{output}: {option} is for {', '.join(formats)}, not for {name}")
    path, given = (Path(source), ()) if isinstance(source, str | PathLike) else (None, source)
    job = Job(path, output, optional_path(video), optional_path(videos), action_names(actions), handles_s)
    job.rate, job.drop_frame, job.box_kind, job.ava_labels = rate, drop_frame, box_kind, optional_path(ava_labels)
    job.check_free(output, overwrite)

    hits, left_out = chosen_hits(job, given, top, min_score)
    if name == "hits":
        hit_files.write_hits(hits, output)
    else:
        text = _WRITERS[name][1](hits, job)
        with atomic_write(output) as file:
            file.write(text.encode("utf-8", "backslashreplace"))
    counts = Counter({hit.event: hit.action for hit in hits}.values())
    return ConvertResult(output, name, dict(counts), left_out, job.warnings)


def _format(output: Path, to: str | None) -> str:
    if to is not None:
        if to not in _SUFFIXES:
            raise InputError(f"there is no format {to!r}; choose from {', '.join(_SUFFIXES)}")
        return to
    if output.name.lower() == "events.csv":
        return "events"
    names = [name for name, suffixes in _SUFFIXES.items() if output.suffix.lower() in suffixes]
    if not names:
        known = dict.fromkeys(suffix for suffixes in _SUFFIXES.values() for suffix in suffixes)
        raise InputError(f"{output}: the name must end in one of {', '.join(known)}")
    if len(names) > 1:
        raise InputError(f"{output}: say which kind of table with --to {' or '.join(names)}")
    return names[0]
