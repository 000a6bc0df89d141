"""Labels: events.csv, the videos.csv beside it, and lists of photos."""

import math
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from stdetect.errors import InputError
from stdetect.formats.table import Row, has_columns, read_table

DEFAULT_PATH = Path("annotations")
BOX_KINDS = ("head", "body")
EVENT_COLUMNS = ("video", "action", "first_frame", "keyframe", "last_frame")
_BOX_COLUMNS = ("video", "action", "frame", "x0", "y0", "x1", "y1")
_LONGEST_GAP = 30  # frames without a box that are still one event
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Event:
    """Frames count from 0 and the last is included. The box is at the keyframe."""

    action: str
    first_frame: int
    keyframe: int
    last_frame: int
    box_kind: str
    box: Box
    difficult: bool
    where: str  # file and line, for messages
    boxes: tuple[tuple[float, ...], ...] = ()  # rows of frame and box, if the actor was followed


@dataclass
class LabelledVideo:
    path: Path
    events: list[Event] = field(default_factory=list)
    complete: bool = False  # every event in it is labelled
    fps: float | None = None
    scene: str = ""
    rejected: list[Event] = field(default_factory=list)  # what someone looked at, and found not to be its action


@dataclass(frozen=True)
class Photo:
    path: Path
    action: str
    box: Box
    where: str


def is_action_name(name: object) -> bool:
    """Names become file names and spreadsheet cells, so they hold nothing that means anything there."""
    if not isinstance(name, str) or not name[:1].isalnum() or len(name) > 64:
        return False
    return all(letter in " _-" or unicodedata.category(letter)[0] in "LMN" for letter in name)


def action_name(text: str, where: str = "") -> str:
    if not is_action_name(name := " ".join(unicodedata.normalize("NFKC", text).lower().split())):
        prefix = f"{where}: " if where else ""
        raise InputError(f"{prefix}{text!r} cannot name an action: use up to 64 letters, digits, spaces, _ and -")
    return name


def action_names(names: str | Iterable[str]) -> list[str]:
    return [action_name(name) for name in ([names] if isinstance(names, str) else names)]


def check_on_picture(box: Box, size: tuple[int, int], where: str) -> None:
    """A box may hang over the edge, as heads do in close-ups."""
    if box[0] >= size[0] or box[1] >= size[1] or min(box[2:]) <= 0:
        raise InputError(f"{where}: the box lies outside the picture, which is {size[0]} x {size[1]}")


def read_annotations(path: Path, videos_folder: Path | None = None) -> list[LabelledVideo]:
    """Read a file of events or of boxes per frame, or those of a folder, with videos.csv and rejected.csv beside."""
    files = [path]
    if path.is_dir():
        files = [file for file in (path / "events.csv", path / "boxes.csv") if file.exists()] or [path / "events.csv"]
        path = files[0]
    videos: dict[str, LabelledVideo] = {}

    def video_of(row: Row) -> LabelledVideo:
        location = (videos_folder or path.parent) / row.path("video")
        return videos.setdefault(os.path.normpath(location.absolute()), LabelledVideo(location))

    for file in files:
        if has_columns(file, ("video", "frame")) and not has_columns(file, EVENT_COLUMNS):
            events: Iterable[tuple[Row, Event]] = _followed_events(file)
        else:
            events = ((row, parse_event(row)) for row in read_table(file, EVENT_COLUMNS))
        for row, event in events:
            video_of(row).events.append(event)
    if (rejected := path.with_name("rejected.csv")).exists():
        for row in read_table(rejected, EVENT_COLUMNS):
            video_of(row).rejected.append(parse_event(row))
    if (listing := path.with_name("videos.csv")).exists():
        for row in read_table(listing, ("video",)):
            video = video_of(row)
            video.complete = row.flag("complete", default="complete" not in row.cells)
            video.scene = row.cells.get("scene", "")
            video.fps = row.number("fps") if row.has("fps") else None
            if video.fps is not None and video.fps <= 0:
                raise row.error("fps must be above 0")
    return [video for video in videos.values() if video.events or video.rejected or video.complete]


def _followed_events(path: Path) -> Iterator[tuple[Row, Event]]:
    """An event for each run of frames with one video, action and `event`, and that run's first row."""
    by_actor: defaultdict[tuple[Path, str, str], dict[int, Row]] = defaultdict(dict)
    for row in read_table(path, _BOX_COLUMNS):
        rows = by_actor[row.path("video"), action_name(row.text("action"), row.where), row.cells.get("event", "")]
        if rows.setdefault(row.frame("frame"), row).box("") != row.box(""):
            raise row.error("is a second box for that frame; tell people apart with an event column")
    for (_, action, _), rows in by_actor.items():
        run: list[int] = []
        for frame, following in pairwise([*sorted(rows), math.inf]):
            run.append(int(frame))
            if following - frame > _LONGEST_GAP:
                boxes = tuple((number, *_label_box(rows[number], "")) for number in run)
                first, middle = rows[run[0]], run[len(run) // 2]
                moment = run[0], middle, run[-1], "body", rows[middle].box("")
                yield first, Event(action, *moment, first.flag("difficult", False), first.where, boxes)
                run = []


def parse_event(row: Row) -> Event:
    first, keyframe, last = (row.frame(column) for column in ("first_frame", "keyframe", "last_frame"))
    if not first <= keyframe <= last:
        raise row.error(f"first_frame {first}, keyframe {keyframe} and last_frame {last} are not in that order")
    kind = next((kind for kind in BOX_KINDS if row.has(f"{kind}_x0")), None)
    if kind is None:
        raise row.error("has no box: give head_x0, head_y0, head_x1 and head_y1, or the same for body")
    action = action_name(row.text("action"), row.where)
    return Event(
        action, first, keyframe, last, kind, _label_box(row, f"{kind}_"), row.flag("difficult", False), row.where
    )


def _label_box(row: Row, prefix: str) -> Box:
    x0, y0, x1, y1 = box = row.box(prefix)
    if min(x1 - x0, y1 - y0) < 2:
        raise row.error("the box is under 2 pixels across; give it in pixels, not as shares of the picture")
    return box


def read_photos(path: Path) -> list[Photo]:
    """Where some photos of an action are marked `at_mouth`, its others show neither it nor its absence: leave them."""
    photos = []
    for row in read_table(path, ("image", "action", "head_x0", "head_y0", "head_x1", "head_y1")):
        action = action_name(row.text("action"), row.where)
        photo = Photo(path.parent / row.path("image"), action, _label_box(row, "head_"), row.where)
        photos.append((photo, row.flag("at_mouth", True)))
    marked = {photo.action for photo, at_mouth in photos if at_mouth}
    return [photo for photo, at_mouth in photos if at_mouth or photo.action not in marked]
