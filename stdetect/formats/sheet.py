"""Change some rows of a user's CSV file, and leave the rest of it as it is."""

import codecs
import csv
import io
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from stdetect.errors import InputError
from stdetect.formats.files import atomic_write, make_folder
from stdetect.formats.table import Row, csv_text, find_header, read_lines, read_table


def as_text(cell: str) -> str:
    """Put an apostrophe before what would start a formula in a spreadsheet, or a comment in our tables."""
    return re.sub(r"^(?=['\s]*[-=+@#])", "'", cell)


def from_text(cell: str) -> str:
    return re.sub(r"^'(?=['\s]*[-=+@#])", "", cell)


@dataclass(eq=False)
class Record:
    """A piece of the file: a row of data, or lines that are none, such as a title or a comment."""

    text: str
    row: Row | None = None


class Sheet:
    """A table that is written back with its own separator, line ends, titles, comments and columns."""

    def __init__(self, path: Path, required: Sequence[str]) -> None:
        self.path = path
        self._stamp = self._stamp_now()
        self._separator, self._columns = ",", list(required)
        self._header = Record(csv_text([required]))
        self._line_end, self._encoding = "\n", "utf-8"
        self.records = [self._header]
        if self._stamp:
            self._read(required)

    @property
    def is_stale(self) -> bool:
        """Whether someone else has written the file since."""
        return self._stamp != self._stamp_now()

    def add(self, cells: Mapping[str, str], place: int | None = None) -> Record:
        self.widen([column for column, cell in cells.items() if cell])
        values = [cells.get(column, "") for column in self._columns]
        record = self._record(values, str(self.path))
        after_header = self.records.index(self._header) + 1
        self.records.insert(len(self.records) if place is None else max(place, after_header), record)
        return record

    def widen(self, columns: Iterable[str], fill: str = "") -> None:
        """Add those columns that are missing, with `fill` in every row."""
        if not (added := [column for column in columns if column not in self._columns]):
            return
        width = len(self._columns)
        self._columns += added
        header = self._header.text
        for record in self.records:
            if record.row:
                values = [record.row.cells.get(column, "") for column in self._columns[:width]]
                wider = self._record(values + [fill] * len(added), record.row.where)
                record.text, record.row = wider.text, wider.row
            elif record.text == header:  # files that were joined repeat it
                record.text = self._separator.join([header.removesuffix("\n"), *added]) + "\n"

    def save(self) -> None:
        make_folder(self.path.parent)
        target = self.path.resolve()  # a link stays a link
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{self.path}: is read-only")
        text = "".join(record.text for record in self.records).replace("\n", self._line_end)
        with atomic_write(target) as file:
            if target.exists():
                shutil.copymode(target, file.name)
            file.write(text.encode(self._encoding, "backslashreplace"))
        self._stamp = self._stamp_now()

    def _read(self, required: Sequence[str]) -> None:
        rows = list(read_table(self.path, required))
        lines = [line.removesuffix("\n") + "\n" for line in read_lines(self.path)]
        start, self._separator, columns = find_header(self.path, lines, required)
        # Columns without a heading get a name here, so that their cells are carried along like any others.
        self._columns = [name or f"column_{number}" for number, name in enumerate(columns, 1)]
        records: list[Record | None] = [Record(line) for line in lines]
        for row in rows:
            text = "".join(lines[row.lines.start : row.lines.stop])
            values = next(csv.reader(io.StringIO(text), delimiter=self._separator, skipinitialspace=True))
            if any(values[len(columns) :]):  # a last column `note` may hold separators without quotes
                spaced = next(csv.reader(io.StringIO(text), delimiter=self._separator))
                values[len(columns) - 1] = self._separator.join(spaced[len(columns) - 1 - len(values) :])
            cells = dict(zip(self._columns, map(str.strip, values), strict=False))
            records[row.lines.start : row.lines.stop] = [None] * len(row.lines)
            records[row.lines.start] = Record(text, Row(row.where, cells))
        self._header = records[start - 1] = Record(lines[start - 1])
        self.records = [record for record in records if record]
        stored = self.path.read_bytes()
        self._line_end = "\r\n" if b"\r\n" in stored else "\n"
        self._encoding = "utf-8-sig" if stored.startswith(codecs.BOM_UTF8) else "utf-8"

    def _record(self, values: list[str], where: str) -> Record:
        return Record(csv_text([values], self._separator), Row(where, dict(zip(self._columns, values, strict=True))))

    def _stamp_now(self) -> tuple[int, ...] | None:
        if not self.path.exists():
            return None
        status = self.path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
