"""Find the films that hits name, and open each when it is first needed."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from threading import Lock

from stdetect.errors import InputError
from stdetect.formats.hits import Hit, read_hits
from stdetect.formats.labels import Label, film_path
from stdetect.index.timing import listing_of
from stdetect.progress import progress_bar
from stdetect.video.seeking import SeekableFilm
from stdetect.video.source import Source


def load_hits(
    hits: str | PathLike[str] | Iterable[Hit], videos_folder: Path | None, among: Sequence[Path] = ()
) -> list[Hit]:
    """Hits from a file or a list, each with the full path of its film. With `among`, only those in these films."""
    hits_file, listed = (Path(hits), read_hits(Path(hits))) if isinstance(hits, str | PathLike) else (None, list(hits))
    paths = {}
    for name in dict.fromkeys(hit.video for hit in listed):
        named = Path(name)
        places = [videos_folder / named, videos_folder / named.name] if videos_folder else []
        places += [named, hits_file.parent / named] if hits_file else [named]
        places += [path for path in among if path.name == named.name]
        found = next((film_path(place) for place in places if os.path.isfile(place)), None)
        if not found and not among:
            raise InputError(f"{hits_file or 'the hits'}: cannot find the film {name!r}; give its folder with --videos")
        if not among or found in among:
            paths[name] = str(found)
    return [replace(hit, video=paths[hit.video]) for hit in listed if hit.video in paths]


class Films:
    """The only videos that a page can show, by number."""

    def __init__(self, paths: Iterable[Path], cache: bool = True) -> None:
        self._cache = cache
        self.paths = list(dict.fromkeys(map(film_path, paths)))
        self.numbers = {path: number for number, path in enumerate(self.paths)}
        self._opened: dict[int, SeekableFilm] = {}
        self._locks = [Lock() for _ in self.paths]

    def __getitem__(self, number: int) -> SeekableFilm:
        with self._locks[number]:
            if number not in self._opened:
                self._opened[number] = self.open(number)
            return self._opened[number]

    def open(self, number: int) -> SeekableFilm:
        """Without holding on to it, for going through a library."""
        return SeekableFilm(self.paths[number], listing_of(self.paths[number], self._cache))

    def names(self) -> list[str]:
        """File names, with only as much of the folder as tells namesakes apart: a report may be passed on."""
        names, depth = [path.name for path in self.paths], 1
        while len(counts := Counter(names)) < len(names):
            depth += 1
            longer = ("/".join(path.parts[-depth:]) for path in self.paths)
            names = [long if counts[name] > 1 else name for name, long in zip(names, longer, strict=True)]
        return names

    def sort_labels(self, labels: Iterable[Label]) -> defaultdict[int, list[Label]]:
        """By film. Those of other videos are left out, unless they seem to have lost one of these."""
        by_film = defaultdict(list)
        others: dict[Path, str] = {}
        for label in labels:
            if (number := self.numbers.get(label.video)) is not None:
                by_film[number].append(label)
            else:
                others.setdefault(label.video, label.event.where)
        names = {path.name for path in self.paths}
        for video, where in others.items():
            if video.name in names and not video.exists():
                raise InputError(f"{where}: there is no {video}; if it is elsewhere, give its folder with --videos")
        return by_film

    def prepare(self, numbers: Iterable[int], *, progress: bool) -> None:
        """List the frames of those films now, and refuse any of the others that is no video."""
        wanted = set(numbers)
        with progress_bar("Listing frames", len(self.paths), "films", progress) as bar:
            for number, path in enumerate(self.paths):
                if number in wanted:
                    self[number]
                else:
                    with Source(path):
                        pass
                bar.update()
