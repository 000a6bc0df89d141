"""The index as a whole: a folder per film and settings, within a size limit.

Every file is written atomically and holds only what follows from its name, so scans need no locks: at worst two do
the same work. A file that is missing, for whatever reason, is made again.
"""

import json
import math
import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stdetect import store
from stdetect.errors import InputError
from stdetect.formats.files import make_folder

DEFAULT_LIMIT_GB = 10.0
ABOUT = "film.json"
# Only these are ever deleted, whatever else the folder may hold.
_OURS = re.compile(r"[0-9a-f]{24}-[0-9a-f]{24}|[0-9a-f]{24}\.(seen|frames)")


@dataclass(frozen=True)
class Entry:
    location: Path
    size: int
    used: float  # seconds since 1970

    @property
    def content(self) -> str:
        return self.location.name.partition("-")[0]

    @property
    def video(self) -> str | None:
        """Where the film was when it was first scanned."""
        try:
            return str(json.loads((self.location / ABOUT).read_bytes())["video"])
        except OSError, ValueError, KeyError, TypeError:
            return None


class Index:
    def __init__(self) -> None:
        self.folder = store.index_folder()
        self.limit = _limit()
        self.problems: list[str] = []
        self._size: int | None = None  # measured at the first write, and then counted on

    def entries(self) -> list[Entry]:
        """The least recently used first."""
        entries = []
        for path in (path for path in self.folder.glob("*") if _OURS.fullmatch(path.name)):
            with suppress(OSError):  # another scan may be removing it
                entries.append(Entry(path, _size(path), path.stat().st_mtime))
        return sorted(entries, key=lambda entry: entry.used)

    def write(self, path: Path, write: Callable[[Path], object]) -> bool:
        """Write a file and make room for it. False if it cannot be kept, which need not stop a scan."""
        try:
            make_folder(self.folder, private=True)
            make_folder(path.parent)
            write(path)
            size = path.stat().st_size
        except (InputError, OSError) as error:
            self.note(f"the index cannot be kept, so the film may be decoded again: {error}")
            return False
        if self._size is not None and self._size + size <= self.limit:
            self._size += size
        elif self.trim(sparing=path.parent) > self.limit:
            _remove(path)
            self.note(f"a film's index does not fit in {self.limit / 1e9:g} GB; STDETECT_INDEX_GB sets that limit")
            return False
        return True

    def trim(self, sparing: Path | None = None) -> int:
        """Thin out the least recently used films until the rest fit, and give the size that is left.

        Hits go last: they are small, and are what lets a library's scan skip the films that are done.
        """
        self._size = sum(entry.size for entry in self.entries())
        for shrink in (_keep_hits, _remove):
            for entry in self.entries() if self._size > self.limit else ():
                if self._size > self.limit and entry.location != sparing:
                    shrink(entry.location)
                    self._size -= entry.size - _size(entry.location)
        return self._size

    def finish(self) -> list[str]:
        """Measure again after writing, as other scans may have written too, and give the problems."""
        if self._size is not None:
            self.trim()
        return self.problems

    def remove(self, entries: list[Entry]) -> None:
        for entry in entries:
            _remove(entry.location)
            if entry.location.exists():
                raise InputError(f"{entry.location}: cannot be removed; is it read-only, or is a scan writing to it?")

    def note(self, problem: str) -> None:
        self.problems = self.problems or [problem]


def _limit() -> float:
    text = os.environ.get("STDETECT_INDEX_GB") or DEFAULT_LIMIT_GB
    with suppress(ValueError):
        if 0 <= (gigabytes := float(text)) < math.inf:
            return gigabytes * 1e9
    raise InputError(f"STDETECT_INDEX_GB: {text!r} is not a number of gigabytes, such as 2.5")


def _size(path: Path) -> int:
    with suppress(OSError):  # it is gone
        return sum(file.stat().st_size for file in os.scandir(path)) if path.is_dir() else path.stat().st_size
    return 0


def _keep_hits(folder: Path) -> None:
    with suppress(OSError):
        status = folder.stat()
        for path in (*folder.glob("part-*"), *folder.glob("looks-*"), *folder.glob(".*.part")):
            path.unlink()
        os.utime(folder, ns=(status.st_atime_ns, status.st_mtime_ns))  # this was no use of it


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
