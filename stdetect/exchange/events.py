"""Our own annotations, as a source and as a target."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stdetect.exchange.job import Job
from stdetect.exchange.labels import Label, is_difficult
from stdetect.formats.annotations import BOX_KINDS, read_annotations
from stdetect.formats.hits import Hit
from stdetect.formats.table import csv_text, path_cell
from stdetect.index.timing import event_times
from stdetect.video.finding import relative_path


def read(path: Path, job: Job) -> list[Hit]:
    videos = {str(video.path.absolute()): video for video in read_annotations(path, job.videos) if video.events}
    labels: list[Hit] = []
    for name, place in job.place(videos).items():
        if events := [event for event in videos[name].events if job.wants(event.action)]:
            times = event_times(replace(videos[name], path=job.film(place).path, events=events))
            for event, seconds in zip(events, times, strict=True):
                start_s, keyframe_s, end_s = (round(time_s, 3) for time_s in seconds)
                label = Label(place, event.action, 1.0, start_s, keyframe_s, end_s, event.box, "", event.box_kind)
                labels.append(replace(label, difficult=event.difficult))
    return labels


def write(hits: Sequence[Hit], job: Job) -> str:
    hits = sorted(job.with_boxes(hits), key=lambda hit: (hit.video, hit.start_s))
    if unchecked := sum(not isinstance(hit, Label) for hit in hits):
        job.warnings.append(f"{unchecked} hits became labels unchecked; `stdetect review` lets you confirm them")
    kinds = [kind for kind in BOX_KINDS if any(hit.box_kind == kind for hit in hits)]
    corners = [f"{kind}_{corner}" for kind in kinds for corner in ("x0", "y0", "x1", "y1")]
    rows: list[Sequence[object]] = [["video", "action", "first_frame", "keyframe", "last_frame", *corners, "difficult"]]
    names = {video: path_cell(relative_path(Path(video), job.output.parent)) for video in {hit.video for hit in hits}}
    for hit in hits:
        first, keyframe, last = frames_of(hit, job)
        boxes = [[f"{x:g}" for x in hit.box or ()] if kind == hit.box_kind else [""] * 4 for kind in kinds]
        cells = [cell for box in boxes for cell in box]
        rows.append([names[hit.video], hit.action, first, keyframe, last, *cells, int(is_difficult(hit))])
    return csv_text(rows)


def frames_of(hit: Hit, job: Job) -> tuple[int, int, int]:
    """First frame, keyframe and last frame."""
    film = job.film(hit.video)
    frames = film.frames(hit.start_s, hit.end_s)
    return frames[0], min(max(film.frame_at(hit.keyframe_s), frames[0]), frames[-1]), frames[-1]
