"""Versioned .npz files of plain arrays and a JSON header. Nothing in them is ever unpickled."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from stdetect.errors import InputError
from stdetect.formats.files import atomic_write

MODEL_VERSION = 1  # also fixes how cells are computed and windows are framed
_MOST_BYTES = 512 * 2**20  # unpacked


def digest(*values: object) -> str:
    """A short name that changes with any of these arrays and plain values."""
    parts = [bytes(value.data) if isinstance(value, np.ndarray) else repr(value).encode() for value in values]
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:24]


def write_archive(
    path: Path,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    *,
    compress: bool = True,
) -> None:
    text = json.dumps({"format": f"stdetect {kind}", "version": version, **header})
    with atomic_write(path) as file:
        save = np.savez_compressed if compress else np.savez
        save(file, allow_pickle=False, header=np.frombuffer(text.encode(), np.uint8), **arrays)


@contextmanager
def read_archive(path: Path, kind: str, version: int) -> Iterator[tuple[dict[str, Any], Mapping[str, np.ndarray]]]:
    """Give the header and the arrays. A missing key or a ValueError in the body is reported as damage too."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            assert arrays.zip is not None
            if sum(member.file_size for member in arrays.zip.infolist()) > _MOST_BYTES:
                raise InputError(f"{path}: unpacks to over {_MOST_BYTES >> 20} MB, which no {kind} file does")
            header = json.loads(arrays["header"].tobytes())
            if header["format"] != f"stdetect {kind}":
                raise InputError(f"{path}: is not a stdetect {kind} file")
            if header["version"] != version:
                raise InputError(f"{path}: has format version {header['version']!r}, not {version}; upgrade stdetect")
            yield header, arrays
    except PermissionError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except _DAMAGE as error:
        raise InputError(f"{path}: damaged, or not a stdetect {kind} file ({' '.join(str(error).split())})") from error


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(KeyError, ValueError, TypeError, AttributeError, MemoryError),
)
