"""The functions that `stdetect` exports, a module each."""

import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

AnyPath = str | PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


def as_paths(paths: Paths) -> list[Path]:
    """One path or several, each once."""
    listed = [paths] if isinstance(paths, str | PathLike) else paths
    return list({os.path.realpath(path): Path(path) for path in listed}.values())


def optional_path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)
