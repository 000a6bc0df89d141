"""Find the films in a folder, and the film that a file names."""

import glob
import os
from collections.abc import Callable
from pathlib import Path

from stdetect.errors import InputError

VIDEO_SUFFIXES = {
    *(".3gp", ".asf", ".avi", ".divx", ".dv", ".f4v", ".flv", ".m2t", ".m2ts", ".m2v", ".m4v", ".mj2", ".mkv", ".mov"),
    *(".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogm", ".ogv", ".qt", ".rm", ".rmvb", ".ts", ".vob", ".webm", ".wmv"),
    ".y4m",
}


def films_in(folder: Path, on_error: Callable[[InputError], object]) -> list[Path]:
    """Those with a video's suffix, at any depth and through links, in the order of their names. Not hidden ones."""

    def unreadable(error: OSError) -> None:
        on_error(InputError(f"{error.filename}: cannot be listed ({error.strerror})"))

    films, seen = [], set()
    for parent, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        shown = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        films += [path for path in shown if path.suffix.lower() in VIDEO_SUFFIXES]
    return films


def find_film(name: str, source: Path | None, videos: Path | None) -> Path | None:
    """In the folder `videos` if there is one, and else from here or beside the file that names it."""
    path = Path(name)
    if videos:
        return _in_folder(videos, path)
    beside = _in_folder(source.parent, path) if source else None
    here = _in_folder(Path(), path, by_name=False)
    if here and beside and not here.samefile(beside) and not path.parent.parts:
        raise InputError(f"{source}: {name} could be {here} or {beside}; say which folder with --videos")
    return here or beside


def film_called(stem: Path) -> Path | None:
    """The video that has this name but for its suffix."""
    films = sorted(
        path
        for path in stem.parent.glob(f"{glob.escape(stem.name)}.*")
        if path.stem == stem.name and path.suffix.lower() in VIDEO_SUFFIXES
    )
    if len(films) > 1:
        raise InputError(f"{stem}: could be {films[0].name} or {films[1].name}; say which with --video")
    return films[0] if films else None


def _in_folder(folder: Path, path: Path, by_name: bool = True) -> Path | None:
    for place in (folder / path, folder / path.name)[: 1 + by_name]:
        if os.path.isfile(place):
            return place
    return None if path.suffix.lower() in VIDEO_SUFFIXES or not path.name else film_called(folder / path)


def relative_path(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.absolute().as_posix()
