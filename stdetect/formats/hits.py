"""Hits, and their CSV and JSON files."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from stdetect.boxes import interpolated
from stdetect.errors import InputError
from stdetect.formats.annotations import BOX_KINDS, Box, action_name
from stdetect.formats.files import atomic_write
from stdetect.formats.table import Row, csv_text, path_cell, read_table, read_text

COLUMNS = ("video", "action", "score", "start_s", "keyframe_s", "end_s", "x0", "y0", "x1", "y1", "event", "box_kind")
SUFFIXES = (".csv", ".json")
_MOST_JSON_VALUES = 40_000_000
NO_BOXES = np.zeros((0, 5))
FrameTimes = Mapping[str, np.ndarray]  # by video


@dataclass(frozen=True, slots=True)
class Hit:
    """Times are seconds from the first frame shown. The box is at the keyframe, in the upright picture's pixels.

    Only hits that no scan made can lack a box.
    """

    video: str
    action: str
    score: float
    start_s: float
    keyframe_s: float
    end_s: float
    box: Box | None
    event: str = ""  # the same for hits that show one event, such as a sip across a cut
    box_kind: str = "head"
    # Rows of time and box that follow the actor. Without any, the box stays where it is.
    boxes: np.ndarray = field(default_factory=lambda: NO_BOXES, compare=False, repr=False)

    def boxes_at(self, times_s: np.ndarray) -> np.ndarray:
        return interpolated(self.boxes if len(self.boxes) else np.array([[0, *(self.box or [0] * 4)]]), times_s)

    def rank(self) -> tuple[float, str, float, str]:
        """A sort key: best first, and ties always in one order."""
        return -self.score, _file_name(self.video), self.keyframe_s, self.video


@lru_cache(maxsize=4096)
def _file_name(video: str) -> str:
    return Path(video).name


def frames_within(start_s: float, end_s: float, times_s: np.ndarray) -> range:
    """Those of a video's frames that come in that time, allowing for its rounding to milliseconds."""
    first, stop = np.searchsorted(times_s, (start_s - 0.0015, end_s - 0.0015)).tolist()
    return range(first, min(max(stop, first + 1), len(times_s)))


def write_hits(hits: Iterable[Hit], path: Path, frame_times: FrameTimes | None = None) -> None:
    """Write JSON if the name ends in .json, and else CSV. With `frame_times`, JSON has a box for each frame."""
    hits = list(hits)
    rows = [
        (h.video, h.action, h.score, h.start_s, h.keyframe_s, h.end_s, *(h.box or [None] * 4), h.event, h.box_kind)
        for h in hits
    ]
    if path.suffix.lower() == ".json":
        records = (
            dict(zip(COLUMNS, row, strict=True), boxes=_box_rows(hit, frame_times))
            for hit, row in zip(hits, rows, strict=True)
        )
        text = "[" + ",".join(f"\n{json.dumps(record, ensure_ascii=False)}" for record in records) + "\n]\n"
    else:
        text = csv_text([COLUMNS, *((path_cell(str(row[0])), *row[1:]) for row in rows)])
    with atomic_write(path) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def _box_rows(hit: Hit, frame_times: FrameTimes | None) -> list[list[float | None]]:
    times_s = hit.boxes[:, 0]
    frames: Sequence[int | None] = [None] * len(times_s)
    if frame_times and hit.box:
        frames = shown = frames_within(hit.start_s, hit.end_s, frame_times[hit.video])
        times_s = frame_times[hit.video][shown]
    boxes = hit.boxes_at(times_s).round().astype(int).tolist()
    return [[frame, time_s, *box] for frame, time_s, box in zip(frames, times_s.round(3).tolist(), boxes, strict=True)]


def read_hits(path: Path) -> list[Hit]:
    if path.suffix.lower() == ".json":
        return list(_json_hits(path))
    return [_hit(row) for row in read_table(path, ("video", "action", "score", "keyframe_s"))]


def _json_hits(path: Path) -> Iterator[Hit]:
    if sum(map((text := read_text(path)).count, ",[{")) > _MOST_JSON_VALUES:
        raise InputError(f"{path}: has over {_MOST_JSON_VALUES:,} values, the limit for JSON; use CSV")
    try:
        records = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not valid JSON ({error})") from error
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path}: is not a list of hits")
    for number, record in enumerate(records, 1):
        listed = record.pop("boxes", None) or []
        row = Row(f"{path}, hit {number}", {key: str(value) for key, value in record.items() if value is not None})
        try:
            boxes = np.array(listed, float).reshape(len(listed), 6)[:, 1:]
        except ValueError, TypeError, OverflowError:
            boxes = np.full((1, 5), np.nan)
        if not np.isfinite(boxes).all() or (np.diff(boxes[:, 0]) < 0).any():
            raise row.error("boxes must be rows of frame, time_s, x0, y0, x1, y1, in the order of time")
        yield replace(_hit(row), boxes=boxes)


def _hit(row: Row) -> Hit:
    box = row.box("") if row.has("x0") else None
    keyframe_s = row.number("keyframe_s")
    timed = box or (row.has("start_s") and row.has("end_s"))
    start_s, end_s = (row.number("start_s"), row.number("end_s")) if timed else (keyframe_s, keyframe_s)
    if start_s > end_s:
        raise row.error("start_s is after end_s")
    action = action_name(row.text("action"), row.where)
    if (box_kind := (row.cells.get("box_kind") or "head").lower()) not in BOX_KINDS:
        raise row.error(f"box_kind is {box_kind!r}, not {' or '.join(BOX_KINDS)}")
    video, event = str(row.path("video")), row.cells.get("event", "")
    return Hit(video, action, row.number("score"), start_s, keyframe_s, end_s, box, event, box_kind)
