"""Add, change and remove labels in events.csv and the files beside it. Each change is on disk when it returns."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from stdetect.errors import InputError
from stdetect.formats.annotations import EVENT_COLUMNS, Box, Event, parse_event
from stdetect.formats.sheet import Record, Sheet, as_text, from_text
from stdetect.formats.table import Row

Verdict = Literal["confirmed", "rejected", "removed"]
_CORNERS = ("x0", "y0", "x1", "y1")


@dataclass(frozen=True)
class Label:
    video: Path  # as `film_path` gives it
    verdict: Verdict
    event: Event
    torso: Box | None = None
    note: str = ""
    from_hit: str = ""  # the hit that it is the verdict on
    from_event: str = ""  # the same for labels that count as one event

    @cached_property
    def id(self) -> str:
        """Made from the content, so that a page cannot overwrite a row that has changed on disk."""
        return hashlib.sha256(ascii((self.video, self.verdict, self.cells())).encode()).hexdigest()[:16]

    def cells(self) -> dict[str, str]:
        event = self.event
        frames = dict(zip(EVENT_COLUMNS[2:], (event.first_frame, event.keyframe, event.last_frame), strict=True))
        return {
            "action": event.action,
            **{column: str(frame) for column, frame in frames.items()},
            **_box_cells("head", None),  # a head would be read in place of a body
            **_box_cells(event.box_kind, event.box),
            **_box_cells("torso", self.torso),
            "difficult": str(int(event.difficult)),
            "from_hit": as_text(self.from_hit),
            "from_event": as_text(self.from_event),
            "note": as_text(self.note),
        }


def film_path(path: Path) -> Path:
    """One spelling for each film. A link keeps its own name, which is the one that hits have."""
    return path.parent.resolve() / path.name


def parse_label(row: Row, video: Path, verdict: Verdict) -> Label:
    torso = None
    with suppress(InputError):  # optional, and training does not read it
        torso = row.box("torso_")
    note, from_hit, from_event = (from_text(row.cells.get(name, "")) for name in ("note", "from_hit", "from_event"))
    return Label(video, verdict, parse_event(row), torso, note, from_hit, from_event)


def _box_cells(kind: str, box: Box | None) -> dict[str, str]:
    return {f"{kind}_{corner}": f"{box[index]:g}" if box else "" for index, corner in enumerate(_CORNERS)}


class _Stored(NamedTuple):
    label: Label
    cells: Mapping[str, str]  # all of its row, the user's own columns too
    place: int | None = None


class LabelFiles:
    """No row is ever dropped: one that is deleted moves to removed.csv, which nothing else reads."""

    def __init__(self, annotations: Path, videos_folder: Path | None = None) -> None:
        is_file = annotations.is_file() or (annotations.suffix.lower() == ".csv" and not annotations.is_dir())
        self.path = annotations if is_file else annotations / "events.csv"
        if self.path.name.lower() in ("rejected.csv", "removed.csv", "videos.csv"):
            raise InputError(f"{self.path}: is not an events file; name the one beside it")
        self._base = videos_folder or self.path.parent
        self._changes: list[tuple[_Stored | None, Label]] = []
        self._load()

    def labels(self) -> Iterator[Label]:
        """Those confirmed, then those rejected."""
        for verdict in ("confirmed", "rejected"):
            yield from (self._labels[record] for record in self._sheets[verdict].records if record.row)

    def complete_videos(self) -> set[Path]:
        rows = (record.row for record in self._listing.records if record.row)
        return {self._video(row) for row in rows if _is_complete(row)}

    def refresh(self) -> None:
        """Take in what another program has written meanwhile."""
        if self._failed or any(sheet.is_stale for sheet in (*self._sheets.values(), self._listing)):
            self._load()

    def find(self, label_id: str) -> Label:
        return self._labels[self._record(label_id)]

    def put(self, label: Label, replaces: Label | None = None) -> None:
        """Add a label, or change one. A change of verdict moves its row to another file."""
        self.refresh()
        cells = {"video": self._spelling(label.video), **label.cells()}
        before = None
        if replaces:
            record = self._record(replaces.id)
            assert record.row
            before = _Stored(replaces, record.row.cells, self._sheets[replaces.verdict].records.index(record))
            earlier = replaces.cells()
            cells = record.row.cells | {name: cell for name, cell in label.cells().items() if cell != earlier.get(name)}
        place = before.place if before and before.label.verdict == label.verdict else None
        self._exchange(replaces, _Stored(label, cells, place))
        self._changes.append((before, label))

    def undo(self) -> tuple[Label, Label | None] | None:
        """Take back the last change. Gives the label that went, and the one that came back."""
        if not self._changes:
            return None
        self.refresh()
        before, label = self._changes[-1]
        self._exchange(label, before)
        self._changes.pop()
        return label, before.label if before else None

    def set_complete(self, video: Path, complete: bool) -> None:
        self.refresh()
        self._failed = True
        listing, cell = self._listing, str(int(complete))
        listing.widen(["complete"], fill="1")  # without the column, every listed video was complete
        own = [(place, row) for place, r in enumerate(listing.records) if (row := r.row) and self._video(row) == video]
        for place, row in own:
            del listing.records[place]
            listing.add(row.cells | {"complete": cell}, place)
        if not own:
            listing.add({"video": self._spelling(video), "complete": cell})
        self._save(listing)

    def _exchange(self, old: Label | None, new: _Stored | None) -> None:
        going = self._record(old.id) if old else None
        self._failed = True
        touched = []  # the receiving file first, so that a crash between the two leaves the row twice, not nowhere
        if new:
            touched.append(self._sheets[new.label.verdict])
        if old and going:
            self._sheets[old.verdict].records.remove(going)
            touched.append(self._sheets[old.verdict])
            del self._labels[going]
        if new:
            self._labels[touched[0].add(new.cells, new.place)] = new.label
        self._save(*dict.fromkeys(touched))

    def _save(self, *sheets: Sheet) -> None:
        if not self.path.exists():  # the other files are read only beside this one
            self._sheets["confirmed"].save()
        for sheet in sheets:
            sheet.save()
        self._failed = False

    def _load(self) -> None:
        self._failed = True  # until what is in memory is known to be what is on disk
        self._resolved: dict[str, Path] = {}
        self._sheets: dict[str, Sheet] = {}
        self._labels: dict[Record, Label] = {}
        paths: dict[Verdict, Path] = {
            "confirmed": self.path,
            "rejected": self.path.with_name("rejected.csv"),
            "removed": self.path.with_name("removed.csv"),
        }
        for verdict, path in paths.items():
            self._sheets[verdict] = sheet = Sheet(path, EVENT_COLUMNS)
            for record in sheet.records:
                if record.row:
                    self._labels[record] = parse_label(record.row, self._video(record.row), verdict)
        self._listing = Sheet(self.path.with_name("videos.csv"), ("video",))
        self.complete_videos()  # so that a bad row is reported now
        self._failed = False

    def _record(self, label_id: str) -> Record:
        for record, label in self._labels.items():
            if label.id == label_id:
                return record
        raise InputError(f"{self.path}: that label was changed by another program or page; reload this one")

    def _video(self, row: Row) -> Path:
        if (name := row.text("video")) not in self._resolved:
            self._resolved[name] = film_path(self._base / row.path("video"))
        return self._resolved[name]

    def _spelling(self, video: Path) -> str:
        """As the files already name it, so that it stays one video."""
        if known := next((name for name, path in self._resolved.items() if path == video), None):
            return known
        base = self._base.resolve()
        name = Path(os.path.relpath(video, base) if video.drive == base.drive else video).as_posix()
        return name if name[0].isalnum() or name[0] == "." else f"./{name}"  # never the start of a formula


def _is_complete(row: Row) -> bool:
    return row.flag("complete", default="complete" not in row.cells)
