"""Read CSV files as people and spreadsheets save them, and say which line is wrong."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from stdetect.errors import InputError

_MOST_BYTES = 200 * 2**20
_MOST_LINES, _LONGEST_LINE = 2_000_000, 100_000
_HEADER_WITHIN = 30  # lines
_FLAGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "y", "x"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "no", "n"), False),
}


@dataclass(frozen=True)
class Row:
    where: str  # file and line
    cells: dict[str, str]
    lines: range = range(0)  # those of the file that hold it, from 0

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.where}: {cause}")

    def has(self, column: str) -> bool:
        return bool(self.cells.get(column))

    def text(self, column: str) -> str:
        if not self.has(column):
            raise self.error(f"{column} is empty")
        return self.cells[column]

    def path(self, column: str) -> Path:
        return Path(self.text(column).replace("\\", "/"))

    def number(self, column: str) -> float:
        try:
            if math.isfinite(value := float(self.text(column).replace(",", "."))):
                return value
        except ValueError:
            pass
        raise self.error(f"{column} is {self.cells[column]!r}, not a number")

    def frame(self, column: str) -> int:
        if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", self.text(column)):
            raise self.error(f"{column} is {self.cells[column]!r}; write frame numbers without separators")
        if (value := self.number(column)) < 0 or not value.is_integer():
            raise self.error(f"{column} is {self.cells[column]!r}, not a frame number (0, 1, 2, ...)")
        return int(value)

    def flag(self, column: str, default: bool) -> bool:
        if not self.has(column):
            return default
        if (value := _FLAGS.get(self.cells[column].lower())) is None:
            raise self.error(f"{column} is {self.cells[column]!r}, not 0 or 1")
        return value

    def box(self, prefix: str) -> tuple[float, float, float, float]:
        x0, y0, x1, y1 = (self.number(prefix + corner) for corner in ("x0", "y0", "x1", "y1"))
        if x0 >= x1 or y0 >= y1:
            raise self.error(f"the box is empty: {prefix}x0 and {prefix}y0 must be less than {prefix}x1 and {prefix}y1")
        return x0, y0, x1, y1


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path}: is over {_MOST_BYTES >> 20} MB, the limit for a table")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8 text; save it as CSV UTF-8") from error
    if text.count("\n") > _MOST_LINES:
        raise InputError(f"{path}: has over {_MOST_LINES:,} lines, the limit for a table")
    return text


def read_table(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """The rows under the first line that has the required columns. Empty rows and # comments are passed over."""
    lines = read_lines(path)
    yield from rows_of(path, lines, *find_header(path, lines, required))


def has_columns(path: Path, columns: Sequence[str]) -> bool:
    lines = read_lines(path)
    with suppress(InputError):
        return bool(find_header(path, lines, columns))
    return False


def read_lines(path: Path) -> list[str]:
    lines = re.findall(r".*\n|.+", read_text(path))
    if max(map(len, lines), default=0) > _LONGEST_LINE:
        raise InputError(f"{path}: has a line of over {_LONGEST_LINE:,} characters, the limit for a table")
    return lines


def rows_of(path: Path, lines: list[str], start: int, separator: str, columns: list[str]) -> Iterator[Row]:
    try:
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
        held = range(start)
        for cells in reader:
            held = range(held.stop, start + reader.line_num)
            cells = [cell.strip() for cell in cells]
            row = Row(f"{path}, line {held.stop}", dict(zip(columns, cells, strict=False)), held)
            if not any(cells) or cells[0].startswith("# ") or _is_header(cells, columns):
                continue
            if any(cells[len(columns) :]) and columns[-1] != "note":
                raise row.error(f"has {len(cells)} values for {len(columns)} columns")
            yield row
    except csv.Error as error:
        raise InputError(f"{path}, line {start + reader.line_num}: {error}") from error


def csv_text(rows: Iterable[Iterable[object]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def path_cell(path: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. "./" keeps it text, and the same path."""
    return re.sub(r"^(?=[-=+@#\s])", "./", path)


def _is_header(cells: list[str], columns: list[str]) -> bool:
    return _column_name(cells[0]) == columns[0] and list(map(_column_name, cells)) == columns


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def find_header(path: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    fewest_missing = list(required)
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        for separator in ",;\t|":
            columns = [_column_name(cell.strip().strip('"')) for cell in line.split(separator)]
            missing = [column for column in required if column not in columns]
            if not missing:
                if twice := next((name for name, n in Counter(columns).items() if name and n > 1), None):
                    raise InputError(f"{path}, line {number}: the column {twice} is there twice")
                return number, separator, columns
            fewest_missing = min(fewest_missing, missing, key=len)
    raise InputError(f"{path}: the header lacks {', '.join(fewest_missing)}" if lines else f"{path}: the file is empty")
