"""Hits, and their CSV and JSON files."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from stdetect.errors import InputError
from stdetect.formats.annotations import BOX_KINDS, Box, action_name
from stdetect.formats.files import atomic_write
from stdetect.formats.table import Row, csv_text, path_cell, read_table, read_text

COLUMNS = ("video", "action", "score", "start_s", "keyframe_s", "end_s", "x0", "y0", "x1", "y1", "event", "box_kind")
SUFFIXES = (".csv", ".json")
LIKELY, POSSIBLE = 0.5, 0.1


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

    def rank(self) -> tuple[float, str, float]:
        """A sort key: best first, and ties always in one order."""
        return -self.score, _file_name(self.video), self.keyframe_s


@lru_cache(maxsize=4096)
def _file_name(video: str) -> str:
    return Path(video).name


def write_hits(hits: Iterable[Hit], path: Path) -> None:
    """Write JSON if the name ends in .json, and else CSV."""
    rows = [
        (h.video, h.action, h.score, h.start_s, h.keyframe_s, h.end_s, *(h.box or [None] * 4), h.event, h.box_kind)
        for h in hits
    ]
    if path.suffix.lower() == ".json":
        text = json.dumps([dict(zip(COLUMNS, row, strict=True)) for row in rows], indent=1, ensure_ascii=False)
    else:
        text = csv_text([COLUMNS, *((path_cell(str(row[0])), *row[1:]) for row in rows)])
    with atomic_write(path) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def read_hits(path: Path) -> list[Hit]:
    is_json = path.suffix.lower() == ".json"
    rows = _json_rows(path) if is_json else read_table(path, ("video", "action", "score", "keyframe_s"))
    return [_hit(row) for row in rows]


def _json_rows(path: Path) -> Iterator[Row]:
    try:
        records = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not valid JSON ({error})") from error
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path}: is not a list of hits")
    for number, record in enumerate(records, 1):
        yield Row(f"{path}, hit {number}", {key: str(value) for key, value in record.items() if value is not None})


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
