"""AVA CSV: a row for each person, action and whole second, with the box as shares of the picture."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stdetect.boxes import iou
from stdetect.errors import InputError
from stdetect.exchange.job import Job
from stdetect.exchange.labels import Label, action_called, box_at
from stdetect.formats.annotations import Box
from stdetect.formats.documents import one_line
from stdetect.formats.hits import Hit
from stdetect.formats.table import Row, csv_text, path_cell, read_lines, read_text, rows_of

_COLUMNS = ["video_id", "timestamp", "x0", "y0", "x1", "y1", "action_id", "person_id or score"]
_USUAL_IDS = {27: "drinking", 54: "smoking"}  # in AVA 2.x
_OUR_NAMES = {"drink": "drinking", "smoke": "smoking"}
_SAME_PERSON_IOU = 0.3


def write(hits: Sequence[Hit], job: Job) -> str:
    ids = {action: number for number, action in _actions(job).items()}
    hits = sorted(job.with_boxes(hits), key=lambda hit: (hit.video, hit.start_s))
    if unknown := sorted({hit.action for hit in hits} - set(ids)):
        raise job.error(f"{unknown[0]} has no AVA number; give a label map that has it with --ava-labels")
    if any(hit.box_kind == "head" for hit in hits):
        job.warnings.append("the boxes are around heads, while AVA's own are around whole people")
    videos: dict[str, str] = {}
    rows = []
    for person, hit in enumerate(hits):
        film = job.film(hit.video)
        if videos.setdefault(name := _video_id(film.path), hit.video) != hit.video:
            raise job.error(f"{videos[name]} and {hit.video} would have one video_id; pick one with --video")
        seconds = range(math.ceil(max(hit.start_s, 0)), math.ceil(hit.end_s))
        for second in seconds or [round(max(hit.keyframe_s, 0))]:
            shares = np.divide(box_at(hit, second) or (), film.shown_size * 2).clip(0, 1)
            last = person if isinstance(hit, Label) else f"{hit.score:.15g}"
            rows.append([name, f"{second:04}", *(f"{share:.3f}" for share in shares), ids[hit.action], last])
    return csv_text(sorted(rows, key=lambda row: (row[0], int(str(row[1])))))


def _video_id(path: Path) -> str:
    """AVA's own ids may start with a dash, and its scorer needs them as they are."""
    return path.stem if re.fullmatch(r"[\w-]{11}", path.stem) else path_cell(one_line(path.stem))


class _Sighting(NamedTuple):
    second: float
    box: Box
    tag: float | None  # the person's number, or the score


def separator_of(line: str) -> str | None:
    """If this is a row with a box. There is no header to go by."""
    for separator in ";\t|,":  # the comma last, as it may be the decimal mark
        cells = next(csv.reader([line[:1000].strip()], delimiter=separator), [])
        if len(cells) >= 7 and sum(bool(re.fullmatch(r"\s*[\d.,]+\s*", cell)) for cell in cells[1:8]) >= 4:
            return separator
    return None


def read(path: Path, job: Job) -> list[Hit]:
    actions = _actions(job)
    groups: defaultdict[tuple[str, str], list[_Sighting]] = defaultdict(list)
    unknown = 0
    for row in _rows(path):
        if not any(map(row.has, _COLUMNS[2:])):
            continue  # a second in which nothing happens
        if (action := actions.get(row.frame("action_id"))) is None:
            unknown += 1
        elif job.wants(action):
            groups[str(row.path("video_id")), action].append(_sighting(row))
    if unknown and not job.actions:
        job.warnings.append(f"{unknown} rows of other actions were left out; --ava-labels gives them names")
    tags = {sighting.tag for group in groups.values() for sighting in group}
    scored = any(tag is not None and not tag.is_integer() for tag in tags)
    places = job.place(name for name, _ in groups)
    hits = []
    for (name, action), group in groups.items():
        if name in places:
            size = job.film(places[name]).shown_size
            hits += [_hit(run, places[name], action, size, scored, job) for run in _runs(group, scored)]
    return hits


def _rows(path: Path) -> Iterator[Row]:
    lines = read_lines(path)
    for start, line in enumerate(lines):  # after any title and header
        if separator := separator_of(line):
            return rows_of(path, lines, start, separator, _COLUMNS)
    raise InputError(f"{path}: has no row of AVA's seven or eight columns")


def _sighting(row: Row) -> _Sighting:
    if max(box := row.box("")) > 1.5:
        raise row.error("the box is not in shares of the picture, from 0 to 1")
    return _Sighting(row.number("timestamp"), box, row.number(_COLUMNS[-1]) if row.has(_COLUMNS[-1]) else None)


def _runs(sightings: list[_Sighting], scored: bool) -> list[list[_Sighting]]:
    """Each person's consecutive seconds: by their number, or without one by where they are."""
    runs: list[list[_Sighting]] = []
    open_at: defaultdict[tuple[float, float | None], list[list[_Sighting]]] = defaultdict(list)
    for sighting in sorted(sightings, key=lambda sighting: sighting.second):
        person = None if scored else sighting.tag
        before = open_at[sighting.second - 1, person]
        overlaps = iou(np.array([run[-1].box for run in before]), np.array(sighting.box)) if before else np.zeros(0)
        if before and (person is not None or overlaps.max() > _SAME_PERSON_IOU):
            run = before.pop(overlaps.argmax())
        else:
            runs.append(run := [])
        run.append(sighting)
        open_at[sighting.second, person].append(run)
    return runs


def _hit(run: list[_Sighting], video: str, action: str, size: tuple[int, int], scored: bool, job: Job) -> Hit:
    key = max(run, key=lambda sighting: sighting.tag or 0) if scored else run[(len(run) - 1) // 2]
    x0, y0, x1, y1 = np.multiply(key.box, size * 2).round(1).tolist()
    times = max(run[0].second - 0.5, 0), key.second, run[-1].second + 0.5
    kind, score = (Hit, key.tag or 0) if scored else (Label, 1.0)
    return kind(video, action, score, *times, (x0, y0, x1, y1), box_kind=job.box_kind or "body")


def _actions(job: Job) -> dict[int, str]:
    """From a label map, whose entries are `label { name: "drink" label_id: 27 }` or `item { name: … id: … }`."""
    if (path := job.ava_labels) is None:
        return _USUAL_IDS
    actions = {}
    for entry in re.findall(r"\{([^{}]*)\}", read_text(path)):
        name, number = re.search(r"""\bname\s*:\s*(["'])(.*?)\1""", entry), re.search(r"id\s*:\s*(\d{1,9})\b", entry)
        if name and number:
            action = action_called(name[2], str(path))
            actions[int(number[1])] = _OUR_NAMES.get(action, action)
    if not actions:
        raise InputError(
            f'{path}: is not an AVA label map, with entries such as label {{ name: "drink" label_id: 27 }}'
        )
    return actions
