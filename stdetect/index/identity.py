"""What names a film's index: its content, and the code that analysed it."""

import hashlib
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from stdetect.formats.archive import digest
from stdetect.formats.files import atomic_write
from stdetect.index.folder import Index

_SAMPLE = 2**16


def file_state(path: Path) -> str:
    """Changes when the file does. Its two ends stand in where the system keeps no time of the last change."""
    status = path.stat()
    with path.open("rb") as file:
        start = file.read(_SAMPLE)
        file.seek(max(status.st_size - _SAMPLE, 0))
        ends = hashlib.sha256(start + file.read(_SAMPLE)).hexdigest()
    return digest(str(path.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, ends)


def is_settled(path: Path) -> bool:
    """A file written within the last tick of its clock could change again and keep its state."""
    status = path.stat()
    tick_s = 0.05 if status.st_mtime_ns % 10**9 else 2
    return all(abs(time.time() - changed) > tick_s for changed in (status.st_mtime, status.st_ctime))


def bytes_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def content_digest(path: Path, index: Index, read: Callable[[Path], str] = bytes_digest) -> str:
    """Of every byte. That takes seconds for a long film, so it is remembered for as long as the file is untouched."""
    memo = index.folder / f"{file_state(path)}.seen"
    with suppress(OSError, ValueError):
        if re.fullmatch("[0-9a-f]{24}", remembered := memo.read_text("ascii")):
            with suppress(OSError):
                memo.touch()
            return remembered
    settled = is_settled(path)
    content = read(path)

    def remember(path: Path) -> None:
        with atomic_write(path) as file:
            file.write(content.encode())

    if settled:
        index.write(memo, remember)
    return content


@cache
def code_digest() -> str:
    """Any change to stdetect or to what decodes and measures for it starts the index afresh."""
    import av
    import cv2

    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return digest(hashlib.sha256(b"".join(sources)).hexdigest(), av.__version__, cv2.__version__)
