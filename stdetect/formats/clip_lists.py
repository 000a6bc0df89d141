"""Lists of clips, and of the actions predicted for them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from stdetect.errors import InputError
from stdetect.formats.files import atomic_write
from stdetect.formats.sheet import as_text
from stdetect.formats.table import Row, csv_text, path_cell, read_table

MOST_CLIPS = 10_000
_KEYED = re.compile(r"(.+\.(?:npy|npz|mat)):(.+)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Source:
    """A file, and which of its arrays if it has several."""

    path: Path
    key: str | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.key}" if self.key else str(self.path)


@dataclass(frozen=True, slots=True)
class ListedClip:
    where: str  # list and line
    name: str  # the path as the list has it
    source: Source
    action: str
    actor: str
    background: Source | None  # the empty scene


@dataclass(frozen=True, slots=True)
class Prediction:
    """`action` and `actor` are empty where the list gave none."""

    path: str
    action: str
    actor: str
    predicted: str


def read_clip_list(path: Path, *required: str) -> list[ListedClip]:
    """The `required` columns must be filled in every row. A clip that is listed again, alike, counts once."""
    clips: dict[Source, ListedClip] = {}
    for row in read_table(path, ("path", *required)):
        for column in required:
            row.text(column)
        background = _source(row, "background", path.parent) if row.has("background") else None
        source = _source(row, "path", path.parent)
        clip = ListedClip(row.where, row.text("path"), source, _label(row, "action"), _label(row, "actor"), background)
        first = clips.setdefault(source, clip)
        if (first.action, first.actor) != (clip.action, clip.actor):
            raise row.error(f"{clip.name} has another action or actor in {first.where}")
        if len(clips) > MOST_CLIPS:
            raise InputError(f"{path}: lists over {MOST_CLIPS:,} clips, which is the limit")
    if not clips:
        raise InputError(f"{path}: lists no clips")
    return list(clips.values())


def _source(row: Row, column: str, folder: Path) -> Source:
    if not row.text(column).isprintable():
        raise row.error(f"{column} is {row.cells[column]!r}, which has a character that cannot be shown")
    name, key = keyed.groups() if (keyed := _KEYED.fullmatch(text := str(row.path(column)))) else (text, None)
    try:
        if not (path := folder / name).is_file():
            raise row.error(f"{path}: no such file")
    except OSError as error:
        raise row.error(f"{name}: {error.strerror}") from error
    return Source(path.resolve(), key)


def _label(row: Row, column: str) -> str:
    """Case and spacing do not count, nor what a spreadsheet does to whole numbers: 01, 1.0 and 1 are one label."""
    text = " ".join(unicodedata.normalize("NFKC", row.cells.get(column, "")).lower().split())
    return number[1] if (number := re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)) else text


def write_predictions(predictions: Iterable[Prediction], path: Path) -> None:
    rows = [(path_cell(p.path), *map(as_text, (p.action, p.actor, p.predicted))) for p in predictions]
    with atomic_write(path) as file:
        file.write(csv_text([("path", "action", "actor", "predicted"), *rows]).encode())
