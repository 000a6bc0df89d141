"""Read one array of numbers from a .npy, .npz or .mat file. Nothing in them is ever unpickled."""

import math
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np
import scipy.io
from numpy.lib import format as npy

from stdetect.errors import InputError

SUFFIXES = (".npy", ".npz", ".mat")
MOST_VALUES = 250_000_000
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, scipy.io.matlab.MatReadError, TokenError),
    *(EOFError, OSError, ValueError, TypeError, LookupError, RuntimeError, SyntaxError),
)


class ArrayReader:
    """Keeps the last .npz file open, as its thousands of clips would otherwise each cost a reading of its index."""

    def __init__(self) -> None:
        self._archive: zipfile.ZipFile | None = None

    def close(self) -> None:
        if self._archive:
            self._archive.close()
            self._archive = None

    def read(self, path: Path, key: str | None = None) -> np.ndarray:
        """Without a key, a file of several arrays must hold exactly one that has three axes or more."""
        suffix = path.suffix.lower()
        try:
            if suffix == ".npz":
                array = self._npz(path, key)
            else:
                with path.open("rb") as file:
                    array = (_mat if suffix == ".mat" else _npy)(file, path, key)
        except (PermissionError, FileNotFoundError) as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except NotImplementedError as error:
            advice = "save(..., '-v7')" if suffix == ".mat" else "numpy.savez"
            raise InputError(f"{path}: this kind of {suffix} file cannot be read; save it with {advice}") from error
        except _DAMAGE as error:
            raise InputError(f"{path}: damaged, or not a {suffix} file of plain numbers") from error
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "buif":
            raise InputError(f"{path}: holds something other than an array of real numbers")
        return array

    def _npz(self, path: Path, key: str | None) -> np.ndarray:
        if not self._archive or self._archive.filename != str(path):
            self.close()
            self._archive = zipfile.ZipFile(path)
        if not key or f"{key}.npy" not in self._archive.NameToInfo:
            shapes = {}
            for name in self._archive.namelist():
                with self._archive.open(name) as member:
                    shapes[name.removesuffix(".npy")] = _shape(member)
            key = _chosen(shapes, path, key)
        with self._archive.open(f"{key}.npy") as member:
            return _npy(member, path, None)


def _npy(file: IO[bytes], path: Path, key: str | None) -> np.ndarray:
    if key:
        raise InputError(f"{path}: a .npy file holds one array, so it takes no :{key}")
    _check_size(_shape(file), path)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _mat(file: IO[bytes], path: Path, key: str | None) -> np.ndarray:
    shapes = {name: shape for name, shape, _ in scipy.io.whosmat(file)}
    name = _chosen(shapes, path, key)
    _check_size(shapes[name], path)
    return scipy.io.loadmat(file, variable_names=[name])[name]


def _shape(file: IO[bytes]) -> Sequence[int]:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    return read_header(file)[0]


def _chosen(shapes: dict[str, Sequence[int]], path: Path, key: str | None) -> str:
    candidates = [name for name in shapes if (name == key if key else len(shapes[name]) >= 3 or len(shapes) == 1)]
    if len(candidates) == 1:
        return candidates[0]
    held = ", ".join(list(shapes)[:5]) + ", ..." * (len(shapes) > 5) or "nothing"
    cause = f"has no array {key!r}" if key else f"say which array is the clip, as {path.name}:NAME"
    raise InputError(f"{path}: {cause}; it holds {held}")


def _check_size(shape: Sequence[int], path: Path) -> None:
    if math.prod(shape) > MOST_VALUES:
        raise InputError(f"{path}: has over {MOST_VALUES:,} values, the limit for a clip; trim or shrink it")
