"""Cut hits out of their films."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from os import PathLike
from pathlib import Path

from stdetect.api import AnyPath, optional_path
from stdetect.errors import InputError
from stdetect.exchange.job import Job
from stdetect.exchange.labels import box_at
from stdetect.exchange.sources import chosen_hits
from stdetect.exchange.spans import TOUCHING_S, Span, event_spans, joined, lanes
from stdetect.formats.annotations import Box, action_names
from stdetect.formats.files import atomic_write, check_writable, make_folder
from stdetect.formats.hits import Hit
from stdetect.progress import progress_bar
from stdetect.video.clips import Cutter, Piece


@dataclass(frozen=True)
class Clip:
    path: Path  # in a reel, the same for all
    video: str
    title: str
    start_s: float  # in the film, handles included
    end_s: float


@dataclass(frozen=True)
class ClipsResult:
    clips: list[Clip]  # in the films' order
    left_out: int  # hits that scored too low, or came after the top ones
    warnings: list[str]


def clips(
    source: AnyPath | Iterable[Hit],
    *,
    output: AnyPath | None = None,
    reel: AnyPath | None = None,
    actions: str | Iterable[str] = (),
    top: int | None = None,
    min_score: float | None = None,
    video: AnyPath | None = None,
    videos: AnyPath | None = None,
    handles_s: float = 0,
    boxes: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> ClipsResult:
    """Cut an MP4 file for each event into the folder `output`, by default clips/, or all into the one file `reel`.

    `source`, `actions`, `top`, `min_score`, `video`, `videos` and `handles_s` are as for `convert`. With `boxes`,
    each hit's box is drawn while it lasts. Existing files are replaced only with `overwrite`.

    Raises InputError for a missing film or a file that is in the way, before any cutting.
    """
    if reel is not None and output is not None:
        raise InputError("give either a folder for clips or a file for a reel, not both")
    target = Path(reel or output or "clips")
    if reel is not None:
        check_writable(target, ".mp4")
    elif target.suffix.lower() == ".mp4":
        raise InputError(f"{target}: --output is a folder; for one file use --reel")
    path, given = (Path(source), ()) if isinstance(source, str | PathLike) else (None, source)
    job = Job(path, target, optional_path(video), optional_path(videos), action_names(actions), handles_s)
    job.box_kind = "head"  # boxes are drawn alike, whatever they are around
    hits, left_out = chosen_hits(job, given, top, min_score)
    spans = event_spans(hits, handles_s)
    files = {target: joined(spans)} if reel is not None else _files(spans, target)
    pieces = {file: [_piece(span, job, boxes) for span in its_spans] for file, its_spans in files.items()}
    for file in files:
        job.check_free(file, overwrite)
    if boxes and not any(hit.box for hit in hits):
        job.warnings.append("these hits have no boxes to draw")
    for name in dict.fromkeys(span.video for span in spans):
        if job.film(name).is_hdr:
            job.warnings.append(f"{name}: is HDR, and is cut in 8 bits without tone mapping")

    if reel is None:
        make_folder(target)
    frames = sum(len(piece.frames) for its_pieces in pieces.values() for piece in its_pieces)
    with progress_bar("Cutting", frames, "frames", progress) as bar, Cutter(bar.update) as cutter:
        for file, its_pieces in pieces.items():
            with atomic_write(file) as opened:
                cutter.cut(its_pieces, opened)
    made = [
        Clip(file, str(piece.film.path), piece.title, *piece.film.seconds(piece.frames))
        for file, its_pieces in pieces.items()
        for piece in its_pieces
    ]
    made.sort(key=lambda clip: (clip.video, clip.start_s))
    return ClipsResult(made, left_out, job.warnings + cutter.problems)


def _piece(span: Span, job: Job, with_boxes: bool) -> Piece:
    film = job.film(span.video)
    on_frame = defaultdict(list)
    for hit in span.hits:
        frames = film.frames(hit.start_s, hit.end_s)  # which refuses a hit that only its handle would reach
        for frame in frames if with_boxes else ():
            on_frame[frame].append(hit)

    def boxes(time_s: float) -> list[Box]:
        return [box for hit in on_frame.get(film.frame_at(time_s), ()) if (box := box_at(hit, time_s))]

    return Piece(film, film.frames(span.start_s, span.end_s), span.title, boxes)


def _files(spans: list[Span], folder: Path) -> dict[Path, list[Span]]:
    """A name for each, in an order that goes through each film as few times as possible."""
    files = {}
    taken: set[str] = set()
    for video, its_spans in groupby(spans, lambda span: span.video):
        film = re.sub(r"\W+", "-", Path(video).stem).strip("-") or "film"
        for span in (span for lane in lanes(its_spans, TOUCHING_S) for span in lane):
            minutes, seconds = divmod(int(max(span.best.keyframe_s, 0)), 60)
            action = span.best.action.replace(" ", "-")
            name = stem = f"{_short(film)}_{minutes // 60}h{minutes % 60:02}m{seconds:02}s_{_short(action)}"
            number = 1
            while name.casefold() in taken:
                name = f"{stem}_{(number := number + 1)}"
            taken.add(name.casefold())
            files[folder / f"{name}.mp4"] = [span]
    return files


def _short(text: str) -> str:
    """File systems count a name's length in bytes."""
    return text.encode()[:100].decode(errors="ignore")
